"""Running a plugin's kernels with bounds checks.

A compiled loop that reads past the end of an array gives wrong values and no error. numba's own
switch for checks reaches neither a kernel that is compiled already nor one from its disk cache.
So each kernel gives way to a checked twin, wherever the plugin can name it.
"""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from types import FunctionType
from typing import Any
from unittest.mock import patch

from numba.extending import is_jitted

from protloc.contracts.plugin import Plugin
from protloc.contracts.storage import parts_of
from protloc.running import jit


@contextmanager
def bounds_checked(plugin: Plugin) -> Iterator[None]:
    """Within this, a kernel of the plugin's package raises IndexError for an index out of range."""
    classes = {type(part) for part in parts_of(plugin) if isinstance(part, Plugin)}
    packages = {cls.__module__.partition(".")[0] for cls in classes}
    modules = [one for name, one in [*sys.modules.items()] if name.partition(".")[0] in packages]
    members = [member for cls in classes for member in vars(cls).values()]
    cells = [cell for member in members for cell in getattr(member, "__closure__", None) or ()]
    places = [(owner, name) for owner in (*modules, *classes) for name in vars(owner)]
    compile_plain = jit.compile_kernel

    def compile_late(function: Any, options: dict[str, Any]) -> Any:
        """For a module that the plugin imports only when it runs."""
        compiled = compile_plain(function, options)
        ours = function.__module__.partition(".")[0] in packages
        return _twin(compiled) if ours and not options.get("boundscheck") else compiled

    with ExitStack() as stack:
        stack.enter_context(patch.object(jit, "compile_kernel", compile_late))
        for owner, name in places:
            if is_jitted(found := vars(owner)[name]):
                stack.enter_context(patch.object(owner, name, _twin(found)))
        for cell in cells:
            if is_jitted(found := cell.cell_contents):
                cell.cell_contents = _twin(found)
                stack.callback(setattr, cell, "cell_contents", found)
        yield


@cache
def _twin(compiled: Any) -> Any:
    plain = compiled.py_func
    twin = FunctionType(
        plain.__code__, plain.__globals__, plain.__name__, plain.__defaults__, plain.__closure__
    )
    twin.__qualname__ = f"{plain.__qualname__}_checked"  # which names its own file in the cache
    options = {**compiled.targetoptions, "locals": compiled.locals, "boundscheck": True}
    # njit sets nopython itself, and an error in a parallel loop would be lost.
    return jit.kernel(**{k: v for k, v in options.items() if k not in ("nopython", "parallel")})(
        twin
    )
