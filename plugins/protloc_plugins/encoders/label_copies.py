"""Finding features that are the labels in disguise."""

from collections.abc import Iterator

import numpy as np

from protloc import Floats, Ints, Labels

_FEWEST = 6
"""With fewer proteins outside the largest class, a match may be chance."""
_SLIPS = 0.02
"""The share of those that may disagree, as after labels were corrected."""


def label_copies(values: Floats, labels: Labels) -> Iterator[int]:
    """The columns of few distinct values that follow from the labels, or that give them."""
    patterns = np.unique(labels.matrix, axis=0, return_inverse=True)[1].ravel()
    for number, column in enumerate(values.T):
        if len(np.unique(column[:4000])) > 2500:  # spares sorting whole embeddings
            continue
        distinct, codes = np.unique(column, return_inverse=True)
        if len(distinct) <= len(column) / 3 and (
            _gives(codes, patterns) or _gives(patterns, codes)
        ):
            yield number


def _gives(known: Ints, wanted: Ints) -> bool:
    """Whether `wanted` varies, and rows that agree in `known` nearly always agree in it."""
    width = wanted.max() + 1
    pairs, counts = np.unique(known * width + wanted, return_counts=True)
    commonest = np.zeros(known.max() + 1, dtype=np.int64)
    np.maximum.at(commonest, pairs // width, counts)
    guessing = len(wanted) - np.bincount(wanted).max()
    return bool(guessing >= _FEWEST and len(wanted) - commonest.sum() <= _SLIPS * guessing)
