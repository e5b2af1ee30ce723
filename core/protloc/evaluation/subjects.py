"""Telling whether a name means a recipe, to be trained for a test, or a trained model."""

import zipfile
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from protloc.contracts.registry import REGISTRY
from protloc.io.toml import read_toml
from protloc.learning.recipe import Recipe
from protloc.learning.recipe.document import is_of_models
from protloc.model.loading import load
from protloc.model.model import Model
from protloc.running.context import log

Subject = Recipe | Model


def kind_of(source: Any, preferred: str) -> str:
    """'recipe' or 'model'. A name of both means the `preferred` one, unless it has a prefix."""
    if not isinstance(source, str | PathLike):
        return "model" if isinstance(source, Model) else "recipe"
    if isinstance(source, str):
        if source.startswith(("model:", "recipe:")):
            return source.partition(":")[0]
        kinds = [kind for kind in ("model", "recipe") if REGISTRY.find(kind, source)]
        if len(kinds) == 1:
            return kinds[0]
        if kinds and is_of_models(read_toml(REGISTRY.file("recipe", source))):
            return "model"
        if kinds:
            kinds.remove(preferred)
            log.info(
                "Using the %s '%s'. %s:%s names the other.", preferred, source, kinds[0], source
            )
            return preferred
    path = Path(source)
    if path.suffix == ".toml" and path.is_file():
        return "model" if is_of_models(read_toml(path)) else "recipe"
    return "model" if path.suffix == ".protloc" or zipfile.is_zipfile(path) else "recipe"


def open_subject(source: Any, kind: str, settings: Mapping[str, Any] | None) -> Subject:
    if kind == "model":
        return load(source, settings)
    recipe = Recipe.load(source, settings)
    recipe.learner()  # refuses one that only encodes
    return recipe
