"""The texts within an input: the files of a folder or a zip, or the sheets of a workbook."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from os import PathLike
from pathlib import Path, PurePath
from typing import Any

import attrs

from protloc.data.errors import UserError
from protloc.io.text import Source, decode, open_bytes, read_chunks, reading, source_name
from protloc.io.workbooks import read_sheets

_FASTA = "faa|fasta|fa|fas|fst|pep|aa|pro|prot|seq|3line"
_FLAT = "gb|gbk|gbf|gbff|genbank|gp|gpff|embl|dat"
SUFFIXES = re.compile(rf"(\.({_FASTA}|{_FLAT}|txt|csv|tsv|tab|xlsx|zip|gz|bz2|xz|zst))+$", re.I)
"""How the names of sequence files end."""

_ZIP = b"PK\x03\x04"
_WORKBOOK = "xl/workbook.xml"
_NCBI_LISTS = ("md5sum.txt", "data_summary.tsv", "data_table.tsv")
_NCBI_ANNOTATION = re.compile(r"_?(protein|genomic|rna)$")


@attrs.frozen
class Text:
    """One file or sheet. A `member` of a folder, zip or workbook need not be what is sought."""

    name: str
    chunks: Callable[[str], Iterator[str]]
    """Takes the `errors` of decoding: 'strict' or 'replace'."""
    member: bool = False


@contextmanager
def open_texts(source: Source) -> Iterator[list[Text]]:
    """The texts of a file or a folder. Only members can be read twice."""
    if isinstance(source, str | PathLike) and Path(source).is_dir():
        with reading(str(source)):
            files = sorted(path for path in Path(source).rglob("*") if path.is_file())
        chosen = _sequence_files([path.relative_to(source) for path in files], str(source))
        paths = [Path(source, path) for path in chosen]
        yield [text for path in paths for text in _members(str(path), partial(path.open, "rb"))]
        return
    name = source_name(source)
    with open_bytes(source) as file:
        with reading(name):
            is_zip = file.peek(4).startswith(_ZIP)
            # A zip is read from its end, so any but one on disk must come into memory.
            on_disk = isinstance(source, str | PathLike) and Path(source).is_file()
            packed = source if on_disk or not is_zip else io.BytesIO(file.read())
        yield _unzip(packed, name) if is_zip else [Text(name, partial(decode, file, name))]


def _members(name: str, opener: Callable[[], Any]) -> list[Text]:
    def chunks(errors: str) -> Iterator[str]:
        with reading(name), opener() as file:
            yield from read_chunks(file, name, errors)

    if not name.lower().endswith((".zip", ".xlsx")):
        return [Text(name, chunks, member=True)]
    with reading(name), opener() as file:
        return [attrs.evolve(text, member=True) for text in _unzip(io.BytesIO(file.read()), name)]


def _open_zip(packed: Any, name: str) -> Any:
    import zipfile

    try:
        return zipfile.ZipFile(packed)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise UserError(
            f"{name} is a binary file that starts as a zip or .xlsx does, but is damaged or cut "
            "off. Download or copy it again."
        ) from None


def _unzip(packed: Any, name: str) -> list[Text]:
    archive = _open_zip(packed, name)
    if _WORKBOOK in archive.namelist():
        return _sheets(archive, name)
    if any(entry.flag_bits & 1 for entry in archive.infolist()):
        raise UserError(f"{name} needs a password. Unpack it first.")
    entries = {PurePath(one.filename): one for one in archive.infolist() if not one.is_dir()}
    inner = sorted(path for path in entries if path.suffix.lower() != ".zip")
    return [
        text
        for path in _sequence_files(inner, name)
        for text in _members(f"{name}/{path}", partial(archive.open, entries[path]))
    ]


def _sequence_files(paths: Sequence[PurePath], name: str) -> list[PurePath]:
    """Those named as sequence files, less flat files whose proteins a FASTA file also holds."""

    def genome(path: PurePath) -> PurePath:
        return path.parent / _NCBI_ANNOTATION.sub("", SUFFIXES.sub("", path.name))

    def ends(path: PurePath, suffixes: str) -> bool:
        return bool(re.search(rf"\.({suffixes})(\.|$)", path.name, re.I))

    shown = [p for p in paths if not any(part.startswith((".", "__", "~$")) for part in p.parts)]
    named = [path for path in shown if SUFFIXES.search(path.name) and path.name not in _NCBI_LISTS]
    translated = {genome(path) for path in named if ends(path, "faa|pep|aa")}
    chosen = [path for path in named if not (ends(path, _FLAT) and genome(path) in translated)]
    if not chosen and len(shown) != 1:
        raise UserError(
            f"{name} holds no sequence file, such as .faa, .fasta, .gbff or .csv. Give the file "
            "itself; from NCBI Datasets, download the proteins too (--include protein)."
        )
    return chosen or shown


def _sheets(archive: Any, name: str) -> list[Text]:
    sheets = read_sheets(archive, name)
    if len(sheets) < 2:
        return [Text(name, next(iter(sheets.values()), lambda errors: iter(())))]
    return [Text(f"{name}/{title}", chunks, member=True) for title, chunks in sheets.items()]


def unpacked_size(source: Source, most: int) -> int:
    """How many bytes a file holds, with every archive in it unpacked. Counting ends past `most`."""
    name = source_name(source)

    def size(file: Any, most: int, depth: int) -> int:
        total = 0
        with open_bytes(file) as unpacked, reading(name):
            content = unpacked.read(most + 1)
            if len(content) > most or not content.startswith(_ZIP) or not depth:
                return len(content)
            archive = _open_zip(io.BytesIO(content), name)
            for entry in archive.infolist():
                if total <= most:
                    total += size(archive.open(entry), most - total, depth - 1)
        return total

    return size(source, most, depth=2)
