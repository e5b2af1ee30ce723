"""A recipe, or the part of one that a combiner wraps, ready to be fitted."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

import attrs
import numpy as np

from protloc.contracts.learners import Choices, Fitted
from protloc.contracts.storage import stored
from protloc.data.proteins import Proteins
from protloc.data.scores import Scores
from protloc.data.training import Training
from protloc.learning.pipeline import fit_pipeline
from protloc.running.context import Context

if TYPE_CHECKING:
    from protloc.learning.recipe import Recipe


@attrs.frozen(eq=False)
class Learner:
    """The encoders and classifier of `recipe`, inside its first `depth` combiners."""

    recipe: "Recipe"
    depth: int
    pinned: Choices | None = None
    """Choices to use in place of a search."""

    @property
    def empty(self) -> bool:
        """Whether there is nothing to fit: the inside of an ensemble without a classifier."""
        return self.depth == 0 and self.recipe.classifier is None

    @property
    def fits_classes_apart(self) -> bool:
        """Whether one fit on `multilabel` labels equals a separate fit for each class."""
        classifier = self.recipe.classifier
        learns = any(encoder.learns for encoder in self.recipe.encoders)
        return self.depth == 0 and classifier is not None and classifier.multilabel and not learns

    def override(self, settings: Mapping[str, Any]) -> Self:
        """The learner with other values for variables or paths such as 'classifier.C'."""
        whole = self.depth == len(self.recipe.combiners)
        recipe = self.recipe.override(settings, depth=None if whole else self.depth)
        return attrs.evolve(self, recipe=recipe)

    def pin(self, choices: Choices | None) -> Self:
        """The learner that repeats `choices` when fitted."""
        return attrs.evolve(self, pinned=choices)

    def part(self, name: str) -> Self:
        """The learner for the part of a combiner's work whose choices go under `name`."""
        return self if self.pinned is None else self.pin(self.pinned.parts.get(name))

    def fit(self, training: Training, context: Context) -> Fitted:
        """Fit on `training`. A class without members keeps its column, and never wins."""
        labels = training.labels
        counts = labels.counts
        learnable = np.flatnonzero((counts > 0) & (counts < len(training)))
        if len(learnable) == len(counts):
            return self._fit(training, context)
        inner = None
        if len(learnable):
            inner = self._fit(training.with_labels(labels.select(learnable)), context)
        return WithFixedClasses(inner, learnable, counts == len(training))

    def out_of_fold(
        self, training: Training, folds: int, context: Context, held_out: int | None = None
    ) -> Scores:
        """Each protein's scores from a fit that saw neither it nor its similarity group.

        With `held_out`, only that many of the folds are scored, and the other rows abstain.
        """

        def score(rows: tuple[Any, Any], context: Context) -> tuple[Any, Scores]:
            fitted = self.fit(training[rows[0]], context)
            return rows[1], fitted.predict(training.proteins[rows[1]], context)

        parts = context.map(score, training.folds(folds, context)[:held_out], "Inner folds")
        return Scores.gather(parts, len(training))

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
        values[:, self.columns] = scores.values
        values[~scores.answered] = np.nan
        return attrs.evolve(scores, values=values)

    def choices(self) -> Choices:
        return Choices() if self.inner is None else self.inner.choices()
