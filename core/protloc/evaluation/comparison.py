"""Several recipes on the same folds, and whether their differences are more than chance."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import combinations
from os import PathLike
from typing import Any

import attrs
import numpy as np

from protloc.data.arrays import Floats
from protloc.data.errors import UserError, suggest
from protloc.data.predictions import Predictions
from protloc.data.scores import Scores
from protloc.evaluation.bootstrap import Figure, interval, resample
from protloc.evaluation.cross_validation import cross_validate
from protloc.evaluation.plan import Plan, Protocol
from protloc.evaluation.result import Evaluation
from protloc.learning.recipe import Recipe
from protloc.running.context import open_context

BASELINE = "majority class"
METRICS = ("accuracy", "balanced_accuracy", "mcc")
MULTILABEL_METRICS = ("micro_f1", "macro_f1")


@attrs.frozen
class Difference:
    """How far one recipe is ahead of another, with the 95% paired interval."""

    value: float
    low: float
    high: float

    @property
    def verdict(self) -> str:
        if self.low > 0 or self.high < 0:
            return "better" if self.low > 0 else "worse"
        return "no difference" if self.low == self.high == self.value else "no clear difference"


@attrs.frozen(eq=False, repr=False, slots=False)
class Comparison:
    """`evaluations` by name, best first by `metric`, the majority-class baseline among them."""

    evaluations: Mapping[str, Evaluation]
    metric: str

    def __repr__(self) -> str:
        ranks = ", ".join(f"{n} {one[self.metric]:.4f}" for n, one in self.evaluations.items())
        return f"<Comparison by {self.metric}: {ranks}>"

    def __getitem__(self, name: str) -> Evaluation:
        return self.evaluations[name]

    @property
    def best(self) -> str:
        return next(iter(self.evaluations))

    @property
    def metrics(self) -> tuple[str, ...]:
        return _metrics(self[self.best].tested.labels.multilabel)

    @cached_property
    def _resampled(self) -> dict[str, dict[Figure, Floats]]:
        return {name: resample(one) for name, one in self.evaluations.items()}

    def interval(self, name: str, metric: str | None = None) -> tuple[float, float]:
        """The 95% interval of one recipe's figure."""
        return interval(self._resampled[name][metric or self.metric])

    def difference(self, first: str, second: str, metric: str | None = None) -> Difference:
        """`first` minus `second`, both measured on the same resamples."""
        metric = metric or self.metric
        paired = self._resampled[first][metric] - self._resampled[second][metric]
        return Difference(self[first][metric] - self[second][metric], *interval(paired))

    def columns(self) -> dict[str, Any]:
        """The table that `protloc compare` writes. Each difference is from the best."""
        names = list(self.evaluations)
        lows, highs = np.transpose([self.interval(name) for name in names])
        behind = [self.difference(name, self.best) for name in names]
        figures = {metric: np.array([self[n][metric] for n in names]) for metric in self.metrics}
        return {
            "recipe": names,
            self.metric: figures.pop(self.metric),
            "low": lows,
            "high": highs,
            **figures,
            "difference": np.array([one.value for one in behind]),
            "difference_low": np.array([one.low for one in behind]),
            "difference_high": np.array([one.high for one in behind]),
            "verdict": ["best", *(one.verdict for one in behind[1:])],
        }

    @property
    def figures(self) -> dict[str, Any]:
        """What `protloc compare --json` prints: each evaluation, and every pair's difference."""
        pairs = {pair: self.difference(*pair) for pair in combinations(self.evaluations, 2)}
        return {
            "protocol": self[self.best].protocol,
            "metric": self.metric,
            "recipes": {
                name: {
                    **one.figures,
                    "intervals": {m: self.interval(name, m) for m in self.metrics},
                }
                for name, one in self.evaluations.items()
            },
            "differences": [
                {"first": first, "second": second, **attrs.asdict(one), "verdict": one.verdict}
                for (first, second), one in pairs.items()
            ],
        }


def compare(
    recipes: Iterable[Any],
    proteins: Any,
    labels: Any = None,
    *,
    metric: str = "accuracy",
    settings: Mapping[str, Any] | None = None,
    **keywords: Any,
) -> Comparison:
    """Run `recipes` on the same folds, with shared encodings, and rank them by `metric`.

    `settings` apply to every recipe. The other keywords are those of `evaluate`.
    """
    protocol = Protocol.take(keywords)
    sources = [recipes] if isinstance(recipes, str | PathLike | Mapping) else recipes
    loaded = [Recipe.load(source, settings) for source in sources]
    if not loaded:
        raise UserError("Name at least one recipe to compare.")
    for recipe in loaded:
        recipe.learner()
    _check_metric(metric, multilabel=True)
    with open_context(**keywords) as context:
        plan = protocol.plan(proteins, labels, context)
        _check_metric(metric, plan.tested.labels.multilabel)
        results = [cross_validate(recipe, plan, context) for recipe in loaded]
    baseline = _majority(plan, results[0])
    named = [*zip(_distinct_names(loaded), results, strict=True), (BASELINE, baseline)]
    return Comparison(dict(sorted(named, key=lambda item: -item[1][metric])), metric)


def _metrics(multilabel: bool) -> tuple[str, ...]:
    return METRICS + MULTILABEL_METRICS if multilabel else METRICS


def _check_metric(metric: str, multilabel: bool) -> None:
    if metric not in (known := _metrics(multilabel)):
        raise UserError(f"These labels have no metric '{metric}'. {suggest(metric, known)}")


def _distinct_names(recipes: Iterable[Recipe]) -> list[str]:
    taken, names = {BASELINE}, []
    repeats: Counter[str] = Counter()
    for recipe in recipes:
        name = recipe.name
        while name in taken:
            repeats[recipe.name] += 1
            name = f"{recipe.name} #{repeats[recipe.name] + 1}"
        taken.add(name)
        names.append(name)
    return names


def _majority(plan: Plan, other: Evaluation) -> Evaluation:
    """Always calls the largest class of each fold's training proteins."""
    labels = plan.tested.labels
    values = np.zeros(labels.matrix.shape)
    for fold in np.unique(plan.folds):
        values[plan.folds == fold, plan.training_for(fold).labels.counts.argmax()] = 1
    predictions = Predictions.from_scores(
        other.predictions.ids, labels.classes, Scores(values), multilabel=False
    )
    provenance = {**other.provenance, "recipe": {}}
    return attrs.evolve(
        other, name=BASELINE, predictions=predictions, strata={}, provenance=provenance
    )
