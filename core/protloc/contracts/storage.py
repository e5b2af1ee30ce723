"""The names under which fitted objects are kept in a model file."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import attrs

T = TypeVar("T", bound=type)

STORED_CLASSES: dict[str, type] = {}
STORED_NAMES: dict[type, str] = {}


def stored(name: str) -> Callable[[T], T]:
    """Let a model file hold an attrs class, under the name 'PLUGIN.WORD'.

    PLUGIN is a registered plugin whose module defines or imports the class. The name and the
    class's fields are the stored format, so the class may move but they may not change. Fields
    hold None, numbers, strings, paths, numeric arrays, tuples, dicts with string keys, plugins
    and other stored classes. A field with `init=False` is not stored.
    """

    def register(cls: T) -> T:
        STORED_CLASSES[name], STORED_NAMES[cls] = cls, name
        return cls

    return register


def parts_of(value: Any) -> Iterator[Any]:
    """Every attrs object within a fitted learner, outermost first."""
    if attrs.has(type(value)):
        yield value
        value = [getattr(value, field.name) for field in attrs.fields(type(value)) if field.init]
    if isinstance(value, dict | tuple | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from parts_of(item)


def needs_outside(value: Any) -> bool:
    """Whether some part needs a database, table or weights that no model file holds."""
    return any(getattr(part, "external", False) for part in parts_of(value))
