"""The models that a server offers. They are fixed when it starts."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from protloc.contracts.registry import REGISTRY
from protloc.contracts.storage import needs_outside
from protloc.data.errors import UserError, some
from protloc.model.loading import DEFAULT_MODEL, load
from protloc.model.model import Model
from protloc.running.context import log

Named = str | PathLike[str] | Model


def load_models(named: Iterable[Named]) -> dict[str, Model]:
    """Those `named`, then the registered ones. The first is the default.

    One that needs a download or a database must be named, so that no visitor sets that off.
    """
    models: dict[str, Model] = {}
    for source in dict.fromkeys(named):
        name = source.name if isinstance(source, Model) else Path(source).name
        if (name := name.removesuffix(".protloc").removesuffix(".toml")) in models:
            raise UserError(f"Two models would be offered as '{name}'. Rename one file.")
        models[name] = load(source)
    registered = [entry.name for entry in REGISTRY.entries("model") if entry.name not in models]
    for name in sorted(registered, key=lambda name: name != DEFAULT_MODEL):
        try:
            model = load(name)
        except UserError as error:
            log.warning("The model '%s' is left out. %s", name, error)
            continue
        if needs_outside(model.fitted):
            log.info("To offer '%s' too, add: --model %s", name, name)
        else:
            models[name] = model
    if not models:
        raise UserError("There is no model to offer. Name one with --model.")
    return models


def describe(name: str, model: Model) -> dict[str, Any]:
    """`organism_choices` is empty where choosing an organism would change nothing."""
    # A recipe's description is of the task that it was written for, which a model need not have.
    trained = f"Tells apart {some(model.classes, 20)}. Trained with the recipe {model.name}."
    return {
        "name": name,
        "summary": model.card.get("summary", trained),
        "organisms": model.card.get("organisms", ""),
        "organism_choices": model.organisms,
        "classes": model.classes,
        "probabilities": model.probabilities,
    }
