"""Several encoders as one block, with a set share of a kernel's distance."""

from typing import Literal

import attrs
import numpy as np

from protloc import (
    Context,
    Encoder,
    Features,
    Floats,
    Proteins,
    Training,
    UserError,
    fit_encoders,
    param,
    run_encoders,
    stored,
)
from protloc_plugins.encoders.wrapping import WrappingEncoder

WIDEST_PROJECTED = 10_000


@attrs.frozen
class Block(WrappingEncoder):
    """Joins encoders into one block, centred and scaled to a total variance of `weight`.

    Under an RBF kernel a block then counts by its weight, whatever its width and units. In order:
    the square root, standardising, the scaling, and the projection on principal components, all
    learned from the training proteins. The features keep their names, or are NAME.pc1 and so on.
    """

    name: str = param("block", "What `explain` calls these features.")
    weight: float = param(1.0, "The total variance, before any projection.", above=0)
    transform: Literal["none", "sqrt"] = param(
        "none", "sqrt: the signed square root, which evens out the noise of counts and fractions."
    )
    standardise: bool = param(False, "Give each feature the same variance, if their units differ.")
    components: int | None = param(None, "Keep at most this many principal components.", at_least=1)

    @property
    def learns(self) -> bool:
        return True

    def encode(self, proteins: Proteins, context: Context) -> Features:
        raise UserError("'block' learns its scaling from training proteins. Use it in a recipe.")

    def fit(self, training: Training, context: Context) -> tuple[Encoder, Features]:
        encoders, features = fit_encoders(self.encoders, training, context)
        values = _transformed(features, self.transform)
        centre, variance = values.mean(axis=0, dtype=float), values.var(axis=0, dtype=float)
        varies = variance > (1e-6 * centre) ** 2
        spread = variance * varies.sum() if self.standardise else variance[varies].sum()
        factor = np.sqrt(self.weight * varies / np.where(varies, spread, 1))
        centre, factor = centre.astype(np.float32), factor.astype(np.float32)
        axes = None
        if self.components and self.components < len(centre):
            axes = principal_axes((values - centre) * factor, self.components).astype(np.float16)
        fitted = FittedBlock(encoders, self.name, self.transform, centre, factor, axes)
        return fitted, fitted.scale(features)


def principal_axes(centred: Floats, count: int) -> Floats:
    """The `count` directions of most variance, as columns."""
    from scipy.linalg import eigh

    width = centred.shape[1]
    if width > WIDEST_PROJECTED:
        raise UserError(
            f"Cannot project {width:,} features at once: the limit is {WIDEST_PROJECTED:,}. "
            "Ask for fewer, or divide them among several blocks."
        )
    _, axes = eigh(centred.T @ centred, subset_by_index=(max(width - count, 0), width - 1))
    return np.ascontiguousarray(axes[:, ::-1])


@stored("block.fitted")
@attrs.frozen(eq=False)
class FittedBlock(Encoder):
    """Gives (transform(features) - centre) * factor, projected on `axes` if there are any."""

    encoders: tuple[Encoder, ...]
    name: str
    transform: str
    centre: Floats
    factor: Floats
    axes: Floats | None
    _single_axes: Floats | None = attrs.field(init=False, repr=False)

    @_single_axes.default
    def _widen_axes(self) -> Floats | None:
        return None if self.axes is None else self.axes.astype(np.float32)

    def encode(self, proteins: Proteins, context: Context) -> Features:
        return self.scale(run_encoders(self.encoders, proteins, context))

    def scale(self, features: Features) -> Features:
        features.require_width(len(self.centre), f"'{self.name}'")
        values, names = _transformed(features, self.transform), features.names
        values -= self.centre
        values *= self.factor
        if self._single_axes is not None:
            values = values @ self._single_axes
            names = [f"{self.name}.pc{n + 1}" for n in range(values.shape[1])]
        return attrs.evolve(features, values=values, names=names, blocks=((self.name, len(names)),))


def _transformed(features: Features, transform: str) -> Floats:
    values = features.dense().astype(np.float32)
    if transform == "sqrt":
        np.copysign(np.sqrt(np.abs(values)), values, out=values)
    return values
