"""Gapped local alignment, grown both ways from a pair of residues as BLAST grows it.

Work is linear in the alignment's length, and there is no traceback: each cell holds its score
above the counts of identical and of paired residues, so the best path brings its counts along.
"""

from typing import Any, NamedTuple

import numpy as np

from protloc import UNKNOWN, Codes, Ints, kernel
from protloc_plugins.similarity.substitution import (
    BLOSUM62,
    GAP_EXTEND,
    GAP_OPEN,
    GAPPED_K,
    GAPPED_LAMBDA,
    UNGAPPED_LAMBDA,
)

FIRST_DROP, FINAL_DROP = np.int64(38), np.int64(65)
"""How far a path may fall, in a first look and in a closer one: BLAST's 15 and 25 bits."""

_BITS = 19
_LONGEST = 2**_BITS - 1
_POINT = 1 << 2 * _BITS
_PAIRS = BLOSUM62.astype(np.int64) * _POINT + 1
_PAIRS[range(UNKNOWN), range(UNKNOWN)] += 1 << _BITS
_OPEN, _EXTEND = (GAP_OPEN + GAP_EXTEND) * _POINT, GAP_EXTEND * _POINT
_DEAD = -(2**62)


class Alignment(NamedTuple):
    """A local alignment of `query[query_start:query_end]` with the like span of a target."""

    score: int
    identical: int
    columns: int
    query_start: int
    query_end: int
    target_start: int
    target_end: int


@kernel
def align(query: Codes, target: Codes, here: int, there: int, drop: Any) -> Alignment:
    """The best alignment through `query[here]` and `target[there]`.

    A path ends once it is `drop` below the best so far.
    """
    work = np.empty((2, len(target) + 1), dtype=np.int64)
    right, down, across = _grow(query[here:], target[there:], drop, work)
    left, up, back = _grow(query[:here][::-1].copy(), target[:there][::-1].copy(), drop, work)
    identical = (left >> _BITS & _LONGEST) + (right >> _BITS & _LONGEST)
    columns = up + down + back + across - (left & _LONGEST) - (right & _LONGEST)
    score = left // _POINT + right // _POINT
    return Alignment(
        score, identical, columns, here - up, here + down, there - back, there + across
    )


@kernel
def _grow(query: Codes, target: Codes, drop: int, work: Ints) -> tuple[int, int, int]:
    """The best cell of the alignments that start before both sequences, and its row and column."""
    cells, gaps = work[0], work[1]
    width = min(len(target), _LONGEST)
    best = best_row = best_column = 0
    first, stop = 0, min(drop, width) + 1
    for column in range(stop):
        cells[column], gaps[column] = -_OPEN - (column - 1) * _EXTEND, _DEAD
    cells[0] = 0
    for row in range(min(len(query), _LONGEST)):
        scores, floor = _PAIRS[query[row]], best - drop * _POINT
        diagonal = sideways = top = _DEAD
        if stop <= width:
            cells[stop] = gaps[stop] = _DEAD
            stop += 1
        for column in range(np.uint64(first), np.uint64(stop)):
            above = cells[column]
            gaps[column] = gap = max(gaps[column] - _EXTEND, above - _OPEN)
            cell = max(diagonal, gap)
            cells[column] = max(cell, sideways)
            sideways = max(sideways - _EXTEND, cell - _OPEN)
            top = max(top, cell)
            diagonal = above + scores[target[column]] if column < np.uint64(width) else _DEAD
        if top < floor:
            break
        if top // _POINT > best // _POINT:
            best, best_row, best_column = top, row + 1, first
            while cells[best_column] != top:
                best_column += 1
        while stop <= width and sideways >= floor:
            cells[stop], gaps[stop] = sideways, _DEAD
            sideways -= _EXTEND
            stop += 1
        while cells[first] < floor:
            first += 1
        while cells[stop - 1] < floor:
            stop -= 1
    return best, best_row, best_column


@kernel
def significance(query: Codes, target: Codes, score: float) -> float:
    """-ln of how many alignments this good two unrelated proteins of these lengths would have."""
    return float(GAPPED_LAMBDA * score - np.log(GAPPED_K * len(query) * len(target)))


@kernel
def unbiased_score(query: Codes, target: Codes, found: Alignment) -> float:
    """The score, less what a bias of composition that the aligned parts share explains.

    It is scaled by their ungapped lambda over the standard one, as in BLAST's composition-based
    statistics. Each residue has one pseudocount, as a short part's composition is mostly noise.
    """
    ours, theirs = np.ones(UNKNOWN + 1), np.ones(UNKNOWN + 1)
    for code in query[found.query_start : found.query_end]:
        ours[code] += 1
    for code in target[found.target_start : found.target_end]:
        theirs[code] += 1
    by_score = np.zeros(16)  # BLOSUM62 runs from -4 to 11
    for a in range(UNKNOWN + 1):
        for b in range(UNKNOWN + 1):
            by_score[BLOSUM62[a, b] + 4] += ours[a] * theirs[b]
    low, high = 0.0, UNGAPPED_LAMBDA
    for _ in range(8):
        middle, excess = (low + high) / 2, 0.0
        for score in range(-4, 12):
            excess += by_score[score + 4] * np.expm1(middle * score)
        low, high = (middle, high) if excess < 0 else (low, middle)
    return float(found.score * low / UNGAPPED_LAMBDA)
