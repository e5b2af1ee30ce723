"""Compilation of loops over residues."""

from collections.abc import Callable
from typing import Any, TypeVar, cast, overload

F = TypeVar("F", bound=Callable[..., Any])


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(**options: Any) -> Callable[[F], F]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile with numba on first use: cached on disk, and releasing the GIL."""
    if function is None:
        return lambda function: _compile(function, options)
    return _compile(function, options)


def _compile(function: F, options: dict[str, Any]) -> F:
    import numba

    options = {"nogil": True, "error_model": "numpy", **options}
    try:
        return cast(F, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # neither the install nor the user's home is writable
        return cast(F, numba.njit(**options)(function))
