"""numba's cache of compiled kernels, made quick to open and harmless to lose."""

import logging
from contextlib import suppress
from functools import cache
from typing import Any

import numba.cpython.hashing  # noqa: F401  (it defines symbols that compiled code may name)
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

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


@cache
def _say_compiling() -> None:
    logging.getLogger("protloc").info(COMPILING)
