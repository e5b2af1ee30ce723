"""An RBF support vector machine that is small on disk and quick to predict."""

from typing import Any, Literal

import attrs
import numpy as np
from numpy.typing import NDArray

from protloc import Context, Features, FittedClassifier, Floats, Scores, Training, param, stored
from protloc_plugins.classifiers.svm.svm import Svm

_ROWS = 256


@attrs.frozen
class CompactSvm(Svm):
    """`svm` with the RBF kernel, whose support vectors take one byte a feature.

    Each feature is rounded to 255 levels before the machines are solved, so they are exact for
    the vectors that are stored. The model is an eighth of the size, and predicts in single
    precision at twice the speed. Use `block` with `components` to narrow the vectors too.
    """

    kernel: Literal["rbf"] = param("rbf", "exp(-gamma |x - y|^2).")

    def fit_scaled(self, values: Floats, training: Training, context: Context) -> Any:
        low, high = values.min(axis=0), values.max(axis=0)
        centre, step = (low + high) / 2, np.where(high > low, (high - low) / 254, 1)
        rounded = np.rint((values - centre) / step) * step + centre
        machines = super().fit_scaled(rounded, training, context)
        levels = np.rint((machines.vectors - centre) / step).astype(np.int8)
        coefficients, intercepts = machines.coefficients.astype(np.float32), machines.intercepts
        if machines.mirrored:
            coefficients = np.hstack([-coefficients, coefficients])
            intercepts = np.hstack([-intercepts, intercepts])
        return CompactMachines(
            machines.kernel.gamma, levels, step, centre, coefficients, intercepts
        )


@stored("compact-svm.machines")
@attrs.frozen(eq=False)
class CompactMachines(FittedClassifier):
    """A machine for each class, on the support vectors `levels * step + centre`."""

    gamma: float
    levels: NDArray[np.int8]
    step: Floats
    centre: Floats
    coefficients: Floats
    intercepts: Floats
    _origin: Floats = attrs.field(init=False, repr=False)
    _vectors: Floats = attrs.field(init=False, repr=False)

    def __attrs_post_init__(self) -> None:
        # Distances are taken about the mean, where single precision loses least. Two more columns
        # hold the squared lengths, so that one matrix product gives the whole exponent.
        mean = self.levels.mean(axis=0, dtype=np.float32)
        vectors = np.ones((len(self.levels), len(mean) + 2), dtype=np.float32)
        body = np.subtract(self.levels, mean, out=vectors[:, :-2])
        body *= (self.step * np.sqrt(2 * self.gamma)).astype(np.float32)
        vectors[:, -1] = np.einsum("ij,ij->i", body, body) / -2
        object.__setattr__(self, "_origin", self.centre + mean * self.step)
        object.__setattr__(self, "_vectors", vectors)

    def score(self, features: Features, context: Context) -> Scores:
        values = features.dense()
        queries = np.ones((len(values), self._vectors.shape[1]), dtype=np.float32)
        queries[:, :-2] = (values - self._origin) * np.sqrt(2 * self.gamma)
        queries[:, -2] = np.einsum("ij,ij->i", queries[:, :-2], queries[:, :-2]) / -2
        margins = np.tile(self.intercepts, (len(values), 1))
        for first in range(0, len(values), _ROWS):
            exponents = queries[first : first + _ROWS] @ self._vectors.T
            # Below -60 lie subnormal numbers, which are slow; above 0, only rounding error.
            np.clip(exponents, -60, 0, out=exponents)
            margins[first : first + _ROWS] += np.exp(exponents, out=exponents) @ self.coefficients
        return Scores(margins)
