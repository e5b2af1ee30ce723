"""Reading text files, plain or compressed."""

import io
import sys
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import IO, Any, TypeAlias

from protloc.data.errors import UserError

Source: TypeAlias = str | PathLike[str] | IO[Any]
"""A path, '-' for standard input, or an open file."""

CHUNK = 2**20


def source_name(source: Source) -> str:
    """What messages call a source."""
    if isinstance(source, str | PathLike):
        return "standard input" if str(source) == "-" else str(source)
    return str(getattr(source, "name", "the input"))


def read_chunks(source: Source) -> Iterator[str]:
    """UTF-8 text in pieces, with every line ending as a line feed."""
    from xopen import xopen

    name = source_name(source)
    opened: Any = sys.stdin.buffer if str(source) == "-" else source
    if isinstance(opened, io.TextIOBase):
        opened = io.BytesIO(opened.read().encode(errors="replace"))
    try:
        with xopen(opened, "rt", threads=0, encoding="utf-8-sig", errors="replace") as file:
            while chunk := file.read(CHUNK):
                if "\0" in chunk:
                    raise UserError(
                        f"{name} is a binary file (such as .xlsx, .docx or .zip) or UTF-16 text. "
                        "Unpack it, or save it as plain UTF-8 text."
                    )
                yield chunk
    except UserError:
        raise
    except EOFError:
        raise UserError(f"{name} is a cut-off archive. Download or copy it again.") from None
    except Exception as error:  # each decompressor has an error class of its own
        if cause := getattr(error, "strerror", None):
            raise UserError(f"Cannot read {name}: {cause}.") from None
        raise UserError(f"{name} is a damaged archive ({error}). Copy it again.") from None


def read_text(source: Source, limit: int = 2**30) -> str:
    """All of a text file of at most `limit` characters."""
    chunks, size = [], 0
    for chunk in read_chunks(source):
        chunks.append(chunk)
        if (size := size + len(chunk)) > limit:
            raise UserError(f"{source_name(source)} is past the limit of {limit:,} characters.")
    return "".join(chunks)


def file_stem(source: Source) -> str:
    """'nucleus' for nucleus.fasta.gz."""
    path = Path(source_name(source))
    return Path(path.stem).stem if path.suffix in (".gz", ".bz2", ".xz", ".zst") else path.stem
