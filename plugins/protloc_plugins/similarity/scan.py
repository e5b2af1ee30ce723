"""One profile against every diagonal of every target, 64 at a time.

It needs no index and no shared word, so it finds what only a profile can see. Its time grows with
the query's length times the targets' residues.
"""

import numpy as np

from protloc import UNKNOWN, Codes, Floats, Ints, Profile, kernel
from protloc_plugins.similarity import lanes
from protloc_plugins.similarity.alignment import Alignment, passes_by, rescaled
from protloc_plugins.similarity.banded import MARGIN, Aligner, align_band, aligner_for
from protloc_plugins.similarity.lanes import LOWEST, WIDTH, filled
from protloc_plugins.similarity.lookup import Spaced

_TRIGGER, _DROP = 41, 50  # BLAST aligns with gaps from the same 22 bits
_ALIGNMENTS = 4  # the most with one target
_LOWEST_SCORE, _SCORES = -16, 33


@kernel
def scan(
    query: Codes, profile: Profile, unbiased: Profile, targets: Spaced, least: float
) -> list[tuple[int, int, int, int]]:
    """The target, the score and a pair of places of each alignment that scores `least`.

    Diagonals are picked by the `unbiased` profile, and scores allow for composition.
    """
    picker, aligner = aligner_for(query, unbiased), aligner_for(query, profile)
    found = [(0, 0, 0, 0) for _ in range(0)]
    best = np.empty((_ALIGNMENTS, 2), np.int64)
    for row in range(len(targets.starts)):
        target = targets.codes[targets.starts[row] : targets.ends[row]]
        first = Alignment(0, 0, 0, 0, 0, 0, 0)
        for n in range(_best_diagonals(picker, target, best)):
            there = _middle_of_best_run(unbiased, target, best[n, 1])
            here = there + best[n, 1]
            if not passes_by(first, here, there):
                hit = align_band(aligner, target, here, there, _DROP)
                first = first if n else hit
                if hit.score >= least:
                    score = int(rescaled(hit.score, _by_score(profile, target, hit), _LOWEST_SCORE))
                    # However biased, a copy is a hit. BLAST too takes off at most half.
                    if 10 * hit.identical >= 9 * hit.columns:
                        score = max(score, hit.score // 2)
                    if score >= least:
                        found.append((row, score, here, there))
    return found


@kernel(no_cpython_wrapper=True)
def _best_diagonals(picker: Aligner, target: Codes, best: Ints) -> int:
    """Write the score and the query's lead of the best diagonals, in order. Returns how many."""
    scores, length, count = picker.forwards, len(picker.query), 0
    step = length + 2 * MARGIN
    for lead in range(1 - len(target), length, WIDTH):
        # Zero is held as the lowest number, so that a run which falls below it starts anew.
        run = top = filled(LOWEST)
        first, stop = max(1 - lead - WIDTH, 0), min(length - lead, len(target))
        for place in range(first, stop):
            code = target[np.uint64(place)]
            run = lanes.add(run, lanes.load(scores, code * step + MARGIN + lead + place))
            top = lanes.maximum(top, run)
        if lanes.at_most(filled(LOWEST + _TRIGGER), top):
            height, n = lanes.largest(top), count
            count = min(count + 1, len(best))
            while n and best[n - 1, 0] < height:
                if n < count:
                    best[n, 0], best[n, 1] = best[n - 1, 0], best[n - 1, 1]
                n -= 1
            if n < count:
                best[n, 0] = height
                best[n, 1] = lead + lanes.first_lane(lanes.at_most(filled(height), top))
    return count


@kernel(no_cpython_wrapper=True)
def _middle_of_best_run(profile: Profile, target: Codes, lead: int) -> int:
    start = middle = max(-lead, 0)
    run = best = 0
    for place in range(start, min(len(profile) - lead, len(target))):
        run += profile[place + lead, target[place]]
        run, start = (0, place + 1) if run <= 0 else (run, start)
        best, middle = (run, (start + place) // 2) if run > best else (best, middle)
    return middle


@kernel(no_cpython_wrapper=True)
def _by_score(profile: Profile, target: Codes, hit: Alignment) -> Floats:
    """How often each score arises between the aligned part's places and the target's residues."""
    counts, by_score = np.ones(UNKNOWN + 1), np.zeros(_SCORES)
    for place in range(hit.target_start, hit.target_end):
        counts[target[place]] += 1
    for place in range(hit.query_start, hit.query_end):
        for code in range(UNKNOWN + 1):
            by_score[min(max(profile[place, code] - _LOWEST_SCORE, 0), _SCORES - 1)] += counts[code]
    return by_score


@kernel
def lay_out(query: Codes, profile: Profile, targets: Spaced, found: Ints, columns: Codes) -> None:
    """Write what the rows of `scan` align with each place of the query into the `columns`.

    Each of them has its row of `columns` in place of its score. A later one overwrites an earlier.
    """
    aligner = aligner_for(query, profile)
    for n in range(len(found)):
        target = targets.codes[targets.starts[found[n, 0]] : targets.ends[found[n, 0]]]
        hit = align_band(aligner, target, found[n, 2], found[n, 3], _DROP)
        for place in range(hit.query_start, hit.query_end):
            if aligner.partners[place] >= 0:
                columns[found[n, 1], place] = target[aligner.partners[place]]
