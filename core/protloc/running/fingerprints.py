"""The one name for whatever is cached, resumed or stored: a hash of its content."""

import hashlib
import os
import pickle
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from protloc.data.errors import UserError
from protloc.data.proteins import Proteins
from protloc.running.cache_folder import cache_folder
from protloc.running.fields import fields_of

_LARGE = 2**22
"""Bytes from which a file's hash is kept on disk, so that a database is read once."""
_LARGE_FOLDER = 2**26
"""Bytes of small files past which a folder, such as one of alignments, is too slow to read for
each run. Its files then stand for their sizes and times, which change whenever the content does."""
_SETTLED = 3
"""Seconds after which another change to a file must show in its times, on any file system."""


def fingerprint(*values: Any) -> str:
    """32 hexadecimal digits that change with the content of `values`, and with nothing else.

    A `Path` stands for the bytes of its file, or for the names and bytes of its folder's files.
    An attrs object stands for its class, its fields and, if it has that method, `depends_on()`.
    The order of a dict counts. The fingerprint of numbers, text, arrays, paths and tuples or
    dicts of them is the same in every release, so a model file may hold it.
    """
    digest = hashlib.sha256()
    for part in _content(values):
        digest.update(part)
    return digest.hexdigest()[:32]


def _content(value: Any) -> Iterator[Any]:
    """Bytes for a value. Each starts with its kind and length, so no two values share them."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str):
        text = value.encode(errors="surrogatepass")
        yield b"text%d:%b" % (len(text), text)
    elif isinstance(value, bytes):
        yield b"bytes%d:%b" % (len(value), value)
    elif value is None or isinstance(value, int | float):
        yield f"number{value};".encode()
    elif isinstance(value, tuple | list):
        yield b"list%d:" % len(value)
        for item in value:
            yield from _content(item)
    elif isinstance(value, np.ndarray):
        yield f"array{value.dtype.str}{value.shape}".encode()
        if value.dtype.hasobject or type(value) is not np.ndarray:  # the latter may have a mask
            cells: Any = value.ravel().tolist()
            if set(map(type, cells)) == {str}:  # ids and descriptions, of which there are millions
                cells = np.fromiter(map(len, cells), np.int64), "".join(cells)
            yield from _content(cells)
        else:
            yield np.ascontiguousarray(value).reshape(-1).view(np.uint8)
    else:
        kind, content = _plainer(value)
        yield kind
        yield from _content(content)


def _plainer(value: Any) -> tuple[bytes, Any]:
    if isinstance(value, Mapping):
        return b"table", list(value.items())
    if isinstance(value, set | frozenset):
        return b"set", sorted(map(fingerprint, value))
    if isinstance(value, Path):
        return b"path", _stored_at(value)
    if isinstance(value, Proteins):  # not `codes`, which may hold other proteins too
        sequences = b"\xff".join(value.whole().as_bytes())
        traits = sorted(value.traits.items())
        return b"proteins", (sequences, value.offsets, value.lengths, value.ids, traits)
    if attrs.has(cls := type(value)):
        outside = value.depends_on() if hasattr(value, "depends_on") else ()
        return b"object", (cls.__module__, cls.__qualname__, fields_of(value), outside)
    try:
        return b"other", pickle.dumps(value)
    except (pickle.PicklingError, TypeError, AttributeError):
        return b"unknown", os.urandom(16)  # what cannot be told apart is never taken for the same


def _stored_at(path: Path) -> Any:
    try:
        if path.is_dir():
            files = sorted(file for file in path.rglob("*") if file.is_file())
            small = sum(size for file in files if (size := file.stat().st_size) < _LARGE)
            name = _file_hash if small <= _LARGE_FOLDER else _stamp
            return [(file.relative_to(path).as_posix(), name(file)) for file in files]
        return _file_hash(path) if path.is_file() else str(path)
    except OSError as error:
        raise UserError(f"Cannot read {error.filename or path}: {error.strerror}.") from None


def _stamp(path: Path) -> Any:
    state = path.stat()
    return state.st_size, state.st_mtime_ns, state.st_ctime_ns


def _file_hash(path: Path) -> bytes:
    state, kept = path.stat(), None
    if state.st_size >= _LARGE and time.time() - max(state.st_mtime, state.st_ctime) > _SETTLED:
        kept = cache_folder("files") / fingerprint(str(path.resolve()), _stamp(path))
        with suppress(OSError):
            if len(found := kept.read_bytes()) == 32:
                return found
    with path.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").digest()
    if kept:
        with suppress(OSError):
            kept.write_bytes(found)
    return found
