"""Scoring a k-mer match by growing it along its diagonal."""

import numpy as np

from protloc import Codes, kernel
from protloc_plugins.similarity.substitution import BLOSUM62

_REACH, _DROP = 64, 20  # a match grows this far each way, or until it has lost this much
_PEPTIDE, _PEPTIDE_SCORE = 30, 3  # below this length, this score a residue will do
_USUAL = -0.7  # segments whose unaligned residues score more than this on average are biased
_COPY, _COPY_KEPT = 3, 0.3  # a repeat with this score a residue is a copy, and keeps this share


@kernel
def extend(
    query: Codes, target: Codes, here: int, there: int, least: int, to_beat: int
) -> tuple[int, int]:
    """The score of the match through two places, and how far from them its middle lies.

    What a shared bias of composition explains is taken off. A score below `least` or `to_beat` is
    given as 0.
    """
    ahead = min(len(query) - here, len(target) - there, _REACH)
    right_score, right = _run(query, target, here, there, 1, ahead)
    left_score, left = _run(query, target, here - 1, there - 1, -1, min(here, there, _REACH))
    score, shorter = left_score + right_score, min(len(query), len(target))
    if shorter < _PEPTIDE:
        least = min(least, _PEPTIDE_SCORE * shorter)
    elif score >= max(least, to_beat):
        ours, theirs = query[here - left : here + right], target[there - left : there + right]
        unaligned = (_all_pairs(ours, theirs) - score) / (len(ours) - 1)
        kept = _COPY_KEPT * score if score >= _COPY * len(ours) else 0
        score = int(max(score - max(unaligned - _USUAL * len(ours), 0), kept))
    return score if score >= max(least, to_beat) else 0, (right - left) // 2


@kernel(inline="always")
def _run(
    query: Codes, target: Codes, here: int, there: int, way: int, most: int
) -> tuple[int, int]:
    """The best score of up to `most` pairs in one direction, and how many pairs it takes."""
    score = best = length = 0
    for step in range(most):
        score += BLOSUM62[
            query[np.uint64(here + way * step)], target[np.uint64(there + way * step)]
        ]
        length, best = step + 1 if score > best else length, max(score, best)
        if score < best - _DROP:
            break
    return best, length


@kernel
def _all_pairs(ours: Codes, theirs: Codes) -> int:
    """The sum of the scores of each of our residues with each of theirs."""
    against = np.zeros(32, dtype=np.int16)
    for code in ours:
        for other in range(32):
            against[other] += BLOSUM62[code, other]
    total = 0
    for code in theirs:
        total += against[code]
    return total
