"""A trained model in the place of a classifier."""

from typing import Any, ClassVar

import attrs
import numpy as np

from protloc import (
    Classifier,
    Context,
    Features,
    FittedClassifier,
    Ints,
    Model,
    Scores,
    Training,
    UserError,
    param,
    stored,
)
from protloc.toolbox import match_classes, some


@attrs.frozen
class Trained(Classifier):
    """A trained model as it is, for the classes that the labels name. It learns nothing.

    Among an ensemble's `learners`, "model:NAME" or a model file stands for a recipe with just this
    classifier. For classes that the model lacks, use the encoder `model` instead.
    """

    multilabel: ClassVar[bool] = True
    reads_proteins: ClassVar[bool] = True
    weighs_rows: ClassVar[bool] = True
    example: ClassVar[dict[str, Any]] = {"model": "secretory"}

    model: Model = param(doc="A bundled model's name, or a model file.")

    @property
    def gives_probabilities(self) -> bool:
        return self.model.probabilities

    def fit(self, features: Features, training: Training, context: Context) -> FittedClassifier:
        labels = training.labels
        matches = match_classes(labels.classes, self.model.classes)
        if lacking := [name for name in labels.classes if name not in matches]:
            raise UserError(
                f"The model '{self.model.name}' has no class {some(lacking)}: it knows "
                f"{some(self.model.classes, 20)}. Use it as the encoder 'model' instead."
            )
        columns = np.array([self.model.classes.index(matches[name]) for name in labels.classes])
        return SomeClasses(self.model, columns, labels.multilabel)


@stored("trained.some-classes")
@attrs.frozen(eq=False)
class SomeClasses(FittedClassifier):
    """The `columns` of a model's scores. With one label a protein, probabilities sum to one."""

    model: Model
    columns: Ints
    multilabel: bool

    def score(self, features: Features, context: Context) -> Scores:
        assert features.proteins is not None
        found = self.model.first_output().predict_batch(features.proteins, context)
        values = found.scores[:, self.columns]
        if found.probabilities and not self.multilabel:
            values = (values + 1e-12) / (values + 1e-12).sum(axis=1, keepdims=True)
        return Scores(values, found.probabilities, found.notes)
