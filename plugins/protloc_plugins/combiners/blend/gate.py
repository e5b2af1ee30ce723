"""A weighted sum of evidence for each class, with weights that depend on the protein."""

import attrs
import numpy as np

from protloc import Bools, Floats, stored
from protloc_plugins.kernels.probabilities import sigmoid, softmax

_UNITS, _ITERATIONS = 6, 300

# The variances of the Gaussian priors, which keep a gate near its start when proteins are few.
_UNIT_PRIOR, _SHARED_PRIOR, _CLASS_PRIOR = 1.5, 0.05, 0.003


@stored("blend.gate")
@attrs.frozen(eq=False)
class Gate:
    """logit[protein, class] = sum of evidence[protein, class, kind] x a weight.

    The weight is the sum of `weights[unit, class, kind]` x the protein's units, which are 1 and
    tanh(grounds @ `units`).
    """

    units: Floats
    weights: Floats

    def logits(self, grounds: Floats, evidence: Floats) -> Floats:
        weights = np.tensordot(self._active(grounds), self.weights, 1)
        logits: Floats = np.einsum("pck,pck->pc", weights, evidence)
        return logits

    def _active(self, grounds: Floats) -> Floats:
        return np.pad(np.tanh(grounds @ self.units), ((0, 0), (1, 0)), constant_values=1)

    @classmethod
    def fit(
        cls,
        grounds: Floats,
        evidence: Floats,
        start: Floats,
        truth: Bools,
        counts: Floats,
        multilabel: bool,
        random: np.random.Generator,
    ) -> "Gate":
        """The likeliest gate, from a prior that gives each kind of evidence the weight `start`."""
        from scipy.optimize import minimize
        from scipy.special import logsumexp

        _, classes, kinds = evidence.shape
        shapes = (grounds.shape[1], _UNITS), (_UNITS + 1, 1, kinds), (_UNITS + 1, classes, kinds)
        edges = np.cumsum([np.prod(shape) for shape in shapes])
        spreads = np.sqrt([_UNIT_PRIOR, _SHARED_PRIOR, _CLASS_PRIOR])

        def gate(flat: Floats) -> Gate:
            parts = zip(np.split(flat, edges[:-1]), shapes, spreads, strict=True)
            units, shared, own = (part.reshape(shape) * spread for part, shape, spread in parts)
            shared[0] += start
            return cls(units, shared + own)

        def loss(flat: Floats) -> tuple[float, Floats]:
            current = gate(flat)
            active, logits = current._active(grounds), current.logits(grounds, evidence)
            norm = np.logaddexp(0, logits).sum(axis=1) if multilabel else logsumexp(logits, axis=1)
            value = counts @ (norm - (truth * logits).sum(axis=1)) + flat @ flat / 2
            errors = ((sigmoid if multilabel else softmax)(logits) - truth) * counts[:, None]
            at_weights = (errors[:, :, None] * evidence).reshape(len(truth), -1)
            at_active = at_weights @ current.weights.reshape(_UNITS + 1, -1).T * (1 - active**2)
            own = (active.T @ at_weights).reshape(shapes[2])
            slopes = grounds.T @ at_active[:, 1:], own.sum(axis=1), own
            gradient = [slope.ravel() * s for slope, s in zip(slopes, spreads, strict=True)]
            return value, np.concatenate(gradient) + flat

        first = np.pad(random.normal(0, 0.2, edges[0]), (0, edges[2] - edges[0]))
        options = {"maxiter": _ITERATIONS, "maxcor": 30}
        return gate(minimize(loss, first, jac=True, method="L-BFGS-B", options=options).x)
