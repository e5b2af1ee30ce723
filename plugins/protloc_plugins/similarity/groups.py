"""Groups of similar proteins, found without an outside program."""

import attrs
import numpy as np

from protloc import Bools, Codes, Context, Grouper, Ints, Proteins, kernel, param
from protloc_plugins.similarity.extension import (
    FINAL_DROP,
    FIRST_DROP,
    Alignment,
    align,
    significance,
    unbiased_score,
)
from protloc_plugins.similarity.prefilter import Prefilter

_PROMISING = 55  # the score from which an alignment gets a closer look
_NEAR = 10  # diagonals
_NEAR_COPY, _SHORTEST_FRAGMENT = 0.8, 10
_CLOSE_IDENTITY, _CLOSE_SPAN, _CLOSE_EVALUE = 0.4, 0.75, 2e-5
_CLOSE_UNBIASED = 0.2  # an alignment that keeps less of its score is a shared tract and no more
_MATCHES_A_TASK = 100_000


@attrs.frozen
class Similarity(Grouper):
    """Links proteins by local alignment, after a k-mer prefilter.

    Two proteins are linked if their alignment (BLOSUM62, gaps 11 + 1 a residue) reaches the
    identity asked for, counted over its columns with gaps; spans `coverage` of the shorter protein;
    and is no accident. For that it needs a pairwise E-value of at most `evalue` after allowing for
    biased composition; or, as fragments and repetitive proteins cannot reach that, 40% identity
    over 75% of the shorter protein at a plain E-value of 2e-5; or 80% of the shorter identical.
    """

    coverage: float = param(0.5, "Of the shorter protein.", above=0, at_most=1)
    evalue: float = param(1e-7, "The most for one pair, allowing for composition.", above=0)

    def groups(self, proteins: Proteins, identity: float, context: Context) -> Ints:
        firsts, copies = np.unique(proteins.identical(), return_inverse=True)
        distinct = proteins[firsts]
        matches = _prefilter(identity).matches(distinct, None, context)
        links = self._links(distinct, distinct, matches, identity, True, context)
        return _components(links, len(distinct))[copies]

    def related(
        self, queries: Proteins, targets: Proteins, identity: float, context: Context
    ) -> Bools:
        matches = _prefilter(identity).matches(queries, targets, context)
        known = set(targets.as_bytes())
        found = np.array([codes in known for codes in queries.as_bytes()], dtype=bool)
        found[self._links(queries, targets, matches, identity, False, context)[:, 0]] = True
        return found

    def _links(
        self,
        queries: Proteins,
        targets: Proteins,
        matches: Ints,
        identity: float,
        within: bool,
        context: Context,
    ) -> Ints:
        spans = [(one.codes, one.starts, one.ends) for one in (queries, targets)]
        limits = float(identity), self.coverage, self.evalue

        def link(part: Ints, context: Context) -> Ints:
            links: Ints = part[_confirm(spans[0], spans[1], part, within, limits), :2]
            return links

        parts = np.array_split(matches, len(matches) // _MATCHES_A_TASK + 1)
        return np.concatenate(context.map(link, parts, "Aligning"))


def _prefilter(identity: float) -> Prefilter:
    """Close relatives need fewer kinds of k-mer to be found."""
    return Prefilter(shapes=8 if identity < 0.5 else 4, anchors=3, most=300)


@kernel
def _confirm(
    queries: tuple[Codes, Ints, Ints],
    targets: tuple[Codes, Ints, Ints],
    matches: Ints,
    within: bool,
    limits: tuple[float, float, float],
) -> Bools:
    """Which matches grow into a link. One that could add nothing to those before is not tried."""
    linked = np.zeros(len(matches), dtype=np.bool_)
    parents = np.arange(len(queries[1]) + 1)
    anything = len(queries[1])  # without `within`, what a query with a relative is joined to
    found, tried = Alignment(0, 0, 0, 0, 0, 0, 0), (-1, -1)
    for n in range(len(matches)):
        row, other, _, here, there = matches[n].astype(np.int64)
        ours, theirs = _root(parents, row), _root(parents, other if within else anything)
        if ours == theirs or (tried == (row, other) and _passes_by(found, here, there)):
            continue
        query = queries[0][queries[1][row] : queries[2][row]]
        target = targets[0][targets[1][other] : targets[2][other]]
        found, tried = align(query, target, here, there, FIRST_DROP), (row, other)
        promising = found.score >= _PROMISING and found.identical >= limits[0] * found.columns
        if promising and not _similar(query, target, found, limits):
            found = align(query, target, here, there, FINAL_DROP)
        similar = _similar(query, target, found, limits)
        if promising and not similar:
            # Within one long repeat every diagonal matches, and the k-mers' may be a short one.
            centred = align(query, target, len(query) // 2, len(target) // 2, FIRST_DROP)
            similar = _similar(query, target, centred, limits)
        if similar:
            linked[n], parents[ours] = True, theirs
    return linked


@kernel
def _passes_by(found: Alignment, here: int, there: int) -> bool:
    """Whether two places are so near an alignment that they would only give it again."""
    first, last = found.target_start - found.query_start, found.target_end - found.query_end
    between = min(first, last) - _NEAR <= there - here <= max(first, last) + _NEAR
    return between and found.query_start <= here < found.query_end


@kernel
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
    return bool(significance(query, target, score) >= -np.log(evalue))


@kernel
def _root(parents: Ints, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@kernel
def _components(links: Ints, count: int) -> Ints:
    """For each of `count` nodes, the lowest that it is connected to."""
    parents = np.arange(count)
    for a, b in links.astype(np.int64):
        ours, theirs = _root(parents, a), _root(parents, b)
        parents[max(ours, theirs)] = min(ours, theirs)
    for node in range(count):
        parents[node] = parents[parents[node]]
    return parents
