"""Compilation of loops over residues."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast, overload

F = TypeVar("F", bound=Callable[..., Any])


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(**options: Any) -> Callable[[F], F]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile with numba on first use: cached on disk, and releasing the GIL."""
    if function is None:
        return lambda function: compile_kernel(function, options)
    return compile_kernel(function, options)


def compile_kernel(function: F, options: dict[str, Any]) -> F:
    import numba

    from protloc.running.kernel_cache import KernelCache

    # Only a kernel that is passed by address needs the C wrapper, which takes time to compile.
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
    compiled = numba.njit(**options)(function)
    with suppress(RuntimeError):  # neither the install nor the user's home is writable
        compiled._cache = KernelCache(function)
    return cast(F, compiled)
