"""Linear, polynomial and RBF kernels, computed with BLAS."""

from itertools import combinations_with_replacement
from typing import Literal

import attrs
import numpy as np

from protloc import Context, Floats, stored
from protloc.toolbox import fingerprint

ROWS = 1024
_TILE = 512


def single(values: Floats) -> Floats:
    """The values in float32. The solver refuses those that overflow."""
    with np.errstate(over="ignore"):
        return values.astype(np.float32)


@stored("svm.kernel")
@attrs.frozen
class Kernel:
    """x.y, (gamma x.y + coef0)^degree, or exp(-gamma |x - y|^2)."""

    kind: Literal["linear", "polynomial", "rbf"]
    gamma: float = 1.0
    degree: int = 1
    coef0: float = 0.0

    def between(self, left: Floats, right: Floats) -> Floats:
        """The kernel of each row of `left` with each row of `right`."""
        pairs = self.pairs(left, right)
        return self.finish(pairs, out=pairs)

    def within(self, values: Floats, context: Context) -> Floats:
        """The kernel matrix of the rows in float32, as libsvm holds it. It must not be changed.

        From the second fit on the same rows it is shared, and so are its distances by fits with
        another gamma. Most rows are fitted once, and their matrices would only fill the cache.
        """
        if len(values) <= 256:
            return single(self.between(values, values))
        key = "pairs", self.kind == "rbf", fingerprint(values)
        if context.cache.update((key, "fits"), lambda fits: (fits or 0) + 1) == 1:
            return self._in_tiles(values, context)

        def build() -> Floats:
            if 16 * len(values) ** 2 > context.cache.budget:
                return self._in_tiles(values, context)
            return single(self.finish(context.cache.get(key, lambda: self.pairs(values, values))))

        return context.cache.get((key, self), build)

    def _in_tiles(self, values: Floats, context: Context) -> Floats:
        """Computes one triangle, in pieces that share the cores and can be stopped."""
        matrix = np.empty((len(values), len(values)), dtype=np.float32)

        def fill(corner: tuple[int, int], context: Context) -> None:
            rows, columns = (slice(first, first + _TILE) for first in corner)
            matrix[rows, columns] = tile = single(self.between(values[rows], values[columns]))
            matrix[columns, rows] = tile.T

        corners = combinations_with_replacement(range(0, len(values), _TILE), 2)
        context.local.map(fill, [*corners])
        return matrix

    def pairs(self, left: Floats, right: Floats) -> Floats:
        """Dot products or, for RBF, squared distances times -1/2."""
        pairs = left @ right.T
        if self.kind == "rbf":
            pairs -= np.einsum("ij,ij->i", left, left)[:, None] / 2
            pairs -= np.einsum("ij,ij->i", right, right) / 2
            np.minimum(pairs, 0, out=pairs)  # a large gamma would blow rounding error up
        return pairs

    def finish(self, pairs: Floats, out: Floats | None = None) -> Floats:
        """The kernel from the result of `pairs`, written to `out` or to a new array."""
        factor = {"linear": 1, "polynomial": self.gamma, "rbf": 2 * self.gamma}[self.kind]
        out = np.multiply(pairs, factor, out=out)
        if self.kind == "rbf":
            np.exp(out, out=out)
        elif self.kind == "polynomial":
            out += self.coef0
            out **= self.degree
        return out
