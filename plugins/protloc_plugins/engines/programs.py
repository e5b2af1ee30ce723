"""Running BLAST+ and MMseqs2. Nothing that a user wrote reaches them but a database's path."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from protloc import Proteins, UserError

_PACKAGES = {"mmseqs": ("mmseqs2", "mmseqs2")}
_BLAST_PACKAGES = "ncbi-blast+", "blast"


def run(program: str, *arguments: object, folder: Path | None = None, given: str = "") -> str:
    """What a program prints, when run in `folder` with `given` as its input."""
    path = shutil.which(program)
    if path is None:
        debian, conda = _PACKAGES.get(program, _BLAST_PACKAGES)
        raise UserError(
            f"The program {program} is not on the PATH. Install it (apt install {debian}, or "
            f"conda install -c bioconda {conda}). The engine embedded needs none to search a "
            "FASTA file or the training proteins."
        )
    done = subprocess.run(
        [Path(path).absolute(), *map(str, arguments)],
        cwd=folder,
        input=given,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        # BLAST would otherwise report each run to NCBI.
        env={**os.environ, "BLAST_USAGE_REPORT": "false"},
        check=False,
    )
    if done.returncode:
        said = " ".join((done.stderr.strip() or done.stdout).split())[-400:]
        raise UserError(f"{program} failed with status {done.returncode}: {said}")
    return done.stdout


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="protloc-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def numbered_fasta(proteins: Proteins, first: int = 0) -> str:
    """FASTA with the ids n0, n1 and so on, since programs refuse or rewrite many real ids."""
    numbered = enumerate(proteins.sequences(), first)
    return "".join(f">n{number}\n{sequence}\n" for number, sequence in numbered if sequence)


def write_numbered_fasta(blocks: Iterable[Proteins], path: Path) -> None:
    count = 0
    with path.open("w", encoding="ascii") as file:
        for block in blocks:
            file.write(numbered_fasta(block, count))
            count += len(block)


def number_of(name: str) -> int:
    """The row that an id of `numbered_fasta` stands for."""
    return int(name[1:])
