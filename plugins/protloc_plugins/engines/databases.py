"""Sequence databases on disk: FASTA, or prepared for BLAST or MMseqs2. Any engine takes any."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, Self

import attrs

from protloc import Context, Proteins, UserError
from protloc.toolbox import fingerprint, read_batches
from protloc_plugins.disk_cache import DiskCache
from protloc_plugins.engines.programs import run, scratch_folder, write_numbered_fasta

Format = Literal["fasta", "blast", "mmseqs"]

_ID_LISTS = "GILIST", "SEQIDLIST", "TAXIDLIST", "TILIST", "OIDLIST"


@attrs.frozen
class Database:
    """A database's path, its format, and the files that hold its residues."""

    path: Path
    format: Format
    files: tuple[Path, ...]
    selection: tuple[Path, ...] = ()
    """Where a BLAST alias takes only some sequences: its lists of ids, and the volumes' ids."""

    @classmethod
    def at(cls, path: Path) -> Self:
        """The database at `path`, which for a prepared one is the stem of its files' names.

        A BLAST database that is not there is looked for by its name in the folders of BLASTDB.
        """
        try:
            if Path(f"{path}.dbtype").is_file() and path.is_file():
                if Path(f"{path}.dbtype").read_bytes()[:2] != bytes(2):
                    raise UserError(f"The MMseqs2 database {path} does not hold protein sequences.")
                return cls(path, "mmseqs", (path, Path(f"{path}.index")))
            if path.is_file() and path.suffix not in (".pal", ".pin", ".psq", ".phr"):
                return cls(path, "fasta", (path,))
            stem = path.with_suffix("") if path.is_file() else path
            for place in _places(stem):
                if files := _blast_files(place):
                    return cls(place, "blast", files, _selection(files))
        except OSError as error:
            raise UserError(f"Cannot read the database {path}: {error.strerror}.") from None
        raise UserError(
            f"There is no FASTA file, BLAST protein database or MMseqs2 database at {path}. "
            "Say where it is with --set database=PATH, or name its folder in BLASTDB."
        )

    def indexed_for_blast(self) -> bool:
        """Whether makeblastdb has made a database of all this file since it last changed."""
        files = _blast_files(self.path)
        made = [file.stat().st_mtime for file in files]
        return bool(made) and min(made) >= self.path.stat().st_mtime and not _selection(files)

    def fingerprint(self) -> str:
        """Of the content, so that a copy is the same database."""
        return fingerprint(self.files, self.selection)

    def first_release_fingerprint(self, context: Context) -> str:
        """What the models of protloc 0.1 hold in place of `fingerprint`. It is worked out once."""

        def hash_files() -> bytes:
            hashes = []
            for path in self.files:
                with path.open("rb") as file:
                    hashes.append(hashlib.file_digest(file, "sha256").digest())
            return hashlib.sha256(b"".join(hashes)).hexdigest()[:32].encode()

        return DiskCache.open("fingerprints", context).get(self.fingerprint(), hash_files).decode()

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


def loaded(source: Proteins | Path, context: Context) -> Proteins:
    """All of a database in memory."""
    if isinstance(source, Proteins):
        return source
    with context.progress.task(f"Reading {source.name}", None):
        return context.cache.get(
            ("database", source), lambda: Proteins.concatenate(list(Database.at(source).blocks()))
        )


def blast_name(path: Path) -> str:
    """The path as BLAST's -db takes it, which splits at spaces outside quotes."""
    if '"' in str(path):
        raise UserError(f"BLAST cannot open {path}, which has a quotation mark. Rename it.")
    return f'"{path}"'


def _places(path: Path) -> list[Path]:
    """Where BLAST would look for a database or a list: at its path, then under BLASTDB."""
    folders = [
        Path(one).absolute() for one in os.environ.get("BLASTDB", "").split(os.pathsep) if one
    ]
    names = [path.relative_to(Path.cwd())] if path.is_relative_to(Path.cwd()) else []
    return [path, *(folder / name for name in (*names, Path(path.name)) for folder in folders)]


def _named_in(alias: Path, *keys: str) -> list[Path]:
    """The paths on an alias file's lines that start with these keys."""
    text = alias.read_text(errors="replace")
    listed = " ".join(re.findall(rf"^[ \t]*(?:{'|'.join(keys)})\b(.*)", text, re.MULTILINE))
    return [(alias.parent / (a or b)).resolve() for a, b in re.findall(r'"(.*?)"|(\S+)', listed)]


def _blast_files(stem: Path, within: tuple[Path, ...] = ()) -> tuple[Path, ...]:
    """The sequence file of one volume, or an alias file and those of the volumes it lists."""
    alias, volume = Path(f"{stem}.pal"), Path(f"{stem}.psq")
    if not alias.is_file() or stem in within:
        return (volume,) if volume.is_file() else ()
    files = [alias]
    for listed in _named_in(alias, "DBLIST"):
        found = (_blast_files(place, (*within, stem)) for place in _places(listed))
        files += next(filter(None, found), ())
    return tuple(files)


def _selection(files: tuple[Path, ...]) -> tuple[Path, ...]:
    named = [
        path for file in files if file.suffix == ".pal" for path in _named_in(file, *_ID_LISTS)
    ]
    lists = [next(filter(Path.is_file, _places(path)), path) for path in named]
    headers = [file.with_suffix(".phr") for file in files if lists and file.suffix == ".psq"]
    return *lists, *headers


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
        key = fingerprint(format, database.fingerprint())
        cache = DiskCache.open("databases", context)
        with context.progress.task(f"Preparing {source.name}", None):
            folder = context.cache.get(
                key, lambda: cache.get_folder(key, lambda new: fill(new, database.blocks()))
            )
        yield folder / "db"
