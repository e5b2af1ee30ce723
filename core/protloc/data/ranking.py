"""How well scores rank the members of a class."""

import numpy as np

from protloc.data.arrays import Bools, Floats


def roc_area(positive: Bools, scores: Floats) -> float:
    """How often a positive outscores a negative, a tie counting half. NaN ranks last.

    Without positives or without negatives it is 0.5, as for guessing.
    """
    if positive.all() or not positive.any():
        return 0.5
    scores = np.where(np.isnan(scores), -np.inf, scores)
    members, others = scores[positive], np.sort(scores[~positive])
    beaten = np.searchsorted(others, members, "left") + np.searchsorted(others, members, "right")
    return float(beaten.mean() / (2 * len(others)))
