"""Large indexes, which are built once into the cache folder and then mapped into memory.

Runs share the folder without locks: every builder writes the same bytes and renames them into
place. Whatever is missing, cut or changed is built again.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from protloc import Context, UserError
from protloc.toolbox import atomic_write, cache_folder, fingerprint
from protloc_plugins.similarity.lookup import Index

_FORMAT = 2
"""Raise this when the same proteins would now give another index."""


def kept_index(content: Any, build: Callable[[], Index], context: Context) -> Index:
    """The index of whatever `content` identifies, from the cache folder if it is there."""
    path = cache_folder("indexes", context) / fingerprint(_FORMAT, content)
    with suppress(OSError, ValueError):
        return _mapped(path)
    with context.progress.task("Indexing the reference, once", None):
        index = build()
    with suppress(OSError, UserError):  # a full disk only costs the next run some time
        _write(index, path)
    return index


def _write(index: Index, path: Path) -> None:
    """The length and item size of each array, the arrays in whole 8-byte words, and their sum."""
    sizes = np.array([(len(array), array.itemsize) for array in index], np.uint64)
    arrays = [array.reshape(-1).view(np.uint8) for array in (sizes, *index)]
    cuts = [len(array) // 8 * 8 for array in arrays]
    parts = [
        part.view(np.uint64)
        for array, cut in zip(arrays, cuts, strict=True)
        for part in (array[:cut], np.pad(array[cut:], (0, -len(array) % 8)))
    ]
    with atomic_write(path) as file:
        file.writelines(part.data for part in parts)
        file.write(np.array([part.sum() for part in parts]).sum().tobytes())


def _mapped(path: Path) -> Index:
    words = np.asarray(np.memmap(path, np.uint64, "r"))
    first = 2 * len(Index._fields)
    # The kernels trust the places that they read here, so damage must not get as far as them.
    if len(words) <= first or not words[-1] or words[-1] != words[:-1].sum():
        raise ValueError("a damaged index")
    arrays = []
    for length, size in words[:first].reshape(-1, 2).tolist():
        arrays.append(words[first:].view(np.uint8 if size == 1 else f"i{size}")[:length])
        first += -(-length * size // 8)
    return Index(*arrays)
