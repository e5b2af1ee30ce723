"""Linear, polynomial and RBF kernels, computed with BLAS."""

import hashlib
from typing import Literal

import attrs
import numpy as np

from protloc import Context, Floats, stored

ROWS = 1024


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
        """The kernel matrix of the rows, which the caller must not change.

        From the second fit on the same rows it is shared, and so are its distances by fits with
        another gamma. Most rows are fitted once, and their matrices would only fill the cache.
        """
        if len(values) <= 256:
            return self.between(values, values)
        key = "pairs", self.kind == "rbf", values.shape, hashlib.sha1(values.data).digest()
        if context.cache.update((key, "fits"), lambda fits: (fits or 0) + 1) == 1:
            return self.between(values, values)

        def build() -> Floats:
            if 16 * len(values) ** 2 > context.cache.budget:
                return self.between(values, values)
            return self.finish(context.cache.get(key, lambda: self.pairs(values, values)))

        return context.cache.get((key, self), build)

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
