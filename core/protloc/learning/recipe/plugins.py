"""Plugins from the tables of a recipe, with every value checked against its field."""

import math
import types
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

import attrs
import cattrs
import numpy as np

from protloc.contracts.learners import Learner
from protloc.contracts.plugin import Plugin
from protloc.contracts.registry import REGISTRY
from protloc.data.errors import UserError, suggest
from protloc.io.toml import RecipeError, mistake

T = TypeVar("T")

_WORDS: dict[Any, str] = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    Path: "a path",
    Learner: "a recipe",
    Any: "anything",
}


class _MismatchError(Exception):
    """A value is not of the type asked for."""


def create(use: str, /, **parameters: Any) -> Any:
    """The plugin registered as `use`, with these parameters checked as a recipe's are."""
    return from_table(parameters, REGISTRY.plugin(use), f"'{use}'")


def with_parameters(cls: type[T], given: Mapping[str, Any], kept: Mapping[str, Any]) -> T:
    """An object with the `given` parameters, which are checked, and otherwise the `kept` ones."""
    return from_table(given, cls, "the model", kept=kept) if given else cls(**kept)


def build_plugin(value: Any, kind: type[T]) -> T:
    """A plugin of this kind, from its name or from a table with `use`."""
    word = getattr(kind, "kind", "plugin")
    if isinstance(value, kind):
        return value
    if word == "classifier" and hasattr(value, "fit"):
        value = {"use": "scikit-learn", "estimator": value}
    table = dict(value) if isinstance(value, Mapping) else {"use": value}
    use = table.pop("use", None)
    if not isinstance(use, str):
        raise mistake(next(iter(table), None), f'Each {word} needs use = "NAME".')
    try:
        cls: Any = REGISTRY.plugin(use, word)
    except UserError as error:
        raise mistake(use, str(error)) from None
    plugin: T = from_table(table, cls, f"{word} '{use}'", use)
    return plugin


def read_fields_with(kind: type, load: Callable[[Any], Any]) -> None:
    """Say how a name or path becomes a `Learner` or a `Model`, which are built on this module."""

    def structure(value: Any, _: Any) -> Any:
        if not isinstance(value, kind | Mapping | str | Path):
            raise _MismatchError
        return value if isinstance(value, kind) else load(value)

    _WORDS.setdefault(kind, f"a {kind.__name__.lower()}")
    _CONVERTER.register_structure_hook(kind, structure)


def describe_type(kind: Any) -> str:
    """What a field takes, in words."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Literal:
        return " or ".join(f'"{a}"' if isinstance(a, str) else str(a) for a in arguments)
    if origin in (Union, types.UnionType):
        return " or ".join(describe_type(a) for a in arguments if a is not types.NoneType)
    if origin in (tuple, list):
        return f"a list, each {describe_type(arguments[0])}"
    if _is_plugin(kind):
        return f"{'an' if kind.kind[0] in 'aeiou' else 'a'} {kind.kind}"
    return _WORDS.get(kind, "a table")


def parameters_of(cls: Any) -> dict[str, Any]:
    """The attrs fields that a recipe may set, by name."""
    fields = attrs.fields(attrs.resolve_types(cls))
    return {field.alias: field for field in fields if field.init and field.name[0] != "_"}


def from_table(
    table: Mapping[str, Any],
    cls: type[T],
    owner: str,
    at: object = None,
    kept: Mapping[str, Any] | None = None,
) -> T:
    fields, values = parameters_of(cls), dict(kept or {})
    for key, value in table.items():
        if key not in fields:
            raise mistake(key, f"Unknown key '{key}' for {owner}. {suggest(key, fields)}")
        kind = fields[key].type
        try:
            values[str(key)] = _CONVERTER.structure(value, kind or Any)
        except RecipeError:
            raise
        except UserError as error:
            raise mistake(key, str(error)) from None
        except (_MismatchError, TypeError, ValueError, OverflowError, cattrs.errors.CattrsError):
            wanted = describe_type(kind)
            raise mistake(key, f"'{key}' of {owner} must be {wanted}, not {value!r:.80}.") from None
    for name, field in fields.items():
        if field.default is attrs.NOTHING and name not in values:
            raise mistake(at, f"The key '{name}' is missing from {owner}.")
    try:
        return cls(**values)
    except RecipeError:
        raise
    except (ValueError, TypeError) as error:
        cause = str(error.args[0]) if error.args else repr(error)
        at = next((key for key in table if f"'{key}'" in cause), at)
        raise mistake(at, f"In {owner}: {cause}") from None


def _is_plugin(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Plugin)


def _scalar(value: Any, kind: type) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    fits = isinstance(value, (int, float) if kind is float else kind)
    if not fits or isinstance(value, bool) != (kind is bool):
        raise _MismatchError
    if kind in (int, float) and not abs(value) < (2**63 if kind is int else math.inf):
        raise _MismatchError
    return kind(value)


def _literal(value: Any, kind: Any) -> Any:
    for option in get_args(kind):
        if value == option and isinstance(value, bool) == isinstance(option, bool):
            return option
    raise _MismatchError


def _path(value: Any, kind: Any) -> Path:
    return (getattr(value, "folder", Path()) / Path(value).expanduser()).absolute()


def _sequence(value: Any, kind: Any) -> Any:
    """One value stands for a list of one."""
    items = list(value) if isinstance(value, list | tuple | range | np.ndarray) else [value]
    kinds = get_args(kind)
    if len(kinds) == 1 or kinds[1] is ...:
        kinds = kinds[:1] * len(items)
    pairs = zip(items, kinds, strict=True)
    return get_origin(kind)(_CONVERTER.structure(item, each) for item, each in pairs)


def _mapping(value: Any, kind: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise _MismatchError
    return {str(key): _CONVERTER.structure(item, get_args(kind)[1]) for key, item in value.items()}


def _union(value: Any, kind: Any) -> Any:
    """The first member that fits."""
    if value is None and types.NoneType in get_args(kind):
        return None
    for member in get_args(kind):
        if member is not types.NoneType:
            with suppress(_MismatchError, TypeError):
                return _CONVERTER.structure(value, member)
    raise _MismatchError


def _object(value: Any, kind: Any) -> Any:
    if isinstance(value, kind):
        return value
    if not isinstance(value, Mapping | str | Path):
        raise _MismatchError
    if _is_plugin(kind):
        return build_plugin(value, kind)
    if not isinstance(value, Mapping):
        raise _MismatchError
    return from_table(value, kind, f"a {kind.__name__.lower()}", next(iter(value), None))


_CONVERTER = cattrs.Converter(detailed_validation=False)
_BY_ORIGIN: dict[Any, Any] = {
    Literal: _literal,
    **dict.fromkeys((tuple, list), _sequence),
    **dict.fromkeys((dict, Mapping), _mapping),
    **dict.fromkeys((Union, types.UnionType), _union),
}
_CONVERTER.register_structure_hook_func(
    lambda kind: isinstance(kind, type) and (attrs.has(kind) or _is_plugin(kind)), _object
)
_CONVERTER.register_structure_hook_factory(
    lambda kind: get_origin(kind) in _BY_ORIGIN, lambda kind: _BY_ORIGIN[get_origin(kind)]
)
for _kind in (bool, int, float, str):
    _CONVERTER.register_structure_hook(_kind, _scalar)
_CONVERTER.register_structure_hook(Path, _path)
