"""Sequence databases on disk: FASTA, or prepared for BLAST or MMseqs2. Any engine takes any."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, Self

import attrs

from protloc import Context, Proteins, UserError, read_batches
from protloc_plugins.disk_cache import DiskCache, digest
from protloc_plugins.engines.programs import run, scratch_folder, write_numbered_fasta

Format = Literal["fasta", "blast", "mmseqs"]


@attrs.frozen
class Database:
    """A database's path, its format, and the files that hold its residues."""

    path: Path
    format: Format
    files: tuple[Path, ...]

    @classmethod
    def at(cls, path: Path) -> Self:
        """The database at `path`, which for a prepared one is the stem of its files' names."""
        try:
            if Path(f"{path}.dbtype").is_file() and path.is_file():
                if Path(f"{path}.dbtype").read_bytes()[:2] != bytes(2):
                    raise UserError(f"The MMseqs2 database {path} does not hold protein sequences.")
                return cls(path, "mmseqs", (path, Path(f"{path}.index")))
            if path.is_file() and path.suffix not in (".pal", ".pin", ".psq", ".phr"):
                return cls(path, "fasta", (path,))
            stem = path.with_suffix("") if path.is_file() else path
            if files := _blast_files(stem):
                return cls(stem, "blast", files)
        except OSError as error:
            raise UserError(f"Cannot read the database {path}: {error.strerror}.") from None
        raise UserError(
            f"There is no FASTA file, BLAST protein database or MMseqs2 database at {path}. "
            "Say where it is with --set database=PATH."
        )

    def indexed_for_blast(self) -> bool:
        """Whether makeblastdb has made a database of this name since the file last changed."""
        made = [file.stat().st_mtime for file in _blast_files(self.path)]
        return bool(made) and min(made) >= self.path.stat().st_mtime

    def fingerprint(self, context: Context) -> str:
        """A hash of the content, so that a copy is the same database. It is worked out once."""

        def hash_files() -> bytes:
            hashes = []
            for path in self.files:
                with path.open("rb") as file:
                    hashes.append(hashlib.file_digest(file, "sha256").digest())
            return hashlib.sha256(b"".join(hashes)).hexdigest()[:32].encode()

        try:
            states = [(str(file), file.stat()) for file in self.files]
            key = digest([(name, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for name, s in states])
            return DiskCache.open("fingerprints", context).get(key, hash_files).decode()
        except OSError as error:
            raise UserError(f"Cannot read {error.filename}: {error.strerror}.") from None

    def blocks(self) -> Iterator[Proteins]:
        """The sequences. A prepared database is read by its own program."""
        if self.format == "fasta":
            yield from read_batches(self.path)
            return
        with scratch_folder() as folder:
            if self.format == "blast":
                source = "-db", blast_name(self.path), "-dbtype", "prot", "-entry", "all"
                run("blastdbcmd", *source, "-out", "all.fasta", folder=folder)
            else:
                run("mmseqs", "convert2fasta", self.path, "all.fasta", folder=folder)
            yield from read_batches(folder / "all.fasta")


def blast_name(path: Path) -> str:
    """The path as BLAST's -db takes it, which splits at spaces outside quotes."""
    if '"' in str(path):
        raise UserError(f"BLAST cannot open {path}, which has a quotation mark. Rename it.")
    return f'"{path}"'


def _blast_files(stem: Path, within: tuple[Path, ...] = ()) -> tuple[Path, ...]:
    """The sequence file of one volume, or an alias file and those of the volumes it lists."""
    alias, volume = Path(f"{stem}.pal"), Path(f"{stem}.psq")
    if not alias.is_file() or stem in within:
        return (volume,) if volume.is_file() else ()
    listed = " ".join(re.findall(r"^DBLIST(.*)", alias.read_text(errors="replace"), re.MULTILINE))
    stems = [(stem.parent / (a or b)).resolve() for a, b in re.findall(r'"(.*?)"|(\S+)', listed)]
    return alias, *(file for one in stems for file in _blast_files(one, (*within, stem)))


@contextmanager
def prepared(
    source: Proteins | Path, format: Format, index: Callable[[Path], object], context: Context
) -> Iterator[Path]:
    """The path of `source` as a database of this format.

    `index(folder)` makes the database `db` from `db.fasta`. That of a file stays in the cache.
    """

    def fill(folder: Path, blocks: Iterable[Proteins]) -> None:
        write_numbered_fasta(blocks, folder / "db.fasta")
        index(folder)
        (folder / "db.fasta").unlink()

    if isinstance(source, Proteins):
        with scratch_folder() as folder:
            fill(folder, [source])
            yield folder / "db"
    elif (database := Database.at(source)).format == format or (
        format == "blast" and database.indexed_for_blast()
    ):
        yield database.path
    else:
        key, cache = (
            digest(format, database.fingerprint(context)),
            DiskCache.open("databases", context),
        )
        with context.progress.task(f"Preparing {source.name}", None):
            folder = context.cache.get(
                key, lambda: cache.get_folder(key, lambda new: fill(new, database.blocks()))
            )
        yield folder / "db"
