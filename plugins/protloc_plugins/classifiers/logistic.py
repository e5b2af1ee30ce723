"""Logistic regression."""

from typing import Any, ClassVar

import attrs
import numpy as np

from protloc import Context, Features, FittedClassifier, Floats, Scores, Training, param, stored
from protloc_plugins.classifiers.class_weights import (
    CLASS_WEIGHT_DOC,
    ClassWeight,
    WeighsClasses,
    protein_weights,
    weights_by_machine,
)
from protloc_plugins.classifiers.scaling import SCALE_DOC, Scale, ScalingClassifier
from protloc_plugins.kernels.probabilities import sigmoid, softmax


@attrs.frozen
class Logistic(WeighsClasses, ScalingClassifier):
    """Multinomial logistic regression with an L2 penalty. It gives probabilities.

    With several labels a protein, each class gets a regression of its own.
    """

    multilabel: ClassVar[bool] = True

    scale: Scale = param("standard", SCALE_DOC)
    C: float = param(1.0, "The inverse of the penalty's strength.", above=0)
    class_weight: ClassWeight = param("none", CLASS_WEIGHT_DOC, at_least=0)

    def fit_scaled(self, values: Floats, training: Training, context: Context) -> "Linear":
        from sklearn.linear_model import LogisticRegression

        def solve(task: tuple[Any, Floats], context: Context) -> Floats:
            # C is a factor on the loss, and scikit-learn 1.10 renames its own parameter for it.
            solver = LogisticRegression(max_iter=2000).fit(values, task[0], self.C * task[1])
            return np.vstack([solver.coef_.T, solver.intercept_])

        labels = training.labels
        if labels.multilabel:
            weights = weights_by_machine(self.class_weight, labels)
            solution = np.hstack(
                context.map(solve, [*zip(labels.matrix.T, weights.T, strict=True)])
            )
        else:
            solution = solve((labels.codes, protein_weights(self.class_weight, labels)), context)
            if len(labels.classes) == 2:
                solution = np.hstack([np.zeros_like(solution), solution])
        return Linear(solution[:-1], solution[-1], labels.multilabel)


@stored("logistic.linear")
@attrs.frozen(eq=False)
class Linear(FittedClassifier):
    """Probabilities from features @ weights + intercepts."""

    weights: Floats
    intercepts: Floats
    multilabel: bool

    def score(self, features: Features, context: Context) -> Scores:
        margins = features.values @ self.weights + self.intercepts
        return Scores((sigmoid if self.multilabel else softmax)(margins), probabilities=True)
