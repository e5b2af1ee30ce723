"""The names under which fitted objects are kept in a model file, and walks over their parts."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import attrs

from protloc.io.toml import Written
from protloc.running.fields import fields_of

T = TypeVar("T", bound=type)

STORED_CLASSES: dict[str, type] = {}
STORED_NAMES: dict[type, str] = {}


def stored(name: str) -> Callable[[T], T]:
    """Let a model file hold an attrs class, under the name 'PLUGIN.WORD'.

    PLUGIN is a registered plugin whose module defines or imports the class. The name and the
    class's fields are the stored format, so the class may move. Fields hold None, numbers,
    strings, paths, numeric arrays, tuples, dicts with string keys, plugins and other stored
    classes. A field with `init=False` is not stored.

    An older file lacks the fields that were added since, and gets their defaults. If those do not
    mean the old behaviour, give the class (or plugin) a classmethod `upgrade(fields)`, which
    returns today's fields for those of any file.
    """

    def register(cls: T) -> T:
        STORED_CLASSES[name], STORED_NAMES[cls] = cls, name
        return cls

    return register


def values_in(value: Any) -> Iterator[Any]:
    """`value` and all that it holds in fields, dicts, tuples and lists, outermost first."""
    yield value
    for item in _items(value).values():
        yield from values_in(item)


def parts_of(value: Any) -> Iterator[Any]:
    """Every attrs object within a fitted learner, outermost first."""
    return (part for part in values_in(value) if attrs.has(type(part)))


def replace_parts(value: Any, change: Callable[[Any], Any]) -> Any:
    """`value` with each attrs object replaced by `change(part)` or, for None, looked into.

    What holds nothing replaced is not copied.
    """
    is_part = attrs.has(type(value))
    if is_part and (replaced := change(value)) is not None:
        return replaced
    old = _items(value)
    new = {key: replace_parts(item, change) for key, item in old.items()}
    if all(new[key] is item for key, item in old.items()):
        return value
    if is_part:
        return type(value)(**new)
    return new if isinstance(value, dict) else type(value)(new.values())


def needs_outside(value: Any) -> bool:
    """Whether some part needs a database, table or weights that no model file holds."""
    return any(getattr(part, "external", False) for part in parts_of(value))


def files_read(value: Any) -> list[Path]:
    """The files and folders that a recipe or a model names."""
    found = []
    for item in values_in(value):
        if isinstance(item, Path):
            found.append(item)
        elif attrs.has(type(item)) and hasattr(item, "depends_on"):
            found += files_read(item.depends_on())
        elif isinstance(item, Written) and Path(item).suffix:  # a value in a grid, or a model
            name = item.removeprefix("model:").removeprefix("recipe:")
            found.append(item.folder / os.path.expanduser(name))  # noqa: PTH111  (never raises)
    return found


def _items(value: Any) -> dict[Any, Any]:
    if isinstance(value, tuple | list):
        return dict(enumerate(value))
    if isinstance(value, dict):
        return value
    return fields_of(value) if attrs.has(type(value)) else {}
