"""What a query's hits in a reference say: a vote for each class, and how far to trust it."""

from collections.abc import Sequence

import numpy as np

from protloc import Bools, Floats, Ints, Proteins
from protloc_plugins.similarity.substitution import bit_scores

_GROUNDS = ("found", "identity", "coverage", "relative_coverage", "strength", "weight")
_ENDS = [f"{end}_{kind}" for end in ("start", "end") for kind in ("extra", "lacking", "unaligned")]

# The values at which a feature reaches one half. A signal at the C-terminus is a few residues.
_HALF_BITS, _HALF_WEIGHT, _HALF_START, _HALF_END = 150, 3, 10, 4
# The residues by which two starts may differ: for identical proteins, and more as they diverge.
_LEEWAY, _LEEWAY_OF_UNLIKE = 8, 100


def vote_names(classes: Sequence[str]) -> list[str]:
    votes = [f"{kind}_{name}" for kind in ("vote", "start_vote") for name in classes]
    return [*votes, *_GROUNDS, *_ENDS]


def count_votes(
    queries: Proteins, hits: Ints, lengths: Ints, shares: Floats
) -> tuple[Floats, Ints]:
    """The features of `vote_names`, and for each query with hits the weightiest of them.

    The target of hit `n` has `lengths[n]` residues, and `shares[n, class]` from 0 to 1.
    """
    asking, _, score, identical, columns, start, end, their_start, their_end = hits.T
    rows, firsts, group = np.unique(asking, return_index=True, return_inverse=True)
    ours, bits, identity = queries.lengths[asking], bit_scores(score), identical / columns
    coverage = (end - start) / ours
    weights = (bits / np.maximum.reduceat(bits, firsts)[group]) ** 3 * coverage
    total = np.add.reduceat(weights, firsts)
    starts = _overhangs(start, their_start, queries.trait("missing_start")[asking])
    ends = _overhangs(ours - end, lengths - their_end, queries.trait("missing_end")[asking])
    agreement = np.exp(-starts.sum(axis=1) / (_LEEWAY + _LEEWAY_OF_UNLIKE * (1 - identity)))
    ballots = np.hstack([shares, shares * agreement[:, None]]) * weights[:, None]
    best = np.lexsort((-weights, group))[firsts]
    found = np.column_stack(
        [
            np.minimum(np.add.reduceat(ballots, firsts) / total[:, None], 1),
            np.ones(len(rows)),
            identity[best],
            coverage[best],
            ((their_end - their_start) / lengths)[best],
            _saturating(bits[best], _HALF_BITS),
            _saturating(total, _HALF_WEIGHT),
            _saturating(starts[best], _HALF_START),
            _saturating(ends[best], _HALF_END),
        ]
    )
    values = np.zeros((len(queries), found.shape[1]))
    values[rows] = found
    return values, best


def _overhangs(ours: Ints, theirs: Ints, cut_off: Bools) -> Ints:
    """The residues past one end of each alignment: in the query alone, the target alone, both."""
    both = np.minimum(ours, theirs)
    return np.column_stack([ours - both, np.where(cut_off, 0, theirs - both), both])


def _saturating(values: Floats | Ints, half: float) -> Floats:
    return values / (values + half)
