"""No output may replace a file that the same work reads, or one that was never an output."""

import os
import re
import stat
import sys
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from protloc.data.errors import UserError
from protloc.io.sequences import as_files
from protloc.io.text import read_chunks

_SEQUENCES = re.compile(
    r"(?:[#;].*\n|\s)*(?:>|LOCUS  |ID   )"
    r'|(?:.*[\t,;])?"?(?i:(?:protein|aa)?[ _]?seq(?:uences?)?)"?[\t,;\n]'
)


def protect_inputs(output: str | os.PathLike[str] | None, *used: Any) -> None:
    """Refuse an output (None is standard output) that is among the files that `used` name.

    Each is anything that `protloc.read` takes. Those that name no file are passed over.
    """
    target = _state(sys.stdout if output is None else output)
    if target is None or not stat.S_ISREG(target.st_mode):
        return
    for file in (file for source in used for file in as_files(source)):
        if (state := _state(file)) is None:
            continue
        lost = os.path.samestat(state, target)
        if output and isinstance(file, str | os.PathLike) and stat.S_ISDIR(state.st_mode):
            inside = Path(output).resolve().is_relative_to(Path(file).resolve())
            lost = inside and holds_sequences(Path(output))
        if lost:
            name = output or "The file that standard output goes to"
            raise UserError(f"{name} is also an input, and would be lost. Name another output.")


def holds_sequences(path: Path) -> bool:
    """Whether it is a file of records, or a table with a column of sequences."""
    with suppress(UserError):
        return path.is_file() and bool(_SEQUENCES.match(next(read_chunks(path), "")[:65536]))
    return False


def protect_sequences(path: Path) -> None:
    """Refuse to write anything but sequences over sequences."""
    if holds_sequences(path):
        raise UserError(
            f"{path} holds sequences, which would be lost. Is the output's name missing? "
            "Name another output, or delete that file first."
        )


def protect_all_but_models(path: Path) -> None:
    """Refuse to write a model over a file that is none."""
    if not path.is_file() or not path.stat().st_size or path.suffix == ".protloc":
        return
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        if "manifest.json" in archive.namelist():
            return
    raise UserError(
        f"{path} is not a model, and would be lost. Is the model's name missing? "
        "Name another file, such as my.protloc, or delete that one first."
    )


def _state(file: Any) -> os.stat_result | None:
    with suppress(OSError, ValueError, AttributeError):
        if isinstance(file, str | os.PathLike) and str(file) != "-":
            return Path(file).stat()
        return os.fstat((sys.stdin if str(file) == "-" else file).fileno())
    return None
