"""Feature scaling, learned from the training rows, for any classifier that wants it."""

from abc import abstractmethod
from typing import Any, Literal

import attrs
import numpy as np

from protloc import (
    Classifier,
    Context,
    Features,
    FittedClassifier,
    Floats,
    Scores,
    Training,
    UserError,
    param,
    stored,
)

Scale = Literal["none", "standard", "range", "blocks"]
SCALE_DOC = (
    "standard: each feature to mean 0 and variance 1. range: each to 0..1. "
    "blocks: each encoder's columns together to a total variance of 1."
)
_CELLS = 2**19


@attrs.frozen
class Scaling(Classifier):
    """A classifier with the parameters `scale` and `weights`."""

    scale: Scale = param("none", SCALE_DOC)
    weights: tuple[float, ...] = param(
        (), "One for each encoder: a factor on the variance of its scaled columns.", at_least=0
    )

    @property
    def rescales(self) -> bool:
        return self.scale != "none" or bool(self.weights)

    def scaling(self, features: Features) -> tuple[Floats, Floats]:
        """The centre and factor of each column, from the training rows."""
        values = features.values
        widths = [width for _, width in features.blocks] or [values.shape[1]]
        centre, spread = _centre_and_spread(values, self.scale, widths)
        # A constant column's spread is rounding error, which must not be blown up.
        factor = 1 / np.where(spread > 1e-12 * np.abs(centre), spread, 1)
        if self.weights:
            if len(self.weights) != len(widths):
                raise UserError(
                    f"'weights' has {len(self.weights)} values for {len(widths)} blocks of "
                    f"features ({', '.join(name for name, _ in features.blocks)})."
                )
            factor *= np.repeat(np.sqrt(self.weights), widths)
        return centre, factor


@attrs.frozen
class ScalingClassifier(Scaling):
    """A classifier of a dense, scaled copy of the features. Subclasses write `fit_scaled`."""

    @abstractmethod
    def fit_scaled(self, values: Floats, training: Training, context: Context) -> FittedClassifier:
        """Learn from the scaled matrix, which must not be changed."""

    def fit(self, features: Features, training: Training, context: Context) -> FittedClassifier:
        values = np.ascontiguousarray(features.dense(), dtype=np.float64)
        if not self.rescales:
            return self.fit_scaled(values, training, context)
        centre, factor = self.scaling(attrs.evolve(features, values=values))
        scaled = values - centre
        scaled *= factor
        return Scaled(centre, factor, self.fit_scaled(scaled, training, context))


def runs_of_rows(values: Any) -> list[slice]:
    """Runs of a dense or sparse matrix that are small enough to copy in double precision."""
    step = max(1, _CELLS * values.shape[0] // max(values.size, 1))
    return [slice(first, first + step) for first in range(0, values.shape[0], step)]


def _centre_and_spread(values: Any, scale: Scale, widths: list[int]) -> tuple[Floats, Floats]:
    count, width = values.shape
    if scale == "none":
        return np.zeros(width), np.ones(width)
    sparse = not isinstance(values, np.ndarray)
    if scale == "range":
        ends = values.min(axis=0), values.max(axis=0)
        low, high = ((end.toarray().ravel() if sparse else end).astype(float) for end in ends)
        return low, high - low
    runs = runs_of_rows(values)
    mean: Any = sum(values[run].astype(float, copy=False).sum(axis=0) for run in runs) / count
    variance: Any = sum(_squares_about(mean, values[run]) for run in runs) / count
    if scale == "blocks":
        totals = [block.sum() for block in np.split(variance, np.cumsum(widths)[:-1])]
        variance = np.repeat(totals, widths)
    return mean, np.sqrt(variance)


def _squares_about(mean: Floats, values: Any) -> Any:
    if isinstance(values, np.ndarray):
        return np.square(values - mean).sum(axis=0)
    columns, width = values.indices, len(mean)
    zeros = values.shape[0] - np.bincount(columns, minlength=width)
    return np.bincount(columns, np.square(values.data - mean[columns]), width) + zeros * mean**2


@stored("svm.scaled")
@attrs.frozen(eq=False)
class Scaled(FittedClassifier):
    """A classifier that sees (features - centre) * factor."""

    centre: Floats
    factor: Floats
    inner: FittedClassifier

    def score(self, features: Features, context: Context) -> Scores:
        values = features.dense() - self.centre
        values *= self.factor
        return self.inner.score(attrs.evolve(features, values=values), context)
