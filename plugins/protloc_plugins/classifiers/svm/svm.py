"""Support vector machines."""

from collections.abc import Hashable, Sequence
from typing import ClassVar, Literal, Self

import attrs
import numpy as np

from protloc import (
    Bools,
    Context,
    Features,
    FittedClassifier,
    Floats,
    Ints,
    Scores,
    Training,
    param,
    stored,
)
from protloc_plugins.classifiers.class_weights import (
    CLASS_WEIGHT_DOC,
    ClassWeight,
    WeighsClasses,
    weights_by_machine,
)
from protloc_plugins.classifiers.scaling import ScalingClassifier
from protloc_plugins.classifiers.svm.folds import score_folds
from protloc_plugins.classifiers.svm.kernel_functions import ROWS, Kernel
from protloc_plugins.classifiers.svm.landmarks import solve_on_landmarks
from protloc_plugins.classifiers.svm.solver import solve_machines

_SHARED_GB = 0.25
"""The largest matrix of all proteins that a grid shares. Each running fold holds two more."""


@attrs.frozen
class Svm(WeighsClasses, ScalingClassifier):
    """A support vector machine, solved by libsvm's method on one kernel matrix.

    Two classes get one machine, whose positive class is the later in the alphabet. More classes
    get one machine each, against the rest, and the machines share the matrix. Scores are signed
    margins. When the matrix would pass `matrix_gb`, the machines are built on `landmarks` random
    training proteins with the squared hinge loss instead.
    """

    multilabel: ClassVar[bool] = True
    classes_apart: ClassVar[bool] = True

    kernel: Literal["linear", "polynomial", "rbf"] = param(
        "rbf", "x.y, (gamma x.y + coef0)^degree, or exp(-gamma |x - y|^2)."
    )
    C: float = param(1.0, "The cost of a training error.", above=0)
    gamma: float | Literal["scale"] = param(
        "scale", "scale: 1 / (features x variance of all values), as in scikit-learn.", above=0
    )
    gamma_scale: float = param(1.0, "A factor on gamma, for grids around its default.", above=0)
    degree: int = param(3, "Of the polynomial.", at_least=1, at_most=10)
    coef0: float = param(1.0, "Of the polynomial; 1 as in SVMlight.")
    cost_factor: float = param(
        1.0, "SVMlight's j: errors on positives weigh this many times as much.", above=0
    )
    class_weight: ClassWeight = param("none", CLASS_WEIGHT_DOC, at_least=0)
    matrix_gb: float = param(2.0, "The largest kernel matrix; 2 holds 16,384 proteins.", above=0)
    landmarks: int = param(3072, "Proteins that stand for all, past `matrix_gb`.", at_least=2)

    def fit_scaled(self, values: Floats, training: Training, context: Context) -> "Machines":
        sides, costs = self.sides_and_costs(training)
        kernel = self.kernel_for(values.shape[1] * values.var())
        if 8 * len(values) ** 2 <= self.matrix_gb * 2**30:
            matrix = kernel.within(values, context)
            coefficients, intercepts = solve_machines(matrix, sides, costs, context)
            used = coefficients.any(axis=1)
            vectors, coefficients = values[used], coefficients[used]
        else:
            vectors = values[context.random("landmarks").permutation(len(values))[: self.landmarks]]
            solved = solve_on_landmarks(values, vectors, kernel, sides, costs, context)
            coefficients, intercepts = solved
        if self.kernel == "polynomial" and self.degree == 1:
            intercepts = intercepts + self.coef0 * coefficients.sum(axis=0)
            kernel, coefficients = Kernel("linear"), coefficients * kernel.gamma
        if kernel.kind == "linear":
            vectors, coefficients = coefficients.T @ vectors, np.eye(len(intercepts))
        mirrored = len(intercepts) < len(training.labels.classes)
        return Machines(kernel, vectors, coefficients, intercepts, mirrored)

    def score_grid(
        self,
        points: Sequence[Self],
        features: Features,
        training: Training,
        folds: Sequence[tuple[Ints, Ints]],
        context: Context,
    ) -> list[Scores] | None:
        room = min(_SHARED_GB, *(point.matrix_gb for point in points))
        # A subclass may fit otherwise.
        if type(self) is not Svm or 8 * len(training) ** 2 > room * 2**30:
            return None
        return score_folds(points, features, training, folds, context)

    @property
    def family(self) -> Hashable:
        """What SVMs with the same distances have in common."""
        return self.scale, self.weights, self.kernel

    def sides_and_costs(self, training: Training) -> tuple[Bools, Floats]:
        """Whether each protein is a positive, and the cost of its error: (proteins, machines)."""
        labels = training.labels
        first = int(len(labels.classes) == 2 and not labels.multilabel)
        sides = labels.matrix[:, first:]
        costs = self.C * weights_by_machine(self.class_weight, training)[:, first:]
        costs[sides] *= self.cost_factor
        return sides, costs

    def kernel_for(self, spread: float) -> Kernel:
        """The kernel, where `spread` is the number of features times the variance of all values."""
        gamma = 1 / (spread or 1) if self.gamma == "scale" else self.gamma
        return Kernel(self.kernel, float(gamma * self.gamma_scale), self.degree, self.coef0)


@stored("svm.machines")
@attrs.frozen(eq=False)
class Machines(FittedClassifier):
    """Binary machines that share one kernel product with their support `vectors`."""

    kernel: Kernel
    vectors: Floats
    coefficients: Floats
    intercepts: Floats
    mirrored: bool
    """Whether one machine scores two classes."""

    def score(self, features: Features, context: Context) -> Scores:
        values = features.dense()
        margins = np.tile(self.intercepts, (len(values), 1))
        for first in range(0, len(values), ROWS):
            products = self.kernel.between(values[first : first + ROWS], self.vectors)
            margins[first : first + ROWS] += products @ self.coefficients
        return Scores(np.hstack([-margins, margins]) if self.mirrored else margins)
