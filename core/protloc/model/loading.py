"""Opening a model by its name or path."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import attrs

from protloc.contracts.registry import REGISTRY
from protloc.data.errors import UserError
from protloc.io.toml import Written, read_toml
from protloc.learning.recipe.document import is_of_models
from protloc.learning.recipe.plugins import read_fields_with
from protloc.model.assembly import assemble
from protloc.model.file import read_model
from protloc.model.model import Model

__all__ = ["DEFAULT_MODEL", "Model", "load", "read_card"]

DEFAULT_MODEL = "auto"


def load(
    model: str | PathLike[str] | Model = DEFAULT_MODEL, settings: Mapping[str, Any] | None = None
) -> Model:
    """A registered model by name, a model file, or a recipe made only of trained models.

    `settings` point it at other files: {"database": "new/place"}.
    """
    loaded = model if isinstance(model, Model) else _open(model, ())
    return loaded.with_settings(settings) if settings else loaded


def _open(source: str | PathLike[str], within: tuple[Path, ...]) -> Model:
    name = source.removeprefix("model:") if isinstance(source, str) else Path(source)
    if isinstance(name, str) and not REGISTRY.find("model", name):
        if isinstance(source, Written):
            name = source.folder / name
        if not Path(name).exists() and REGISTRY.find("recipe", str(name).removeprefix("recipe:")):
            raise UserError(f"'{name}' is a recipe. Make a model of it: protloc train {name} ...")
    path = REGISTRY.file("model", name)
    if path.suffix != ".toml":
        loaded = Model(**read_model(path))
    elif path.resolve() in within:
        raise UserError(f"{path} names itself among its models.")
    elif is_of_models(document := read_toml(path)):
        within = (*within, path.resolve())
        loaded = assemble({"name": path.stem, **document}, lambda part: _open(part, within))
    else:
        raise UserError(f"'{path}' is a recipe. Make a model of it: protloc train {path} ...")
    return attrs.evolve(loaded, card=read_card(path) or loaded.card)


def read_card(model_path: Path) -> dict[str, str]:
    """The card in NAME.card.toml beside NAME.protloc, if there is one."""
    path = model_path.with_suffix(".card.toml")
    card = read_toml(path) if path.is_file() else {}
    return {str(key): str(text).strip() for key, text in card.items()}


read_fields_with(Model, load)
