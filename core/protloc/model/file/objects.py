"""Fitted objects to JSON and plain arrays, and back."""

from collections.abc import Callable, Mapping
from pathlib import Path, PurePath
from typing import Any

import attrs
import numpy as np

from protloc.contracts.registry import REGISTRY
from protloc.contracts.storage import STORED_CLASSES, STORED_NAMES
from protloc.data.errors import UserError
from protloc.learning import by_domain, learner, output_learner  # noqa: F401  (stored as core.*)
from protloc.running.fields import fields_of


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
            reason = getattr(value, "unstorable", "see protloc.stored")
            raise UserError(f"A model file cannot hold a {cls.__name__}: {reason.rstrip('.')}.")
        if entry := REGISTRY.find("plugin", name.split(".")[0]):
            self.plugins[entry.name] = f"{entry.package} {entry.version}".strip()
        fields = {key: self.pack(item) for key, item in fields_of(value).items()}
        return {"stored" if cls in STORED_NAMES else "plugin": name, "fields": fields}


def unpack(data: Any, array: Callable[[int], Any], packages: Mapping[str, str] = {}) -> Any:
    """The reverse of `Packer.pack`. Only registered plugins and stored classes are built.

    `packages` is the packer's `plugins`, by which messages say what to install.
    """

    def build(cls: Any, name: str, packed: dict[str, Any]) -> Any:
        fields = {key: read(item) for key, item in packed.items()}
        if hasattr(cls, "upgrade"):
            fields = cls.upgrade(fields)
        if newer := sorted(fields.keys() - {field.alias for field in attrs.fields(cls)}):
            package = packages.get(name.split(".")[0], "protloc")
            raise UserError(
                f"Its '{name}' has the field '{newer[0]}', which the installed one lacks. "
                f"It was saved with {package}: upgrade to that release or a later one."
            )
        return cls(**fields)

    def read(data: Any) -> Any:
        match data:
            case list():
                return tuple(map(read, data))
            case {"float": str(text)}:
                return float(text)
            case {"table": dict(table)}:
                return {key: read(item) for key, item in table.items()}
            case {"path": str(path)}:
                return Path(path)
            case {"array": int(number)}:
                return array(number)
            case {"plugin": str(name), "fields": dict(fields)}:
                return build(_plugin(name, packages), name, fields)
            case {"stored": str(name), "fields": dict(fields)}:
                return build(_stored_class(name, packages), name, fields)
            case dict():
                raise ValueError("an object of an unknown kind")
        return data

    return read(data)


def _plugin(name: str, packages: Mapping[str, str]) -> type:
    if name in packages and not REGISTRY.find("plugin", name):
        raise UserError(
            f"It needs the plugin '{name}', from {packages[name]}. Install that package or, if it "
            f"is a registry file, name it with --registry. {' '.join(REGISTRY.problems)}".strip()
        )
    return REGISTRY.plugin(name)


def _stored_class(name: str, packages: Mapping[str, str]) -> type:
    owner = name.split(".")[0]
    if name not in STORED_CLASSES and owner != "core":
        _plugin(owner, packages)
    if name not in STORED_CLASSES:
        raise UserError(
            f"It holds a '{name}', which is not among the installed parts. It was saved with "
            f"{packages.get(owner, 'protloc')}: upgrade to that release or a later one."
        )
    return STORED_CLASSES[name]
