"""Broken rules, and the rules that all kinds of plugin share."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import attrs
import numpy as np
import orjson

from protloc.contracts.plugin import Plugin
from protloc.contracts.registry import REGISTRY
from protloc.contracts.storage import (
    STORED_NAMES,
    needs_outside,
    parts_of,
    replace_parts,
    values_in,
)
from protloc.data.errors import UserError
from protloc.data.proteins import Proteins
from protloc.model.file.objects import Packer, unpack
from protloc.running.fields import fields_of
from protloc.testing.bounds import bounds_checked

T = TypeVar("T")

TOLERANCE = 1e-5
"""How far values may move with the batch, as a share of the largest."""


class BrokenRuleError(AssertionError):
    """A plugin does not keep `rule`, which completes the sentence 'It must ...'."""

    def __init__(self, rule: str, detail: str = "") -> None:
        super().__init__(f"must {rule}{f', but {detail}' if detail else ''}.")
        self.rule = rule


def require(kept: object, rule: str, detail: str = "") -> None:
    if not kept:
        raise BrokenRuleError(rule, detail)


@contextmanager
def reporting(plugin: Plugin) -> Iterator[None]:
    """Name the plugin in whatever rule it breaks."""
    cls = type(plugin)
    try:
        frozen = attrs.has(cls) and cls.__setattr__ is not object.__setattr__
        require(frozen and "__attrs_attrs__" in vars(cls), "be decorated with @attrs.frozen")
        with bounds_checked(plugin), running(plugin):
            yield
    except BrokenRuleError as error:
        lines = [f"The {plugin.kind} '{REGISTRY.name_of(plugin)}' {error}"]
        raise AssertionError("\n".join(lines + getattr(error, "__notes__", []))) from error


@contextmanager
def running(plugin: Plugin, *inputs: Any) -> Iterator[None]:
    """Turn the plugin's errors into broken rules, and see that it leaves `inputs` as they are."""
    arrays = [value for value in values_in(inputs) if isinstance(value, np.ndarray)]
    copies = [array.copy() for array in arrays]
    try:
        yield
    except BrokenRuleError:
        raise
    except Exception as error:
        if isinstance(error, UserError) and needs_outside(plugin):
            raise  # a missing file or program is no fault of the plugin
        place = traceback.extract_tb(error.__traceback__)[-1]
        raised = f"it raised {error!r:.300} ({place.filename}, line {place.lineno})"
        writes = "read-only" in str(error) or ("readonly" in str(error) and "setitem" in str(error))
        rule = "stay within its arrays" if "out of bounds" in str(error) else "not fail"
        raise BrokenRuleError("leave its input alone" if writes else rule, raised) from error
    require(all(map(np.array_equal, arrays, copies)), "leave its input alone")


def own_copy(proteins: Proteins) -> Proteins:
    """Proteins that a faulty plugin may spoil."""
    columns = ("starts", "ends", "ids", "parent_starts", "parent_ends")
    return attrs.evolve(proteins, **{name: getattr(proteins, name).copy() for name in columns})


def differing(left: Any, right: Any, tolerance: float = TOLERANCE) -> Any:
    """Where two arrays of one shape differ."""
    largest = np.nan_to_num(np.abs(right)).max(initial=0)
    return ~np.isclose(left, right, rtol=tolerance, atol=tolerance * largest / 100, equal_nan=True)


def reopened(fitted: T) -> T:
    """The object after a trip through a model file."""
    try:
        again: T = _through_file(fitted)
    except Exception as error:
        raise BrokenRuleError("survive a model file", f"that raised {error!r:.300}") from error
    return again


def check_stored_names(plugin: Plugin, fitted: object) -> None:
    """Another process finds a stored class by importing the plugin that its name starts with."""
    for part in parts_of(fitted) if REGISTRY.registered_name(type(plugin)) else ():
        name = STORED_NAMES.get(type(part), "core")
        owner = name.split(".")[0]
        found = owner == "core" or REGISTRY.find("plugin", owner)
        require(found, "survive a model file", f"'{name}' does not start with a plugin's name")


def _through_file(value: Any) -> Any:
    def unregistered(part: object) -> bool:
        known = type(part) in STORED_NAMES or REGISTRY.registered_name(type(part))
        return isinstance(part, Plugin) and not known

    def field_by_field(part: Any) -> Any:
        return type(part)(**{key: _through_file(item) for key, item in fields_of(part).items()})

    # A plugin that is not installed yet has no name to be stored under, but its fields are tried.
    if any(map(unregistered, parts_of(value))):
        return replace_parts(value, field_by_field)
    packer = Packer()
    data = orjson.loads(orjson.dumps(packer.pack(value)))
    return unpack(data, lambda number: packer.arrays[number].copy())
