"""Encoders and recipes as scikit-learn estimators, for Pipeline and GridSearchCV.

Their input is a list, array or one-column table of sequences, or `Proteins`.
"""

from collections.abc import Mapping
from typing import Any, Self

import attrs
import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from protloc.data.errors import UserError, some
from protloc.data.labels import SEPARATOR, Labels
from protloc.data.predictions import UNKNOWN_LABEL, Predictions
from protloc.data.proteins import Proteins
from protloc.data.training import Training
from protloc.io.labelled import read_labelled
from protloc.io.sequences import read
from protloc.io.tables import as_cell
from protloc.learning.encoding import fit_encoders, run_encoders
from protloc.learning.extraction import encoding_recipe
from protloc.learning.grouping import DEFAULT_IDENTITY, check_identity, similarity_groups
from protloc.learning.recipe import Recipe
from protloc.model.fitting import fit_model, training_of
from protloc.running.context import open_context


def _read(X: Any) -> Proteins:
    one_column = len(getattr(X, "shape", ())) == 2 and X.shape[1] == 1
    proteins = read(np.asarray(X)[:, 0].tolist() if one_column else X)
    if not (usable := proteins.has_known_residue()).all():
        ids, cause = some(proteins.ids[~usable].tolist()), proteins[~usable].notes()[0]
        raise UserError(f"No known residue in {ids} ({cause}). scikit-learn cannot skip a row.")
    return proteins


def _as_target(y: Any) -> Any:
    """y as an array: a 0/1 matrix, or one value a protein, in which ';' joins several labels."""
    if y is None:
        raise UserError("Learning from labels requires y to be passed, but the target y is None.")
    if isinstance(y, list | tuple) or getattr(y, "dtype", None) == np.dtype(object):  # noqa: SIM102
        if all(isinstance(one, list | tuple | set) and set(map(type, one)) <= {str} for one in y):
            y = [*map(as_cell, y)]
    y = y.toarray() if issparse(y) else np.asarray(y)
    if type_of_target(y, "y") == "multilabel-indicator":
        return y
    y = column_or_1d(y, warn=True)
    check_classification_targets(y)
    return y


def _labels(y: Any) -> tuple[Any, Labels]:
    """scikit-learn's `classes_`, and the labels."""
    if y.ndim == 2:
        classes = np.arange(y.shape[1])
        return classes, Labels(tuple(map(str, classes)), y > 0, multilabel=True)
    if any(SEPARATOR in str(name) for name in y):
        labels = Labels.from_names(y)
        return np.array(labels.classes), labels
    classes, codes = np.unique(y, return_inverse=True)
    return classes, Labels.from_codes([*map(str, classes)], codes)


def _weights(sample_weight: Any, count: int) -> Any:
    weights = np.ones(count) if sample_weight is None else np.asarray(sample_weight, dtype=float)
    if weights.shape != (count,) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise UserError(f"sample_weight must be {count:,} numbers from 0 up, one a protein.")
    if not weights.any():
        raise UserError("sample_weight must hold at least one weight that is not zero.")
    return weights


def _merged(settings: Any, parameters: Mapping[str, Any]) -> Any:
    """`settings` that are no mapping are left for `fit` to refuse, as scikit-learn asks."""
    if parameters and isinstance(settings, Mapping | None):
        return {**(settings or {}), **parameters}
    return settings


class _Settings(BaseEstimator):  # type: ignore[misc]
    """Takes a parameter that it does not know as one of its `settings`."""

    settings: Mapping[str, Any] | None

    def set_params(self, **params: Any) -> Self:
        own = {key: params.pop(key) for key in self._get_param_names() if key in params}
        super().set_params(**own)
        dotted = {key.replace("__", "."): value for key, value in params.items()}
        self.settings = _merged(self.settings, dotted)
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        return tags


class EncoderTransformer(TransformerMixin, _Settings):  # type: ignore[misc]
    """An encoder, or the encoders of a recipe. Further keywords are its parameters."""

    def __init__(
        self,
        encoder: Any = "composition",
        settings: Mapping[str, Any] | None = None,
        jobs: int | None = None,
        **parameters: Any,
    ) -> None:
        self.encoder = encoder
        self.settings = _merged(settings, parameters)
        self.jobs = jobs

    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit(X, y, rows_wanted=False)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """An encoder that learns gives training rows that their own labels do not reach."""
        return self._fit(X, y, rows_wanted=True)

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        with open_context(jobs=self.jobs) as context:
            return run_encoders(self.encoders_, self.recipe_.trim(_read(X)), context).values

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        check_is_fitted(self)
        return np.array(list(self.names_), dtype=object)

    def _fit(self, X: Any, y: Any, rows_wanted: bool) -> Any:
        self.recipe_ = encoding_recipe(self.encoder, self.settings or {})
        learns = any(encoder.learns for encoder in self.recipe_.encoders)
        proteins = self.recipe_.trim(_read(X if learns or rows_wanted else []))
        labels = _labels(_as_target(y))[1] if learns else Labels.from_names(["all"] * len(proteins))
        check_consistent_length(proteins.starts, labels.matrix)
        with open_context(jobs=self.jobs) as context:
            training = Training.of(
                proteins, labels, lambda: similarity_groups(proteins, DEFAULT_IDENTITY, context)
            )
            self.encoders_, features = fit_encoders(self.recipe_.encoders, training, context)
        self.names_ = features.names
        return features.values


def _gives_probabilities(classifier: Any) -> bool:
    if hasattr(classifier, "model_"):
        return bool(classifier.model_.probabilities)
    try:
        return Recipe.load(classifier.recipe, classifier.settings).learner().gives_probabilities
    except UserError:  # `fit` will say what is wrong with the recipe
        return False


class RecipeClassifier(ClassifierMixin, _Settings):  # type: ignore[misc]
    """A whole recipe. A grid may name its variables, or paths such as `classifier__C`.

    Where the recipe abstains, it predicts `outlier_label`: by default 'unknown' or, if the classes
    are numbers, a negative one that is no class. 'most_frequent' is the largest training class.
    """

    def __init__(
        self,
        recipe: Any,
        settings: Mapping[str, Any] | None = None,
        identity: float = DEFAULT_IDENTITY,
        seed: int = 0,
        jobs: int | None = None,
        outlier_label: Any = None,
    ) -> None:
        self.recipe = recipe
        self.settings = settings
        self.identity = identity
        self.seed = seed
        self.jobs = jobs
        self.outlier_label = outlier_label

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Several labels a protein are a 0/1 matrix, lists of names, or names joined by ';'."""
        recipe, y = Recipe.load(self.recipe, self.settings), _as_target(y)
        recipe.learner()
        check_identity(self.identity)
        (classes, labels), weights = _labels(y), _weights(sample_weight, len(y))
        # y names the classes, whatever the recipe would make of a table's labels.
        targets = [attrs.evolve(target, classes={}) for target in recipe.targets]
        data = read_labelled(_read(X), labels, targets=targets)[weights > 0]
        with open_context(seed=self.seed, jobs=self.jobs) as context:
            training = training_of(
                recipe, data, lambda: similarity_groups(data.proteins, self.identity, context)
            )
            if not np.isin(weights, (0, 1)).all():
                training = attrs.evolve(training, weights=weights[weights > 0])
            self.model_ = fit_model(recipe, training, context)
        self.classes_ = classes
        self.class_prior_ = np.average(labels.matrix, axis=0, weights=weights)
        self._matrix_type = y.dtype if y.ndim == 2 else None
        return self

    def predict(self, X: Any) -> Any:
        """The best class. Several come as a 0/1 matrix if y was one, and else joined by ';'."""
        called = self._predictions(X).called
        if self._matrix_type is not None:
            return called.astype(self._matrix_type)
        found, answered = self.classes_[called.argmax(axis=1)], called.any(axis=1)
        if self.model_.multilabel:
            found = np.array(Labels(self.model_.classes, called).names())
        return found if answered.all() else np.where(answered, found, self._outlier())

    def decision_function(self, X: Any) -> Any:
        scores = self._scores(X)
        binary = len(self.classes_) == 2 and not self.model_.multilabel
        return (scores[:, 1] - scores[:, 0]) / 2 if binary else scores

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        return self._scores(X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> Any:
        """The share of proteins whose labels are all right, in whichever order they are joined."""
        pair = _as_target(y), self.predict(X)
        if self.model_.multilabel and self._matrix_type is None:
            pair = np.split(Labels.from_names([*pair[0], *pair[1]]).matrix, 2)  # type: ignore[assignment]
        return accuracy_score(*pair, sample_weight=sample_weight)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def _predictions(self, X: Any) -> Predictions:
        check_is_fitted(self)
        return self.model_.predict(_read(X), jobs=self.jobs)

    def _scores(self, X: Any) -> Any:
        """scikit-learn takes no NaN, so to abstain is the classes' shares, or margins of 0."""
        found = self._predictions(X)
        neutral = self.class_prior_ if found.probabilities else 0
        return np.where(np.isnan(found.scores), neutral, found.scores)

    def _outlier(self) -> Any:
        if self.outlier_label == "most_frequent":
            return self.classes_[self.class_prior_.argmax()]
        if self.outlier_label is not None:
            return self.outlier_label
        numbers = self.classes_.dtype.kind in "biuf"
        return np.int64(min(int(self.classes_[0]), 0) - 1) if numbers else UNKNOWN_LABEL
