"""The cores that this process may use, and keeping BLAS to one of them."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

_blas_lock = threading.Lock()
_blas_limits: list[Any] = []


def usable_cores() -> int:
    """The machine's cores, within the affinity, a container's quota and what SLURM granted."""
    from joblib import cpu_count

    cores, granted = int(cpu_count()), os.environ.get("SLURM_CPUS_PER_TASK", "")
    return max(1, min(cores, int(granted))) if granted.isdecimal() else cores


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Leave parallel work to `Context.map`, so that no result depends on the number of cores."""
    with _blas_lock:
        _blas_limits.append(_thread_pools(len(sys.modules)).limit(limits=1))
    try:
        yield
    finally:
        # The limit is the process's, so overlapping calls undo theirs last in, first out.
        with _blas_lock:
            _blas_limits.pop().restore_original_limits()


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> Any:
    """Finding the pools takes milliseconds, and only an import can add one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
