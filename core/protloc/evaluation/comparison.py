"""Several predictors on the same proteins, and whether their differences are more than chance."""

from collections.abc import Mapping
from functools import cached_property
from itertools import combinations
from typing import Any

import attrs
import numpy as np

from protloc.data.arrays import Bools, Floats
from protloc.data.labels import Labels
from protloc.evaluation.bootstrap import Figure, interval, resample
from protloc.evaluation.exposure import Exposure
from protloc.evaluation.result import Evaluation

BASELINE = "majority class"
METRICS = ("accuracy", "balanced_accuracy", "mcc")
MULTILABEL_METRICS = ("micro_f1", "macro_f1")
RESIDUE_METRICS = ("segment_f1", "site_f1")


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

    @property
    def protocol(self) -> str:
        """How the proteins were divided. Each row's own protocol says what it has met of them."""
        return self.evaluations.get(BASELINE, self[self.best]).protocol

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
        return metrics_for(self[self.best].tested.labels)

    @cached_property
    def unrelated(self) -> Bools | None:
        """The proteins of which no row has met a close relative, where they were looked for."""
        exposure = Exposure.join(*(one.exposure for one in self.evaluations.values()))
        return None if exposure is None or exposure.doubts else ~exposure.related

    def without_relative(self, name: str) -> float:
        """One row's figure on the `unrelated` proteins, or NaN without any."""
        figures = {} if self.unrelated is None else self[name].measure(self.unrelated)
        return float(figures.get(self.metric, np.nan))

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
            "kind": [self[name].kind for name in names],
            "optimistic": ["yes" if self[name].optimistic else "no" for name in names],
            "without_relative": np.array([*map(self.without_relative, names)]),
        }

    @property
    def figures(self) -> dict[str, Any]:
        """What `protloc compare --json` prints: each evaluation, and every pair's difference."""
        pairs = {pair: self.difference(*pair) for pair in combinations(self.evaluations, 2)}
        return {
            "protocol": self.protocol,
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


def metrics_for(labels: Labels) -> tuple[str, ...]:
    """The figures by which predictors of such labels can be ranked."""
    if labels.residues is not None:
        return METRICS + RESIDUE_METRICS
    return METRICS + MULTILABEL_METRICS if labels.multilabel else METRICS
