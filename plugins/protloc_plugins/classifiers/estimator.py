"""Any scikit-learn classifier, in a recipe that is given from Python."""

from typing import Any, ClassVar

import attrs
import numpy as np

from protloc import (
    Classifier,
    Context,
    Features,
    FittedClassifier,
    Scores,
    Training,
    UserError,
    param,
)


@attrs.frozen
class Estimator(Classifier):
    """A scikit-learn classifier or pipeline, for `evaluate` and `compare` from Python.

    Put the object itself under `classifier`. Each fit uses a clone, whose unset `random_state`
    comes from the seed, and whose classes are the numbers 0, 1 and so on. Scores come from
    `predict_proba`, else `decision_function`, else `predict`. The model cannot be saved.
    """

    weighs_rows: ClassVar[bool] = True

    estimator: Any = param(doc="The object.")

    def __attrs_post_init__(self) -> None:
        from sklearn.base import is_regressor

        given = self.estimator
        if isinstance(given, type):
            raise UserError(f"The classifier is a class. Give an object: {given.__name__}().")
        usable = hasattr(given, "fit") and hasattr(given, "predict")
        if not usable or (hasattr(given, "__sklearn_tags__") and is_regressor(given)):
            raise UserError(
                f"'estimator' must be a scikit-learn classifier, not a {type(given).__name__}. "
                "Only a recipe given from Python can hold one."
            )

    @property
    def gives_probabilities(self) -> bool:
        return hasattr(self.estimator, "predict_proba")

    def fit(self, features: Features, training: Training, context: Context) -> FittedClassifier:
        from sklearn.base import clone
        from sklearn.utils.validation import has_fit_parameter

        estimator, name = clone(self.estimator, safe=False), type(self.estimator).__name__
        for key, value in getattr(estimator, "get_params", dict)().items():
            if value is None and key.rpartition("__")[2] == "random_state":
                estimator.set_params(**{key: int(context.random(key).integers(2**31))})
        weights = {} if training.weights is None else {"sample_weight": training.weights}
        if weights and not has_fit_parameter(estimator, "sample_weight"):
            raise UserError(f"{name} cannot give proteins different weights.")
        try:
            # Some estimators scale their input in place, and these rows are shared.
            estimator.fit(features.dense().copy(), training.labels.codes, **weights)
        except ValueError as error:
            raise UserError(f"{name} could not be fitted: {error}") from error
        return FittedEstimator(estimator, len(training.labels.classes))


@attrs.frozen(eq=False)
class FittedEstimator(FittedClassifier):
    """A fitted clone, and the number of its classes."""

    unstorable: ClassVar[str] = (
        "a scikit-learn object could only be pickled, and opening a pickle runs code. To save the "
        "model, use one of protloc's classifiers, such as svm, logistic or random-forest"
    )

    estimator: Any
    classes: int

    def score(self, features: Features, context: Context) -> Scores:
        estimator, values = self.estimator, features.dense().copy()
        if hasattr(estimator, "predict_proba"):
            return Scores(np.asarray(estimator.predict_proba(values), float), probabilities=True)
        by_pairs = getattr(estimator, "decision_function_shape", "") == "ovo" and self.classes > 2
        if hasattr(estimator, "decision_function") and not by_pairs:
            margins = np.asarray(estimator.decision_function(values), float)
            if margins.ndim == 1:
                return Scores(np.column_stack([-margins, margins]))
            if margins.shape[1] == self.classes:
                return Scores(margins)
        called = np.reshape(estimator.predict(values), (-1, 1))
        return Scores(np.where(called == np.arange(self.classes), 1.0, -1.0))
