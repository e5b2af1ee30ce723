"""A recipe, or the part of one that a combiner wraps, ready to be fitted."""

from typing import Any

import attrs
import numpy as np

from protloc.contracts.learners import Choices, Fitted, Learner
from protloc.contracts.storage import stored
from protloc.data.proteins import Proteins
from protloc.data.scores import Scores
from protloc.data.training import Training
from protloc.learning.pipeline import fit_pipeline
from protloc.running.context import Context


@attrs.frozen(eq=False)
class RecipeLearner(Learner):
    """Fits the combiners from the outside in, and then the pipeline."""

    def fit(self, training: Training, context: Context) -> Fitted:
        if "held_out" not in training.proteins.traits:
            training = attrs.evolve(training, proteins=training.proteins.with_traits(held_out=True))
        labels = training.labels
        counts = labels.counts
        learnable = np.flatnonzero((counts > 0) & (counts < len(training)))
        if len(learnable) == len(counts) or labels.residues is not None:
            return self._fit(training, context)
        inner = None
        if len(learnable):
            inner = self._fit(training.with_labels(labels.select(learnable)), context)
        return WithFixedClasses(inner, learnable, counts == len(training))

    def _fit(self, training: Training, context: Context) -> Fitted:
        recipe = self.recipe
        trims = recipe.trim_initial_met and self.depth == len(recipe.combiners)
        if trims:
            training = attrs.evolve(training, proteins=recipe.trim(training.proteins))
        if self.depth:
            inner = attrs.evolve(self, depth=self.depth - 1)
            fitted = recipe.combiners[self.depth - 1].fit(inner, training, context)
        else:
            assert recipe.classifier is not None
            fitted = fit_pipeline(recipe.encoders, recipe.classifier, training, context)
        return WithoutInitialMet(fitted, recipe.trim_initial_met == "all") if trims else fitted


@stored("core.without-initial-met")
@attrs.frozen(eq=False)
class WithoutInitialMet(Fitted):
    """A learner that never sees a first methionine."""

    inner: Fitted
    run: bool

    def predict(self, proteins: Proteins, context: Context) -> Scores:
        return self.inner.predict(proteins.without_initial_met(self.run), context)

    def choices(self) -> Choices:
        return self.inner.choices()


@stored("core.with-fixed-classes")
@attrs.frozen(eq=False)
class WithFixedClasses(Fitted):
    """A learner for the classes in `columns`. The others held all training proteins, or none."""

    inner: Fitted | None
    columns: Any
    always: Any

    def predict(self, proteins: Proteins, context: Context) -> Scores:
        values = np.tile(self.always.astype(np.float64), (len(proteins), 1))
        if self.inner is None:
            return Scores(values, probabilities=True)
        scores = self.inner.predict(proteins, context)
        if not scores.probabilities:
            values = (2 * values - 1) * (1 + np.abs(scores.values).max(axis=1, keepdims=True))
        return scores.widened(values, self.columns)

    def choices(self) -> Choices:
        return Choices() if self.inner is None else self.inner.choices()
