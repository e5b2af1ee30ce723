"""Logistic regression."""

from typing import Any, ClassVar

import attrs
import numpy as np

from protloc import (
    Bools,
    Context,
    Features,
    FittedClassifier,
    Floats,
    Scores,
    Training,
    param,
    stored,
)
from protloc_plugins.classifiers.class_weights import (
    CLASS_WEIGHT_DOC,
    ClassWeight,
    WeighsClasses,
    protein_weights,
    weights_by_machine,
)
from protloc_plugins.classifiers.scaling import SCALE_DOC, Scale, Scaling, runs_of_rows
from protloc_plugins.kernels.probabilities import sigmoid, softmax

_STOPPING = {"maxiter": 2000, "maxls": 50, "gtol": 1e-4, "ftol": 64 * np.finfo(float).eps}


@attrs.frozen
class Logistic(WeighsClasses, Scaling):
    """Multinomial logistic regression with an L2 penalty. It gives probabilities.

    With several labels a protein, each class gets a regression of its own.
    """

    multilabel: ClassVar[bool] = True
    classes_apart: ClassVar[bool] = True

    scale: Scale = param("standard", SCALE_DOC)
    C: float = param(1.0, "The inverse of the penalty's strength.", above=0)
    class_weight: ClassWeight = param("none", CLASS_WEIGHT_DOC, at_least=0)

    @property
    def gives_probabilities(self) -> bool:
        return True

    def fit(self, features: Features, training: Training, context: Context) -> "Linear":
        labels, scaling = training.labels, self.scaling(features)

        def solve(task: tuple[Bools, Floats], context: Context) -> Floats:
            return _regress(features.values, *scaling, task[0], self.C * task[1], context)

        if labels.multilabel:
            costs = weights_by_machine(self.class_weight, training).T
            tasks = [*zip(labels.matrix.T[..., None], costs, strict=True)]
            solution = np.hstack(context.map(solve, tasks))
        else:
            costs, binary = protein_weights(self.class_weight, training), len(labels.classes) == 2
            solution = solve((labels.matrix[:, int(binary) :], costs), context)
            if binary:
                solution = np.hstack([np.zeros_like(solution), solution])
        return Linear(solution[:-1], solution[-1], labels.multilabel)


def _regress(
    values: Any, centre: Floats, factor: Floats, truth: Bools, costs: Floats, context: Context
) -> Floats:
    """Weights of the raw features, then intercepts. One column of `truth` is a yes or no.

    The objective and its L-BFGS are scikit-learn's. Here the scaling is applied to the weights, so
    that the matrix, which may be sparse or hold millions of residues, is never copied.
    """
    from scipy.optimize import minimize

    total, runs = costs.sum() or 1, runs_of_rows(values)

    def unscaled(flat: Floats) -> Floats:
        solution = flat.reshape(-1, truth.shape[1])
        weights = solution[:-1] * factor[:, None]
        return np.vstack([weights, solution[-1] - centre @ weights])

    def objective(flat: Floats) -> tuple[float, Floats]:
        context.check_stopped()
        raw = unscaled(flat)

        def measure(run: slice, context: Context) -> tuple[float, Floats]:
            rows = values[run].astype(float, copy=False)
            # With classes as rows, numpy's loops are long.
            margins, sides = np.ascontiguousarray((rows @ raw[:-1] + raw[-1]).T), truth[run].T
            top = margins.max(axis=0, initial=0 if len(margins) == 1 else -np.inf)
            powers = np.exp(margins - top)
            sums = powers.sum(axis=0) + (np.exp(-top) if len(margins) == 1 else 0)
            losses = np.log(sums) + top - (margins * sides).sum(axis=0)
            errors = (powers / sums - sides) * costs[run]
            return costs[run] @ losses, np.vstack([rows.T @ errors.T, errors.sum(axis=1)])

        # A cluster would be sent the whole matrix at each step.
        losses, slopes = zip(*context.local.map(measure, runs), strict=True)
        loss, slope = sum(losses), np.sum(slopes, axis=0)
        weights = flat.reshape(slope.shape)[:-1]
        slope[:-1] = (slope[:-1] - np.outer(centre, slope[-1])) * factor[:, None] + weights
        return (loss + np.square(weights).sum() / 2) / total, slope.ravel() / total

    start = np.zeros((len(centre) + 1) * truth.shape[1])
    found = minimize(objective, start, jac=True, method="L-BFGS-B", options=_STOPPING)
    if found.nit >= _STOPPING["maxiter"]:
        context.warn(
            "The regression stopped before it converged. Set classifier.scale, or lower C."
        )
    return unscaled(found.x)


@stored("logistic.linear")
@attrs.frozen(eq=False)
class Linear(FittedClassifier):
    """Probabilities from features @ weights + intercepts."""

    weights: Floats
    intercepts: Floats
    multilabel: bool

    def score(self, features: Features, context: Context) -> Scores:
        values, margins = features.values, np.tile(self.intercepts, (len(features), 1))
        for run in runs_of_rows(values):
            margins[run] += values[run] @ self.weights
        return Scores((sigmoid if self.multilabel else softmax)(margins), probabilities=True)
