"""Prediction by the nearest labelled homologue."""

from typing import ClassVar

import attrs
import numpy as np

from protloc import Classifier, Context, Features, FittedClassifier, Scores, Training, stored
from protloc_plugins.engines.labelled import LabelledDatabase
from protloc_plugins.engines.searching import Searching


@attrs.frozen
class BestHit(Searching, Classifier):
    """Gives a protein the class of its best hit among the training proteins, or abstains.

    It needs no encoder. The hit's classes score its bits and the others minus its bits. Without a
    hit the prediction is `unknown`; see the combiner `fallback`. The model holds the training
    sequences.
    """

    multilabel: ClassVar[bool] = True
    classes_apart: ClassVar[bool] = True
    reads_proteins: ClassVar[bool] = True
    by_residue: ClassVar[bool | None] = False

    def fit(self, features: Features, training: Training, context: Context) -> FittedClassifier:
        self.engine.version()  # a missing program is reported now, not at prediction
        return NearestHomologue(LabelledDatabase.of(self, training))


@stored("best-hit.nearest-homologue")
@attrs.frozen(eq=False)
class NearestHomologue(FittedClassifier):
    database: LabelledDatabase

    def score(self, features: Features, context: Context) -> Scores:
        assert features.proteins is not None
        found, labels, bits = self.database.look_up(features.proteins, context)
        values = np.where(labels, 1, -1) * np.maximum(bits, 1)[:, None]
        values[~found] = np.nan
        return Scores(values, notes=dict.fromkeys(np.flatnonzero(~found).tolist(), "no hit"))
