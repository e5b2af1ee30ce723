"""The class of the nearest labelled homologue, as features."""

from typing import Any, ClassVar

import attrs
import numpy as np

from protloc import (
    Context,
    Encoder,
    Features,
    Promises,
    Proteins,
    Training,
    UserError,
    param,
    stored,
)
from protloc_plugins.engines.labelled import LabelledDatabase
from protloc_plugins.engines.searching import Searching


@attrs.frozen
class Homology(Searching, Encoder):
    """The class of the best hit among the training proteins, as in SRTpred's hybrid.

    One feature for each class, hit_<class>, which is 1 if the best hit is in it, and `unknown`,
    which is 1 without a hit. For training, the similarity groups are dealt into `folds` parts and
    each part searches only the others: no protein finds itself or its group, even as a stepping
    stone of an iterated search. The model holds the training sequences.
    """

    example: ClassVar[dict[str, Any]] = {"folds": 2, "iterations": 1}

    folds: int = param(5, "Parts that search each other in training.", at_least=2, at_most=1000)

    @property
    def learns(self) -> bool:
        return True

    def promises(self) -> Promises:
        return Promises(bounds=(0, 1))

    def encode(self, proteins: Proteins, context: Context) -> Features:
        raise UserError("'homology' needs labelled training proteins. Use it in a recipe.")

    def fit(self, training: Training, context: Context) -> tuple[Encoder, Features]:
        classes = training.labels.classes
        # The parts owe nothing to the labels, so one search serves every class and shuffling.
        parts = np.unique(training.groups, return_inverse=True)[1] % self.folds
        values = np.zeros((len(training), len(classes) + 1))
        for part in np.unique(parts).tolist():
            others = BestHitClass(classes, LabelledDatabase.of(self, training[parts != part]))
            values[parts == part] = others.encode(training.proteins[parts == part], context).values
        fitted = BestHitClass(classes, LabelledDatabase.of(self, training))
        return fitted, Features(values, fitted.names)


@stored("homology.best-hit-class")
@attrs.frozen(eq=False)
class BestHitClass(Encoder):
    """The classes of a query's best hit in `database`, or `unknown`."""

    classes: tuple[str, ...]
    database: LabelledDatabase

    @property
    def names(self) -> list[str]:
        return [*(f"hit_{name}" for name in self.classes), "unknown"]

    def encode(self, proteins: Proteins, context: Context) -> Features:
        found, labels, _ = self.database.look_up(proteins, context)
        return Features(np.column_stack([labels, ~found]).astype(np.float64), self.names)
