"""How much an error on each training protein costs."""

from typing import ClassVar, Literal

import numpy as np

from protloc import Floats, Training
from protloc.toolbox import label_key

ClassWeight = Literal["none", "balanced"] | dict[str, float]
CLASS_WEIGHT_DOC = (
    "balanced: every class weighs the same in total. Or a table of weights by class, "
    "1 for a class left out."
)


class WeighsClasses:
    """For a classifier with the parameter `class_weight`, which also honours rows' weights."""

    __slots__ = ()

    weighs_rows: ClassVar[bool] = True

    class_weight: ClassWeight

    @property
    def named_classes(self) -> tuple[str, ...]:
        return tuple(self.class_weight) if isinstance(self.class_weight, dict) else ()


def protein_weights(class_weight: ClassWeight, training: Training) -> Floats:
    """Each protein's own weight, times the largest among its classes if it has any."""
    labels, own = training.labels, training.row_weights
    if class_weight == "none":
        return own
    if class_weight == "balanced":
        by_class = own.sum() / (len(labels.classes) * _nonzero(own @ labels.matrix))
    else:
        by_key = {label_key(name): weight for name, weight in class_weight.items()}
        by_class = np.array([by_key.get(label_key(name), 1.0) for name in labels.classes])
    largest = np.where(labels.matrix.any(axis=1), (labels.matrix * by_class).max(axis=1), 1)
    weights: Floats = own * largest
    return weights


def weights_by_machine(class_weight: ClassWeight, training: Training) -> Floats:
    """Weights of shape (proteins, classes), for telling each class from all the rest."""
    matrix, own = training.labels.matrix, training.row_weights
    if class_weight == "balanced":
        sides = np.where(matrix, own @ matrix, own @ ~matrix)
        weights: Floats = own[:, None] * own.sum() / (2 * _nonzero(sides))
        return weights
    return np.repeat(protein_weights(class_weight, training)[:, None], matrix.shape[1], axis=1)


def _nonzero(totals: Floats) -> Floats:
    return np.where(totals > 0, totals, 1)
