"""Gapped local alignment with a profile, grown both ways from a pair of residues.

A row of 64 cells is filled at once, and that band follows the best cell, so work is linear in the
alignment's length and a gap may be about 30 residues long.
"""

from typing import NamedTuple

import numpy as np

from protloc import UNKNOWN, Codes, Ints, Profile, kernel
from protloc_plugins.similarity import lanes
from protloc_plugins.similarity.alignment import Alignment
from protloc_plugins.similarity.lanes import LOWEST, WIDTH, add, filled, load, maximum, store
from protloc_plugins.similarity.substitution import GAP_EXTEND, GAP_OPEN

MARGIN = 2 * WIDTH
"""The places before and after the query in each row of an aligner's scores."""

_MIDDLE = WIDTH // 2
_STRIDE = 8  # rows between two looks at where the best cell lies
_OUTSIDE = -100  # the score of a place beyond the query's ends

_GAPS = (GAP_EXTEND * np.arange(WIDTH)).astype(np.int16)
_BACK_FROM_GAPS = (-GAP_OPEN - _GAPS).astype(np.int16)
_FIRST_ROW = np.concatenate([[LOWEST] * _MIDDLE, [0], _BACK_FROM_GAPS[1:_MIDDLE]]).astype(np.int16)


class Aligner(NamedTuple):
    """A query's scores by target residue, forwards and backwards, and room for a band."""

    query: Codes
    forwards: Ints
    backwards: Ints
    cells: Ints
    offsets: Ints
    """For each row, the query residues used up at its first cell."""
    bases: Ints
    """For each row, what has been taken off its cells to keep them within 16 bits."""
    partners: Ints
    """Within the latest alignments, the target's place for each of the query's, or -1."""


@kernel
def aligner_for(query: Codes, profile: Profile) -> Aligner:
    """An aligner for a query and its profile, which has a column for UNKNOWN."""
    length, step = len(query), len(query) + 2 * MARGIN
    forwards = np.empty((UNKNOWN + 1) * step, np.int16)
    backwards = np.empty((UNKNOWN + 1) * step, np.int16)
    for code in range(UNKNOWN + 1):
        first = code * step + MARGIN
        for place in range(-MARGIN, length + MARGIN):
            score = profile[place, code] if 0 <= place < length else _OUTSIDE
            forwards[first + place] = backwards[first + length - 1 - place] = score
    rows = 2 * length + MARGIN  # no alignment worth having is mostly gaps
    cells = np.empty((rows + 3) * WIDTH, np.int16)
    offsets, bases = np.empty(rows, np.int64), np.empty(rows, np.int64)
    return Aligner(query, forwards, backwards, cells, offsets, bases, np.empty(length, np.int64))


@kernel
def align_band(aligner: Aligner, target: Codes, here: int, there: int, drop: int) -> Alignment:
    """The best alignment through `query[here]` and `target[there]`.

    It ends once a whole row is `drop` below the best so far.
    """
    score = identical = columns = up = back = down = across = 0
    for way in (1, -1):
        up, back, gained = _fill(aligner, target, here, there, way, drop)
        same, steps = _trace(aligner, target, here, there, way, up, back)
        score, identical, columns = score + gained, identical + same, columns + steps
        if way == 1:
            down, across = up, back
    return Alignment(
        score, identical, columns, here - up, here + down, there - back, there + across
    )


@kernel(no_cpython_wrapper=True)
def _side(aligner: Aligner, here: int, there: int, way: int) -> tuple[Ints, int, int, int]:
    """The scores in one direction, their step and first place, and the target's first place."""
    length = len(aligner.query)
    if way == 1:
        return aligner.forwards, length + 2 * MARGIN, MARGIN + here, there
    return aligner.backwards, length + 2 * MARGIN, MARGIN + length - here, there - 1


@kernel(no_cpython_wrapper=True)
def _fill(
    aligner: Aligner, target: Codes, here: int, there: int, way: int, drop: int
) -> tuple[int, int, int]:
    """The residues of the query and of the target that the best path uses, and its score."""
    scores, step, first, start = _side(aligner, here, there, way)
    cells, offsets, bases = aligner.cells, aligner.offsets, aligner.bases
    rows = min(len(target) - there if way == 1 else there, len(offsets) - 1)
    spare = len(offsets) * WIDTH
    store(cells, spare, filled(LOWEST))
    store(cells, spare + 2 * WIDTH, filled(LOWEST))
    opening, extension = filled(-GAP_OPEN - GAP_EXTEND), filled(-GAP_EXTEND)
    ramp, unramp = load(_GAPS, 0), load(_BACK_FROM_GAPS, 0)
    cell, gap = load(_FIRST_ROW, 0), filled(LOWEST)
    store(cells, 0, cell)
    offsets[0] = offset = -_MIDDLE
    bases[0] = base = best = best_row = row = 0
    while row < rows:
        top, began = filled(LOWEST), row + 1
        for _ in range(min(_STRIDE, rows - row)):
            paired = add(cell, load(scores, target[start + way * row] * step + first + offset))
            gap = lanes.from_after(maximum(add(gap, extension), add(cell, opening)))
            cell = maximum(paired, gap)
            sideways = lanes.running_maximum(add(cell, ramp))
            cell = maximum(cell, add(sideways, unramp))
            top, row, offset = maximum(top, cell), row + 1, offset + 1
            store(cells, row * WIDTH, cell)
            offsets[row], bases[row] = offset, base
        if base + lanes.largest(top) > best:
            best, best_row = base + lanes.largest(top), began
        height = lanes.largest(cell)
        if base + height < best - drop:
            break
        shift = lanes.first_lane(lanes.at_most(filled(height), cell)) - _MIDDLE
        if abs(shift) > 3 or height > 2**14:
            store(cells, spare + WIDTH, cell)
            cell = add(load(cells, spare + WIDTH + shift), filled(-height))
            store(cells, spare + WIDTH, gap)
            gap = add(load(cells, spare + WIDTH + shift), filled(-height))
            offset, base = offset + shift, base + height
    wanted = filled(best - bases[best_row])
    while not lanes.at_most(wanted, load(cells, best_row * WIDTH)):
        best_row += 1
    lane = lanes.first_lane(lanes.at_most(wanted, load(cells, best_row * WIDTH)))
    return offsets[best_row] + lane, best_row, best


@kernel(no_cpython_wrapper=True)
def _trace(
    aligner: Aligner, target: Codes, here: int, there: int, way: int, used: int, row: int
) -> tuple[int, int]:
    """Walk back from a cell, noting partners. Returns the identical pairs and the columns."""
    scores, step, first, start = _side(aligner, here, there, way)
    query, partners = aligner.query, aligner.partners
    cells, offsets, bases = aligner.cells, aligner.offsets, aligner.bases
    origin = here if way == 1 else here - 1
    identical = columns = 0
    score = _cell(cells, offsets, bases, row, used)
    while row and used:
        ours, theirs = origin + way * (used - 1), start + way * (row - 1)
        before = score - scores[target[theirs] * step + first + used - 1]
        if _cell(cells, offsets, bases, row - 1, used - 1) == before:
            partners[ours] = theirs
            identical += (query[ours] == target[theirs]) & (query[ours] != UNKNOWN)
            row, used, columns, score = row - 1, used - 1, columns + 1, before
            continue
        score += GAP_OPEN
        for length in range(1, max(row, used) + 1):
            score += GAP_EXTEND
            if length <= row and _cell(cells, offsets, bases, row - length, used) == score:
                row -= length
                break
            if length <= used and _cell(cells, offsets, bases, row, used - length) == score:
                for skipped in range(length):
                    partners[ours - way * skipped] = -1
                used -= length
                break
        columns += length
    for skipped in range(used):
        partners[origin + way * skipped] = -1
    return identical, columns + row + used


@kernel(no_cpython_wrapper=True)
def _cell(cells: Ints, offsets: Ints, bases: Ints, row: int, used: int) -> int:
    lane = used - offsets[row]
    score: int = cells[row * WIDTH + lane] + bases[row] if 0 <= lane < WIDTH else -(2**40)
    return score
