"""Reading text files, plain or compressed."""

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from typing import IO, Any, TypeAlias

from protloc.data import limits
from protloc.data.errors import UserError

Source: TypeAlias = str | PathLike[str] | IO[Any]
"""A path, '-' for standard input, or an open file."""

CHUNK = 2**20


def source_name(source: Source) -> str:
    """What messages call a source."""
    if isinstance(source, str | PathLike):
        return "standard input" if str(source) == "-" else str(source)
    return str(getattr(source, "name", "") or "the input")


class _Borrowed(io.RawIOBase):
    """A file without its name, so that xopen goes by content, and which closing leaves open."""

    def __init__(self, file: IO[bytes]) -> None:
        # read() would wait on a pipe until the buffer is full, and Ctrl-C would wait with it.
        self._read = getattr(file, "read1", file.read)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = self._read(len(buffer))
        buffer[: len(content)] = content
        return len(content)


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Names the file and the cause when it cannot be read or unpacked."""
    try:
        yield
    except (UserError, MemoryError):
        raise
    except EOFError:
        raise UserError(f"{name} is a cut-off archive. Download or copy it again.") from None
    except UnicodeDecodeError as error:
        near = bytes(error.object[max(error.start - 20, 0) : error.end + 20]).decode(
            errors="replace"
        )
        raise UserError(
            f"{name} is not UTF-8 text, near {near!r}. Save it as UTF-8 (in Excel, 'CSV UTF-8')."
        ) from None
    except Exception as error:  # each decompressor has an error class of its own
        if cause := getattr(error, "strerror", None):
            raise UserError(f"Cannot read {name}: {cause}.") from None
        raise UserError(f"{name} is a damaged archive ({error}). Copy it again.") from None


@contextmanager
def open_bytes(source: Source) -> Iterator[Any]:
    """The content, unpacked if it is compressed."""
    from xopen import xopen

    with ExitStack() as stack:
        with reading(source_name(source)):
            file: Any = sys.stdin.buffer if str(source) == "-" else source
            if isinstance(file, str | PathLike):
                file = stack.enter_context(Path(file).open("rb"))
            elif isinstance(file.read(0), str):
                file = io.BytesIO(file.read().encode(errors="replace"))
            unpacked = xopen(io.BufferedReader(_Borrowed(file)), "rb", threads=0)
        yield stack.enter_context(unpacked)


def decode(file: IO[bytes], name: str, errors: str = "replace") -> Iterator[str]:
    """UTF-8 text in pieces, with every line ending as a line feed."""
    with reading(name), io.TextIOWrapper(file, "utf-8-sig", errors) as text:
        while chunk := text.read(CHUNK):
            if "\0" in chunk:
                raise UserError(
                    f"{name} is a binary file (such as .xls, .docx or .tar) or UTF-16 text. "
                    "Unpack it, or save it as plain UTF-8 text."
                )
            yield chunk


def read_chunks(source: Source, name: str | None = None, errors: str = "replace") -> Iterator[str]:
    """The text of a file, plain or compressed, in pieces."""
    with open_bytes(source) as file:
        yield from decode(file, name or source_name(source), errors)


def read_text(source: Source, limit: int = 2**30, errors: str = "replace") -> str:
    """All of a text file of at most `limit` characters."""
    chunks, size = [], 0
    for chunk in read_chunks(source, errors=errors):
        chunks.append(chunk)
        if (size := size + len(chunk)) > limit:
            raise UserError(f"{source_name(source)} is past the limit of {limit:,} characters.")
    return "".join(chunks)


def split_lines(chunks: Iterable[str], name: str) -> Iterator[str]:
    """The lines of a text, each with its line feed."""
    rest = ""
    for chunk in chunks:
        whole, newline, rest = (rest + chunk).rpartition("\n")
        yield from io.StringIO(whole + newline)
        if len(rest) > limits.RECORD_BYTES // 4:
            raise UserError(f"{name} has a line past the limit of {limits.RECORD_BYTES >> 22} MB.")
    if rest:
        yield rest
