"""The significant alignments of queries with the proteins of an index."""

from math import log

import numpy as np

from protloc import Floats, Ints, Profile, Proteins, kernel
from protloc_plugins.similarity.alignment import Alignment, significance, unbiased_score
from protloc_plugins.similarity.banded import align_band, aligner_for
from protloc_plugins.similarity.bias import bias_of, plain_profile, without_bias
from protloc_plugins.similarity.lookup import Index, Spaced, spaced
from protloc_plugins.similarity.matches import Needs, find_matches

HIT_COLUMNS = 2 + len(Alignment._fields)

_AGREEMENT, _LEAST_MATCH, _DEPTH, _EVALUE, _DROP = 10, 40, 100, 1e-3, 45
_HITS, _MISSES = 25, 5  # a search ends with this many hits, or accidents in a row
# Two pieces of an alignment are joined if they score and overlap this much, at this cost.
_LEAST_PIECE, _OVERLAP, _JOINT = 55, 15, 30


def find_hits(index: Index, queries: Proteins, owners: Ints, own: Ints, ceilings: Floats) -> Ints:
    """Rows of query, target and the fields of their `Alignment`, with the unbiased score.

    A target is left out if its number in `owners` is negative or the query's `own`, or if it is
    more alike than the query's ceiling.
    """
    ours, each = spaced(queries), np.ones(len(queries), np.int64)
    needs = Needs(_AGREEMENT * each, _LEAST_MATCH * each, len(index.codes) * each, _DEPTH * each)
    profile = plain_profile(ours)
    matches = find_matches([index], ours, without_bias(profile, bias_of(ours), ours), needs)
    theirs = owners[matches[:, 1]]
    matches = matches[(theirs >= 0) & (theirs != own[matches[:, 0]])]
    edges = np.searchsorted(matches[:, 0], np.arange(len(queries) + 1))
    found = np.empty((len(queries) * _HITS, HIT_COLUMNS), np.int64)
    return found[: _align(ours, profile, index.proteins, matches, edges, ceilings, found)]


@kernel
def _align(
    queries: Spaced,
    profile: Profile,
    targets: Spaced,
    matches: Ints,
    edges: Ints,
    ceilings: Floats,
    found: Ints,
) -> int:
    count, size = 0, float(len(targets.codes))
    for row in range(len(ceilings)):
        span = slice(queries.starts[row], queries.ends[row])
        query, n, most, misses = queries.codes[span], edges[row], count + _HITS, 0
        aligner = aligner_for(query, profile[span])
        while n < edges[row + 1] and count < most and misses < _MISSES:
            other, hit = matches[n, 1], Alignment(0, 0, 0, 0, 0, 0, 0)
            target = targets.codes[targets.starts[other] : targets.ends[other]]
            while n < edges[row + 1] and matches[n, 1] == other:
                here, there, n = matches[n, 3], matches[n, 4], n + 1
                before = here < hit.query_start and there < hit.target_start
                if before or (here >= hit.query_end and there >= hit.target_end):
                    hit = _joined(hit, align_band(aligner, target, here, there, _DROP), before)
            score = float(hit.score)
            if significance(float(len(query)), size, score) >= -log(_EVALUE):
                score = unbiased_score(query, target, hit)
            misses = (
                0 if significance(float(len(query)), size, score) >= -log(_EVALUE) else misses + 1
            )
            if not misses and hit.identical <= ceilings[row] * hit.columns:
                for field in range(len(hit)):
                    found[count, 2 + field] = hit[field]
                found[count, 0], found[count, 1], found[count, 2] = row, other, score
                count += 1
    return count


@kernel(no_cpython_wrapper=True)
def _joined(so_far: Alignment, piece: Alignment, before: bool) -> Alignment:
    """Both as one if they follow each other, or else the better."""
    first, second = (piece, so_far) if before else (so_far, piece)
    shared = max(first.query_end - second.query_start, first.target_end - second.target_start)
    if shared > _OVERLAP or min(first.score, second.score) <= _LEAST_PIECE:
        return piece if piece.score > so_far.score else so_far
    return Alignment(
        first.score + second.score - _JOINT,
        first.identical + second.identical,
        first.columns + second.columns,
        first.query_start,
        second.query_end,
        first.target_start,
        second.target_end,
    )
