"""Fitting a recipe into a model."""

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from protloc.contracts.plugin import Plugin
from protloc.contracts.storage import parts_of, replace_parts
from protloc.data.arrays import Floats, Ints
from protloc.data.errors import UserError, some, suggest
from protloc.data.labels import label_key
from protloc.data.organisms import organism_named
from protloc.data.proteins import FLAGS
from protloc.data.training import Training
from protloc.io.labelled import Labelled
from protloc.io.tables import find_column
from protloc.learning.outputs import Output, Outputs, Step
from protloc.learning.recipe import Recipe
from protloc.learning.sketches import sketch_of
from protloc.model.model import Model
from protloc.running.context import Context, log

_TRUTH = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False, "": False}


def training_of(recipe: Recipe, data: Labelled, groups: Ints | Callable[[], Ints]) -> Training:
    """What the recipe learns from: the labels, and its columns of traits and weights."""
    traits, weights = {}, None
    for trait, column in recipe.document.get("traits", {}).items():
        if _has(data, column, f"the trait '{trait}' is not read from the labels"):
            traits[trait] = _trait(trait, data.column(column))
    column = recipe.document.get("weight")
    if column and _has(data, column, "all proteins count the same"):
        weights = _weights(data, column)
    proteins = data.proteins.with_traits(**traits)
    return Training.of(proteins, data.labels, groups, weights, data.outputs)


def _has(data: Labelled, column: str, consequence: str) -> bool:
    found = find_column(list(data.columns), [column]) is not None
    if not found:
        log.info("The labels have no column '%s', so %s.", column, consequence)
    return found


def _trait(name: str, cells: list[str]) -> list[Any]:
    if name == "organism":
        named = {cell: cell and organism_named(cell) for cell in set(cells)}
        return [named[cell] for cell in cells]
    if name not in FLAGS:
        return cells
    if strangers := sorted({cell for cell in cells if cell.lower() not in _TRUTH}):
        raise UserError(f"The trait '{name}' is 1 or 0, true or false; not {some(strangers)}.")
    return [_TRUTH[cell.lower()] for cell in cells]


def _weights(data: Labelled, column: str) -> Floats | None:
    try:
        weights = np.array([float(cell or 1) for cell in data.column(column)])
    except ValueError as error:
        raise UserError(f"The column '{column}' must hold weights, such as 0.5: {error}.") from None
    if len(wrong := data.proteins.ids[~(np.isfinite(weights) & (weights > 0))]):
        raise UserError(f"A weight must be above 0. See '{column}' for {some(wrong.tolist())}.")
    return None if (weights == 1).all() else weights


def fit_model(recipe: Recipe, training: Training, context: Context) -> Model:
    labels, sample = training.labels, training.proteins[:1].with_traits(held_out=True)
    check_training(recipe, training)
    with context.progress.task(f"Training {recipe.name}", None):
        fitted = recipe.learner().fit(training, context)
        scores = fitted.predict(sample, context)
        if scores.columns:
            if not isinstance(fitted, Outputs):
                output = Output("prediction", labels.classes, labels.multilabel)
                fitted = Outputs((Step(fitted, (output,)),))
            kinds = {name: cells.dtype.kind for name, cells in scores.columns.items()}
            fitted = attrs.evolve(fitted, kinds=kinds)
    return Model(
        replace_parts(fitted, lambda part: part.sealed() if hasattr(part, "sealed") else None),
        labels.classes,
        labels.multilabel,
        scores.probabilities,
        recipe.resolved(),
        {**training.summary(), "seed": context.seed},
        np.unique(training.proteins.hashes()),
        sketch=sketch_of(training.proteins),
    )


def check_training(recipe: Recipe, training: Training) -> None:
    """Refuse labels from which there is nothing to learn, or that a plugin objects to."""
    labels = training.labels
    keys = set(map(label_key, labels.classes))
    plugins = recipe.outputs[0].recipe if recipe.outputs else recipe
    own = replace_parts(plugins, lambda part: () if isinstance(part, Model) else None)
    for plugin in (part for part in parts_of(own) if isinstance(part, Plugin)):
        plugin.check_training(training)
        for name in plugin.named_classes:
            if label_key(name) not in keys:
                advice = suggest(name, labels.classes)
                raise UserError(f"The recipe names a class '{name}'. {advice}")
    if len(present := labels.present) < 2:
        raise UserError(
            f"All {len(labels):,} training proteins are of one class only ({some(present)}). "
            "A predictor needs at least two."
        )
