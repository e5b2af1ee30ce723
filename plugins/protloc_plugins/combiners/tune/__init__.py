"""Choosing settings by cross-validation inside the training proteins."""

from collections.abc import Mapping
from typing import Any, ClassVar

import attrs
import numpy as np

from protloc import (
    Choices,
    Combiner,
    Context,
    Fitted,
    Ints,
    Learner,
    Proteins,
    Scores,
    Training,
    UserError,
    param,
    stored,
)
from protloc.toolbox import counted, some
from protloc_plugins.combiners.tune.scoring import Metric, inner_figures
from protloc_plugins.combiners.tune.stage import Settings, Stage, flattened

WITHIN = "within"
"""The name under which the wrapped learner's own choices go."""


@attrs.frozen
class Tune(Combiner):
    """Tries settings by inner cross-validation, then fits the best on all training proteins.

    `stages` run in order, each starting from the winners of those before. A stage is a table:
    `grid` maps variables or paths such as "classifier.C" to lists of values, and every combination
    is tried. A word that stands for a list, as "aaindex" and "all" do in `indices`, is tried value
    by value. `keep = k` keeps the best k. If the grid's only key takes a list, as `indices` does,
    the k go into it together; otherwise, or with `together = false`, the next stage tries each. A
    stage may have its own `sample` and `metric`. A tie goes to the first in the grid. Inner folds
    keep similar proteins together.
    """

    example: ClassVar[Mapping[str, Any]] = {"stages": [{"grid": {"classifier.C": [0.1, 1.0]}}]}

    stages: tuple[Stage, ...] = param(doc="Tables of `grid`, keep, together, sample and metric.")
    folds: int = param(3, "Inner folds.", at_least=2, at_most=1000)
    sample: int | None = param(
        None, "Search on at most this many random proteins of each class.", at_least=2
    )
    metric: Metric = param(
        "accuracy",
        "Of the pooled inner folds. auc (the mean over classes of the area under the ROC curve) "
        "has fewer ties, and suits a rare class against the rest.",
    )

    def __attrs_post_init__(self) -> None:
        if not self.stages:
            raise UserError("'stages' is empty. Add one: { grid = { \"classifier.C\" = [1, 10] } }")

    @property
    def overrides(self) -> tuple[str, ...]:
        return tuple(key for stage in self.stages for key in flattened(stage.grid))

    def check(self, inner: Learner) -> None:
        earlier: Settings = {}
        for stage in self.stages:
            earlier = stage.check(inner, earlier)

    def fit(self, inner: Learner, training: Training, context: Context) -> Fitted:
        chosen, inner = inner.pinned, inner.part(WITHIN)
        if chosen is None or not chosen.settings:
            chosen = self._search(inner, training, context)
        fitted = inner.override(chosen.settings).fit(training, context)
        return Tuned(chosen.settings, chosen.score, fitted)

    def _search(self, inner: Learner, training: Training, context: Context) -> Choices:
        sizes = zip(training.labels.classes, training.labels.counts.tolist(), strict=True)
        scarce = [f"{name} ({counted(n, 'protein')})" for name, n in sizes if 1 < n < self.folds]
        if scarce:
            context.warn(
                f"Fewer training proteins than the {self.folds} inner folds in {some(scarce)}: "
                "the settings chosen say little about such a class."
            )

        def rank(candidates: list[Settings], stage: Stage) -> list[Choices]:
            sample, metric = stage.sample or self.sample, stage.metric or self.metric
            part = training if sample is None else training[_sample(training, sample, context)]
            learners = [inner.override(settings) for settings in candidates]
            figures = inner_figures(learners, part, self.folds, metric, context)
            order = np.argsort(-np.round(figures, 12), kind="stable")
            return [Choices(candidates[place], figures[place]) for place in order]

        best = [Choices()]
        for stage in self.stages:
            candidates = [new for old in best for new in stage.candidates(inner, old.settings)]
            best = rank(candidates, stage)[: stage.keep]
            if joined := stage.joined(inner, [winner.settings for winner in best]):
                best = rank([joined], stage)
        return best[0]


def _sample(training: Training, size: int, context: Context) -> Ints:
    """At most `size` rows of each class, repeating a similarity group only when it must."""
    shuffled = context.random("tune sample").permutation(len(training))
    groups, kept = training.groups, []
    for members in training.labels.matrix.T:
        rows = shuffled[members[shuffled]]
        repeats = np.ones(len(rows), dtype=bool)
        repeats[np.unique(groups[rows], return_index=True)[1]] = False
        kept.append(rows[np.argsort(repeats, kind="stable")[:size]])
    return np.unique(np.concatenate(kept))


@stored("tune.tuned")
@attrs.frozen(eq=False)
class Tuned(Fitted):
    """A learner fitted with the `settings` that won, and their inner `score`."""

    settings: Mapping[str, Any]
    score: float | None
    inner: Fitted

    def predict(self, proteins: Proteins, context: Context) -> Scores:
        return self.inner.predict(proteins, context)

    def choices(self) -> Choices:
        within = self.inner.choices()
        return Choices(self.settings, self.score, {WITHIN: within} if within else {})
