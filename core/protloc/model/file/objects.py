"""Fitted objects to JSON and plain arrays, and back."""

from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path, PurePath
from typing import Any

import attrs
import numpy as np

from protloc.contracts.registry import REGISTRY
from protloc.contracts.storage import STORED_CLASSES, STORED_NAMES
from protloc.data.errors import UserError


class Packer:
    """Turns objects into JSON data, collecting their arrays and the plugins that they need."""

    def __init__(self) -> None:
        self.arrays: list[Any] = []
        self.plugins: dict[str, str] = {}
        self._numbers: dict[int, int] = {}

    def pack(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not np.isfinite(value):
            return {"float": str(value)}
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, tuple | list):
            return [self.pack(item) for item in value]
        if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
            return {"table": {str(key): self.pack(item) for key, item in value.items()}}
        if isinstance(value, PurePath):
            return {"path": str(value)}
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            if self._numbers.setdefault(id(value), len(self.arrays)) == len(self.arrays):
                self.arrays.append(value)
            return {"array": self._numbers[id(value)]}
        cls = type(value)
        name = STORED_NAMES.get(cls) or REGISTRY.registered_name(cls)
        if name is None:
            raise UserError(f"A model file cannot hold a {cls.__name__}: see protloc.stored.")
        if entry := REGISTRY.find("plugin", name.split(".")[0]):
            self.plugins[entry.name] = f"{entry.package} {entry.version}".strip()
        fields = {f.alias: self.pack(getattr(value, f.name)) for f in attrs.fields(cls) if f.init}
        return {"stored" if cls in STORED_NAMES else "plugin": name, "fields": fields}


def unpack(data: Any, array: Callable[[int], Any]) -> Any:
    """The reverse of `Packer.pack`. Only registered plugins and stored classes are built."""
    match data:
        case list():
            return tuple(unpack(item, array) for item in data)
        case {"float": str(text)}:
            return float(text)
        case {"table": dict(table)}:
            return {key: unpack(item, array) for key, item in table.items()}
        case {"path": str(path)}:
            return Path(path)
        case {"array": int(number)}:
            return array(number)
        case {"plugin": str(name), "fields": dict(fields)}:
            return REGISTRY.plugin(name)(**unpack({"table": fields}, array))
        case {"stored": str(name), "fields": dict(fields)}:
            if name.startswith("core."):
                import_module("protloc.learning.learner")
            elif name not in STORED_CLASSES:
                REGISTRY.plugin(name.split(".")[0])
            return STORED_CLASSES[name](**unpack({"table": fields}, array))
        case dict():
            raise ValueError("an object of an unknown kind")
    return data
