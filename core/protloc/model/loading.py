"""Opening a model by its name or path."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import attrs

from protloc.contracts.registry import REGISTRY
from protloc.data.errors import UserError
from protloc.model.file import read_model
from protloc.model.model import Model

DEFAULT_MODEL = "eukaryote"


def load(
    model: str | PathLike[str] | Model = DEFAULT_MODEL, settings: Mapping[str, Any] | None = None
) -> Model:
    """A registered model by name, or a model file.

    `settings` point it at other files: {"database": "new/place"}.
    """
    if isinstance(model, Model):
        loaded = model
    else:
        unknown = isinstance(model, str) and not REGISTRY.find("model", model)
        if unknown and not Path(model).exists() and REGISTRY.find("recipe", str(model)):
            raise UserError(f"'{model}' is a recipe. Make a model of it: protloc train {model} ...")
        path = REGISTRY.file("model", model if isinstance(model, str) else Path(model))
        loaded = read_model(path)
        loaded = attrs.evolve(loaded, card=read_card(path) or loaded.card)
    if not settings:
        return loaded
    from protloc.model.relocation import relocate

    recipe = {**loaded.recipe, "set": {str(key): str(value) for key, value in settings.items()}}
    return attrs.evolve(loaded, fitted=relocate(loaded.fitted, settings), recipe=recipe)


def read_card(model_path: Path) -> dict[str, str]:
    """The card in NAME.card.toml beside NAME.protloc, if there is one."""
    import tomli

    path = model_path.with_suffix(".card.toml")
    try:
        card = tomli.loads(path.read_text(encoding="utf-8-sig")) if path.is_file() else {}
    except ValueError as error:
        raise UserError(f"{path} is not valid TOML: {error}.") from None
    return {key: str(text).strip() for key, text in card.items()}
