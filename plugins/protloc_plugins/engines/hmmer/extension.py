"""Gapped local alignment, grown both ways from a pair of residues as BLAST grows it.

Work is linear in the alignment's length, and there is no traceback: each cell holds its score
above the counts of identical and of paired residues, so the best path brings its counts along.
"""

from typing import Any

import numpy as np

from protloc import UNKNOWN, Codes, Ints, kernel
from protloc_plugins.similarity.alignment import Alignment
from protloc_plugins.similarity.substitution import BLOSUM62, GAP_EXTEND, GAP_OPEN

DROP = np.int64(38)
"""How far a path may fall: BLAST's 15 bits."""

_BITS = 19
_LONGEST = 2**_BITS - 1
_POINT = 1 << 2 * _BITS
_PAIRS = BLOSUM62.astype(np.int64) * _POINT + 1
_PAIRS[range(UNKNOWN), range(UNKNOWN)] += 1 << _BITS
_OPEN, _EXTEND = (GAP_OPEN + GAP_EXTEND) * _POINT, GAP_EXTEND * _POINT
_DEAD = -(2**62)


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
