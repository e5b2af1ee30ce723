"""A local alignment, and how unlikely it is to be an accident."""

from math import expm1, log
from typing import NamedTuple

import numpy as np

from protloc import UNKNOWN, Codes, Floats, kernel
from protloc_plugins.similarity.substitution import (
    BLOSUM62,
    GAPPED_K,
    GAPPED_LAMBDA,
    UNGAPPED_LAMBDA,
)

_NEAR = 10  # diagonals


class Alignment(NamedTuple):
    """A local alignment of `query[query_start:query_end]` with the like span of a target."""

    score: int
    identical: int
    columns: int
    query_start: int
    query_end: int
    target_start: int
    target_end: int


@kernel(no_cpython_wrapper=True)
def passes_by(found: Alignment, here: int, there: int) -> bool:
    """Whether two places are so near an alignment that they would only give it again."""
    first, last = found.target_start - found.query_start, found.target_end - found.query_end
    between = min(first, last) - _NEAR <= there - here <= max(first, last) + _NEAR
    return between and found.query_start <= here < found.query_end


@kernel(no_cpython_wrapper=True)
def significance(ours: float, theirs: float, score: float) -> float:
    """-ln of how many alignments this good unrelated sequences of these lengths would have."""
    return GAPPED_LAMBDA * score - log(GAPPED_K * ours * theirs)


@kernel(no_cpython_wrapper=True)
def unbiased_score(query: Codes, target: Codes, found: Alignment) -> float:
    """The score, less what a bias of composition that the aligned parts share explains.

    Each residue has one pseudocount, as a short part's composition is mostly noise.
    """
    ours, theirs, by_score = np.empty(UNKNOWN + 1), np.empty(UNKNOWN + 1), np.empty(16)
    for code in range(UNKNOWN + 1):
        ours[code] = theirs[code] = 1
        by_score[code % 16] = 0
    for place in range(found.query_start, found.query_end):
        ours[query[place]] += 1
    for place in range(found.target_start, found.target_end):
        theirs[target[place]] += 1
    for a in range(UNKNOWN + 1):
        for b in range(UNKNOWN + 1):
            by_score[BLOSUM62[a, b] + 4] += ours[a] * theirs[b]  # BLOSUM62 runs from -4 to 11
    return rescaled(found.score, by_score, -4)


@kernel(no_cpython_wrapper=True)
def rescaled(score: float, by_score: Floats, lowest: int) -> float:
    """The score times its ungapped lambda over the standard one, as in BLAST's statistics.

    `by_score` says how often chance gives each score from `lowest` up.
    """
    low, high = 0.0, UNGAPPED_LAMBDA
    for _ in range(8):
        middle, excess = (low + high) / 2, 0.0
        for n in range(len(by_score)):
            excess += by_score[n] * expm1(middle * (lowest + n))
        low, high = (middle, high) if excess < 0 else (low, middle)
    return score * low / UNGAPPED_LAMBDA
