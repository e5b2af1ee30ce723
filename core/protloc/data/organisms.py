"""Ruling out locations that an organism does not have."""

from collections.abc import Sequence

import attrs
import numpy as np

from protloc.data.arrays import Bools
from protloc.data.errors import UserError, suggest
from protloc.data.labels import label_key
from protloc.data.scores import Scores

_PLASTID = {"plastid", "chloroplast", "thylakoid"}
_LYSOSOME = {"lysosome", "lysosomal"}
_ABSENT = {
    "animal": _PLASTID | {"vacuole", "vacuolar", "cellwall"},
    "fungi": _PLASTID | _LYSOSOME,
    "plant": _LYSOSOME | {"centrosome"},
}
ORGANISMS = tuple(_ABSENT)


def impossible_classes(classes: Sequence[str], organism: str) -> Bools:
    """Which classes are compartments that the organism lacks."""
    if organism not in _ABSENT:
        raise UserError(f"Unknown organism '{organism}'. {suggest(organism, _ABSENT)}")
    impossible = np.array([label_key(name) in _ABSENT[organism] for name in classes])
    if impossible.all():
        raise UserError(f"None of this model's classes exists in the organism '{organism}'.")
    return impossible


def rule_out(scores: Scores, impossible: Bools, multilabel: bool) -> Scores:
    """Scores in which the `impossible` classes cannot win. Probabilities still sum to one."""
    values = scores.values.copy()
    if not scores.probabilities:
        values[:, impossible] = np.minimum(values.min(axis=1, keepdims=True), 0) - 1
    elif multilabel:
        values *= ~impossible
    else:
        values = (values + 1e-300) * ~impossible
        values /= values.sum(axis=1, keepdims=True)
    return attrs.evolve(scores, values=values)
