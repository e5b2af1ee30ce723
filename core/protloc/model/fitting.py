"""Fitting a recipe into a model."""

import numpy as np

from protloc.contracts.storage import parts_of
from protloc.data.errors import UserError, some, suggest
from protloc.data.labels import Labels, label_key
from protloc.data.training import Training
from protloc.learning.recipe import Recipe
from protloc.model.model import Model
from protloc.running.context import Context


def fit_model(recipe: Recipe, training: Training, context: Context) -> Model:
    labels = training.labels
    check_classes(recipe, labels)
    with context.progress.task(f"Training {recipe.name}", None):
        fitted = recipe.learner().fit(training, context)
        probabilities = fitted.predict(training.proteins[:1], context).probabilities
    return Model(
        fitted,
        labels.classes,
        labels.multilabel,
        probabilities,
        recipe.resolved(),
        {**training.summary(), "seed": context.seed},
        np.unique(training.proteins.hashes()),
    )


def check_classes(recipe: Recipe, labels: Labels) -> None:
    """Refuse labels from which there is nothing to learn, or that lack a class the recipe names."""
    keys = set(map(label_key, labels.classes))
    for name in (n for part in parts_of(recipe) for n in getattr(part, "named_classes", ())):
        if label_key(name) not in keys:
            raise UserError(f"The recipe names a class '{name}'. {suggest(name, labels.classes)}")
    present = [name for name, count in zip(labels.classes, labels.counts, strict=True) if count]
    if len(present) < 2:
        raise UserError(
            f"All {len(labels):,} training proteins are of one class only ({some(present)}). "
            "A predictor needs at least two."
        )
