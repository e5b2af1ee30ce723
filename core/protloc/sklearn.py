"""Encoders and recipes as scikit-learn estimators, for Pipeline and GridSearchCV.

Their input is a list, array or one-column table of sequences, or `Proteins`.
"""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from protloc.api.calls import train
from protloc.data.errors import UserError, some
from protloc.data.labels import Labels
from protloc.data.predictions import Predictions
from protloc.data.proteins import Proteins
from protloc.data.training import Training
from protloc.io.sequences import read
from protloc.learning.encoding import fit_encoders, run_encoders
from protloc.learning.extraction import encoding_recipe
from protloc.learning.grouping import DEFAULT_IDENTITY, similarity_groups
from protloc.running.context import open_context


def _read(X: Any) -> Proteins:
    one_column = len(getattr(X, "shape", ())) == 2 and X.shape[1] == 1
    proteins = read(np.asarray(X)[:, 0].tolist() if one_column else X)
    if not (usable := proteins.has_known_residue()).all():
        ids = some(proteins.ids[~usable].tolist())
        raise UserError(f"No known residue in {ids}. scikit-learn cannot skip a row: remove them.")
    return proteins


class _Settings(BaseEstimator):  # type: ignore[misc]
    """Takes a parameter that it does not know as one of its `settings`."""

    settings: Mapping[str, Any] | None

    def set_params(self, **params: Any) -> Self:
        own = {key: params.pop(key) for key in self._get_param_names() if key in params}
        super().set_params(**own)
        if params:
            dotted = {key.replace("__", "."): value for key, value in params.items()}
            self.settings = {**(self.settings or {}), **dotted}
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
        self.settings = {**(settings or {}), **parameters} if parameters else settings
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
        if learns and y is None:
            raise UserError(f"'{self.encoder}' learns from labels: give y.")
        proteins = self.recipe_.trim(_read(X if learns or rows_wanted else []))
        labels = Labels.from_names(map(str, y) if learns else ["all"] * len(proteins))
        with open_context(jobs=self.jobs) as context:
            training = Training.of(
                proteins, labels, lambda: similarity_groups(proteins, DEFAULT_IDENTITY, context)
            )
            self.encoders_, features = fit_encoders(self.recipe_.encoders, training, context)
        self.names_ = features.names
        return features.values


def _gives_probabilities(classifier: "RecipeClassifier") -> bool:
    return not hasattr(classifier, "model_") or classifier.model_.probabilities


class RecipeClassifier(ClassifierMixin, _Settings):  # type: ignore[misc]
    """A whole recipe. A grid may name its variables, or paths such as `classifier__C`."""

    def __init__(
        self,
        recipe: Any,
        settings: Mapping[str, Any] | None = None,
        identity: float = DEFAULT_IDENTITY,
        seed: int = 0,
        jobs: int | None = None,
    ) -> None:
        self.recipe = recipe
        self.settings = settings
        self.identity = identity
        self.seed = seed
        self.jobs = jobs

    def fit(self, X: Any, y: Any) -> Self:
        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        names = [str(name) for name in self.classes_]
        self.model_ = train(
            self.recipe,
            _read(X),
            Labels.from_codes(names, codes),
            settings=self.settings,
            identity=self.identity,
            seed=self.seed,
            jobs=self.jobs,
        )
        return self

    def predict(self, X: Any) -> Any:
        """The best class, or 'unknown' where the recipe abstains."""
        called = self._predictions(X).called
        found, answered = self.classes_[called.argmax(axis=1)], called.any(axis=1)
        return found if answered.all() else np.where(answered, found.astype(object), "unknown")

    def decision_function(self, X: Any) -> Any:
        scores = self._predictions(X).scores
        return (scores[:, 1] - scores[:, 0]) / 2 if len(self.classes_) == 2 else scores

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        return self._predictions(X).scores

    def _predictions(self, X: Any) -> Predictions:
        check_is_fitted(self)
        return self.model_.predict(_read(X), jobs=self.jobs)
