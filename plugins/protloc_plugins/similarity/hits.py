"""A query's significant alignments with the proteins of an index."""

from typing import NamedTuple

import numpy as np

from protloc import Codes, Ints, Profile, kernel
from protloc_plugins.similarity.banded import Aligner, align_band, aligner_for
from protloc_plugins.similarity.extension import Alignment, significance, unbiased_score
from protloc_plugins.similarity.lookup import Index, find_matches
from protloc_plugins.similarity.substitution import BLOSUM62

HIT_COLUMNS = 1 + len(Alignment._fields)

_DROP = 45
_CHANCE = 25  # the score that a match has for nothing
_OVERLAP, _JOINT = 15, 30  # two pieces of an alignment may share this much, and a joint costs this


class Limits(NamedTuple):
    """How hard to look, and what to keep."""

    agreement: int
    least_match: int
    evalue: float
    hits: int
    misses: int
    """The search ends after this many candidates in a row that are not significant."""


@kernel
def rank_targets(matches: Ints) -> tuple[Ints, Ints]:
    """The matches by target, and each target's span of them, the most promising first."""
    matches = matches[np.argsort(matches[:, 0], kind="mergesort")]
    spans, promise = np.empty((len(matches), 2), np.int64), np.zeros(len(matches))
    count = reach = 0
    for n in range(len(matches)):
        if n == 0 or matches[n, 0] != matches[n - 1, 0]:
            spans[count, 0], count, reach = n, count + 1, 0
        spans[count - 1, 1] = n + 1
        # Repeats match on many diagonals, so each part of the query counts once.
        end, length = matches[n, 2] + matches[n, 4], matches[n, 4]
        promise[count - 1] += (matches[n, 1] - _CHANCE) * min(max(end - reach, 0) / length, 1)
        reach = max(reach, end)
    return matches, spans[np.argsort(-promise[:count], kind="mergesort")]


@kernel
def align_matches(aligner: Aligner, target: Codes, matches: Ints) -> Alignment:
    """The alignment through the best match, joined with those that lie before and after it."""
    whole = Alignment(0, 0, 0, 0, 0, 0, 0)
    for n in np.argsort(-matches[:, 1], kind="mergesort"):
        here, there = matches[n, 2] + matches[n, 4] // 2, matches[n, 3] + matches[n, 4] // 2
        if not whole.columns:
            whole = align_band(aligner, target, here, there, _DROP)
        elif here < whole.query_start and there < whole.target_start:
            whole = _joined(align_band(aligner, target, here, there, _DROP), whole, whole)
        elif here >= whole.query_end and there >= whole.target_end:
            whole = _joined(whole, align_band(aligner, target, here, there, _DROP), whole)
    return whole


@kernel
def _joined(first: Alignment, second: Alignment, so_far: Alignment) -> Alignment:
    """Both as one if they follow each other, or else the best that there is."""
    shared = max(first.query_end - second.query_start, first.target_end - second.target_start)
    if shared > _OVERLAP or min(first.score, second.score) <= _JOINT + _CHANCE:
        better = first if first.score > second.score else second
        return better if better.score > so_far.score else so_far
    return Alignment(
        first.score + second.score - _JOINT,
        first.identical + second.identical,
        first.columns + second.columns,
        first.query_start,
        second.query_end,
        first.target_start,
        second.target_end,
    )


@kernel
def find_hits(
    index: Index, query: Codes, owners: Ints, own: int, ceiling: float, limits: Limits
) -> Ints:
    """Rows of a target and the fields of its `Alignment`, with the unbiased score, best first.

    Targets are left out if their number in `owners` is `own` or negative, or if they are more alike
    than `ceiling`.
    """
    profile: Profile = BLOSUM62[query]
    matches, spans = rank_targets(
        find_matches(index, query, profile, limits.agreement, limits.least_match)
    )
    aligner = aligner_for(query, profile, len(index.codes))
    found, count, misses = np.empty((limits.hits, HIT_COLUMNS), np.int64), 0, 0
    for first, stop in spans:
        row = matches[first, 0]
        if owners[row] == own or owners[row] < 0:
            continue
        target = index.codes[index.starts[row] : index.ends[row]]
        hit = align_matches(aligner, target, matches[first:stop])
        needed = np.log(len(index.codes) / len(target) / limits.evalue)
        score = float(hit.score)
        if significance(query, target, score) >= needed:
            score = unbiased_score(query, target, hit)
        misses = 0 if significance(query, target, score) >= needed else misses + 1
        if not misses and hit.identical <= ceiling * hit.columns:
            found[count, 0] = row
            for field, value in enumerate(hit):
                found[count, 1 + field] = value
            found[count, 1], count = score, count + 1
        if count == limits.hits or misses == limits.misses:
            break
    return found[np.argsort(-found[:count, 1], kind="mergesort")]
