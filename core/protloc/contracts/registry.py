"""Finding plugins, recipes and models by name. Nothing is imported until it is used."""

import inspect
import pkgutil
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs
import pluggy

from protloc.contracts.plugin import Plugin, hookimpl
from protloc.contracts.storage import STORED_NAMES
from protloc.data.errors import UserError, suggest
from protloc.io.toml import read_toml

PLUGIN_KINDS = ("encoder", "classifier", "combiner", "decoder", "engine", "grouper", "track")
FILE_KINDS = ("recipe", "model")
OTHER_KINDS = (*FILE_KINDS, "command")


class _Hooks:
    @pluggy.HookspecMarker("protloc")
    def protloc_register(self) -> Mapping[str, Mapping[str, Any]]:
        """What a package offers, laid out as registry.toml is.

        A plugin is a class or 'module:Class'. A recipe or model is a Path or 'package:file'.
        A command is 'module:function', with parameters as typer takes them.
        """
        raise NotImplementedError


@attrs.frozen
class Entry:
    """A registered name, and the package (or registry file) that it comes from."""

    kind: str
    name: str
    target: Any
    package: str
    version: str

    @property
    def import_path(self) -> str:
        return _import_path(self.target) if inspect.isclass(self.target) else str(self.target)


class Registry:
    """Asks the packages in the entry point group `protloc`, one at a time, until one answers."""

    def __init__(self) -> None:
        self.problems: list[str] = []
        """Packages and entries that could not be used, each with its cause."""
        self._hooks = pluggy.PluginManager("protloc")
        self._hooks.add_hookspecs(_Hooks)
        self._entries: dict[tuple[str, str], Entry] = {}
        self._classes: dict[str, type[Plugin]] = {}
        self._names: dict[str, str] = {}
        self._unasked: list[Any] | None = None
        self._lock = threading.RLock()

    def entries(self, *kinds: str) -> list[Entry]:
        """Everything of these kinds, in that order and then by name."""
        list(self._ask_packages())
        found = [entry for entry in self._entries.values() if entry.kind in kinds]
        return sorted(found, key=lambda entry: (kinds.index(entry.kind), entry.name))

    def find(self, kind: str, name: str) -> Entry | None:
        """The entry of this name. All kinds of plugin share one set of names."""
        key = _key(kind, name)
        if key not in self._entries:
            any(key in self._entries for _ in self._ask_packages())
        return self._entries.get(key)

    def plugin(self, name: str, kind: str = "plugin") -> type[Plugin]:
        """The class registered under `name`, which must be of this kind."""
        entry = self.find(kind, name)
        if entry is None:
            known = self.entries(*(PLUGIN_KINDS if kind == "plugin" else [kind]))
            advice = [suggest(name, (entry.name for entry in known)), *self.problems]
            raise UserError(f"Unknown {kind} '{name}'. {' '.join(advice)}")
        if kind not in ("plugin", entry.kind):
            raise UserError(f"'{name}' is among the {entry.kind}s, not the {kind}s.")
        if name not in self._classes:
            self._classes[name] = _import_plugin(entry)
            self._names.setdefault(_import_path(self._classes[name]), name)
        return self._classes[name]

    def file(self, kind: str, name: str | Path) -> Path:
        """The file of a registered recipe or model, or else the file at this path."""
        entry = self.find(kind, name) if isinstance(name, str) else None
        if entry is None:
            if not Path(name).is_file():
                advice = suggest(str(name), (entry.name for entry in self.entries(kind)))
                raise UserError(f"'{name}' is neither a registered {kind} nor a file. {advice}")
            return Path(name)
        if isinstance(entry.target, Path):
            return entry.target
        from importlib.resources import files

        package, _, file = entry.target.partition(":")
        return Path(str(files(package) / file))

    def is_plugin_name(self, name: str, *kinds: str) -> bool:
        """Whether an argument that names a recipe or a plugin of these kinds names the plugin."""
        if self.find("recipe", name):
            return False
        if (entry := self.find("plugin", name)) and entry.kind in kinds:
            return True
        if Path(name).name == name and not Path(name).suffix and not Path(name).is_file():
            what = kinds[0] if len(kinds) == 1 else "plugin"
            advice = suggest(name, (entry.name for entry in self.entries(*kinds, "recipe")))
            raise UserError(
                " ".join([f"Unknown {what} or recipe '{name}'.", advice, *self.problems])
            )
        return False

    def registered_name(self, cls: type) -> str | None:
        path = _import_path(cls)
        if path not in self._names and cls not in STORED_NAMES:
            any(path in self._names for _ in self._ask_packages())
        return self._names.get(path)

    def name_of(self, plugin: object) -> str:
        """The name by which users know a plugin, or the one that a fitted object came from."""
        cls = type(plugin)
        return self.registered_name(cls) or STORED_NAMES.get(cls, cls.__name__).split(".")[0]

    def is_fitted(self, plugin: object) -> bool:
        return type(plugin) in STORED_NAMES

    def add_file(self, path: str | Path) -> None:
        """Add the names in a local registry file. Its modules and files may lie beside it."""
        import sys

        folder, tables = Path(path).resolve().parent, read_toml(Path(path))
        for kind in FILE_KINDS:
            if isinstance(files := tables.get(f"{kind}s"), dict):
                files.update({name: folder / str(file) for name, file in files.items()})

        class Local:
            @hookimpl
            def protloc_register(self) -> Mapping[str, Any]:
                return tables

        list(self._ask_packages())
        if not self._hooks.has_plugin(source := str(Path(path).resolve())):
            sys.path.append(str(folder))
            if problems := self._add(Local(), source, Path(path).name, ""):
                raise UserError(" ".join(problems))

    def _ask_packages(self) -> Iterator[None]:
        """Ask the packages not yet asked, protloc's own first, pausing after each."""
        while True:
            with self._lock:
                if self._unasked is None:
                    from importlib.metadata import entry_points

                    points = entry_points(group="protloc")
                    self._unasked = sorted(points, key=lambda p: (p.name != "protloc", p.name))
                asked = bool(self._unasked)
                if asked:
                    self._ask(self._unasked.pop(0))
            yield
            if not asked:
                return

    def _ask(self, point: Any) -> None:
        package = point.dist.name
        try:
            self.problems += self._add(point.load(), point.value, package, point.dist.version)
        except (Exception, SystemExit) as error:
            self.problems.append(f"The package {package} is broken ({error!r}).")

    def _add(self, provider: object, source: str, package: str, version: str) -> list[str]:
        self._hooks.register(provider, source)
        others = self._hooks.get_plugins() - {provider}
        offers = self._hooks.subset_hook_caller("protloc_register", others)()
        sections = {f"{kind}s": kind for kind in PLUGIN_KINDS + OTHER_KINDS}
        problems = [] if offers else [f"{package} has no @protloc.hookimpl protloc_register()."]
        for section, table in (item for offer in offers for item in offer.items()):
            if section not in sections or not isinstance(table, Mapping):
                problems.append(f"{package}: no table '{section}'. {suggest(section, sections)}")
                continue
            for name, target in table.items():
                entry = Entry(sections[section], str(name), target, package, version)
                first = self._entries.setdefault(_key(entry.kind, name), entry)
                if first is not entry:
                    problems.append(f"{package}: the name '{name}' is taken by {first.package}.")
                elif entry.kind in PLUGIN_KINDS:
                    self._names.setdefault(entry.import_path, entry.name)
        return problems


def _key(kind: str, name: str) -> tuple[str, str]:
    return kind if kind in OTHER_KINDS else "plugin", name


def _import_path(cls: type) -> str:
    return f"{cls.__module__}:{cls.__qualname__}"


def _import_plugin(entry: Entry) -> type[Plugin]:
    about = f"The {entry.kind} '{entry.name}' from {entry.package}"
    try:
        cls = pkgutil.resolve_name(entry.target) if isinstance(entry.target, str) else entry.target
        is_plugin = inspect.isclass(cls) and issubclass(cls, Plugin) and attrs.has(cls)
        if is_plugin:
            attrs.resolve_types(cls)
    except (Exception, SystemExit) as error:
        raise UserError(f"{about} cannot be imported ({error!r}).") from error
    if not is_plugin or getattr(cls, "kind", None) != entry.kind:
        raise UserError(f"{about} must be an @attrs.frozen protloc.{entry.kind.title()}.")
    if inspect.isabstract(cls):
        raise UserError(f"{about} lacks {', '.join(sorted(cls.__abstractmethods__))}().")
    plugin: type[Plugin] = cls
    return plugin


REGISTRY = Registry()
"""The registry of this process."""
