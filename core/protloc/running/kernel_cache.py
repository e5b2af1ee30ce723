"""numba's cache of compiled kernels, made quick to open and harmless to lose."""

import inspect
import logging
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba.cpython.hashing  # noqa: F401  (it defines symbols that compiled code may name)
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from protloc.running.fingerprints import fingerprint

COMPILING = "Compiling for this processor. Later runs start without this wait."


class KernelCache(FunctionCache):  # type: ignore[misc]
    """A file that is damaged or cannot be written costs a compilation, and nothing else."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba's own method first imports its whole compiler, which doubles a short command.
        rtsys.initialize(target_context)
        try:
            found = self._load_overload(sig, target_context)
        except Exception:  # unpickling a cut file can raise anything
            found = None
            with suppress(OSError):
                self.flush()
        if found is None:
            _say_compiling()
        return found

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        # numba looks at the kernel's own file alone, and so misses a change in what it calls.
        return super()._index_key(sig, codegen), fingerprint([*_built_in(self._py_func, set())])


def _built_in(function: Any, seen: set[Any]) -> Iterator[Any]:
    """The constants that compiling a kernel freezes, and the files of the code that it uses."""
    seen.add(function)
    names, package = function.__code__.co_names, function.__module__.partition(".")[0]
    values = [function.__globals__[name] for name in names if name in function.__globals__]
    ours = [one for one in values if inspect.ismodule(one) and one.__name__.startswith(package)]
    for value in (*values, *(getattr(one, name, None) for one in ours for name in names)):
        if isinstance(value, int | float | str | tuple | np.ndarray | np.generic):
            yield value
        inner = inspect.unwrap(value) if callable(value) else None
        if not inspect.isfunction(inner) or inner in seen:
            continue
        if hasattr(value, "py_func") or inner.__module__.startswith(package):
            yield Path(inner.__code__.co_filename)
            yield from _built_in(inner, seen)


@cache
def _say_compiling() -> None:
    logging.getLogger("protloc").info(COMPILING)
