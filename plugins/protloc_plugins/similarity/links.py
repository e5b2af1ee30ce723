"""Which matches between proteins grow into a link, by the rule that `Similarity` states."""

from math import log

import numpy as np

from protloc import Bools, Codes, Ints, Profile, kernel
from protloc_plugins.similarity.alignment import Alignment, passes_by, significance, unbiased_score
from protloc_plugins.similarity.banded import align_band, aligner_for
from protloc_plugins.similarity.bias import plain_profile
from protloc_plugins.similarity.lookup import Spaced

_ANCHORS = 3  # the most matches of one pair that are aligned
_FIRST_DROP, _FINAL_DROP = 38, 65  # BLAST's 15 and 25 bits
_PROMISING = 55  # the score from which an alignment gets a closer look
_NEAR_COPY, _SHORTEST_FRAGMENT = 0.8, 10
_CLOSE_IDENTITY, _CLOSE_SPAN, _CLOSE_EVALUE = 0.4, 0.75, 2e-5
_CLOSE_UNBIASED = 0.2  # an alignment that keeps less of its score is a shared tract and no more


def confirm_links(
    queries: Spaced,
    targets: Spaced,
    matches: Ints,
    most: Ints,
    nodes: Ints,
    parents: Ints,
    limits: tuple[float, float, float],
) -> Bools:
    """Which matches grow into a link, among those of each query's `most` first targets.

    A match whose two `nodes` have one root in `parents` could add nothing, and is not tried.
    `limits` are the identity, the coverage and the E-value.
    """
    linked = np.zeros(len(matches), bool)
    if len(matches):  # a small set is often spared compiling the aligner
        profile = plain_profile(queries)
        _confirm(queries, profile, targets, matches, most, nodes, parents, limits, linked)
    return linked


@kernel
def _confirm(
    queries: Spaced,
    profile: Profile,
    targets: Spaced,
    matches: Ints,
    most: Ints,
    nodes: Ints,
    parents: Ints,
    limits: tuple[float, float, float],
    linked: Bools,
) -> None:
    n = 0
    while n < len(matches):
        row, rank, anchors = matches[n, 0], 0, 0
        span = slice(queries.starts[row], queries.ends[row])
        query, found = queries.codes[span], Alignment(0, 0, 0, 0, 0, 0, 0)
        aligner = aligner_for(query, profile[span])
        while n < len(matches) and matches[n, 0] == row:
            other, here, there = matches[n, 1], matches[n, 3], matches[n, 4]
            if not rank or other != matches[n - 1, 1]:
                rank, anchors = rank + 1, 0
            ours, theirs, n = _root(parents, nodes[n, 0]), _root(parents, nodes[n, 1]), n + 1
            if ours == theirs or rank > most[row] or anchors == _ANCHORS:
                continue
            if anchors and passes_by(found, here, there):
                continue
            target, anchors = (
                targets.codes[targets.starts[other] : targets.ends[other]],
                anchors + 1,
            )
            for look in range(3):
                if look == 2:
                    # Within one long repeat every diagonal matches, and the 5-mer's may be short.
                    here, there = len(query) // 2, len(target) // 2
                drop = _FINAL_DROP if look == 1 else _FIRST_DROP
                latest = align_band(aligner, target, here, there, drop)
                found = latest if look < 2 else found
                if _similar(query, target, latest, limits):
                    linked[n - 1], parents[max(ours, theirs)] = True, min(ours, theirs)
                    break
                if found.score < _PROMISING or found.identical < limits[0] * found.columns:
                    break


@kernel(no_cpython_wrapper=True)
def _similar(
    query: Codes, target: Codes, found: Alignment, limits: tuple[float, float, float]
) -> bool:
    identity, coverage, evalue = limits
    shorter, covered = len(query), found.query_end - found.query_start
    if len(target) < shorter:
        shorter, covered = len(target), found.target_end - found.target_start
    if found.identical < identity * found.columns - 1e-9 or covered < coverage * shorter:
        return False
    longer = max(len(query), len(target))
    if found.identical >= _NEAR_COPY * min(max(shorter, _SHORTEST_FRAGMENT), longer):
        return True
    score = unbiased_score(query, target, found)
    close = found.identical >= _CLOSE_IDENTITY * found.columns and covered >= _CLOSE_SPAN * shorter
    if close and score >= _CLOSE_UNBIASED * found.score:
        score, evalue = found.score, max(evalue, _CLOSE_EVALUE)
    return significance(float(shorter), float(longer), score) >= -log(evalue)


@kernel(no_cpython_wrapper=True)
def _root(parents: Ints, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node
