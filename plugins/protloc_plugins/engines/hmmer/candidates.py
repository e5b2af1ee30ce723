"""The few targets on which a costly search should spend its time."""

import numpy as np

from protloc import Codes, Context, Floats, Ints, Proteins, Search, kernel
from protloc_plugins.engines.hmmer.extension import DROP, align
from protloc_plugins.engines.hmmer.prefilter import best_matches
from protloc_plugins.similarity.alignment import significance, unbiased_score

_ALIGNED = 1000  # the most k-mer matches of one query that are aligned

# A contender for the best hit is among the first few, within a factor of the E-value asked for, and
# not far behind the leader.
_CONTENDERS, _LEEWAY, _OF_THE_LEADER = 5, 1e4, 0.8


def candidates(
    queries: Proteins, targets: Proteins, most: int, search: Search, context: Context
) -> list[Ints]:
    """For each query, the rows of at most `most` targets, by a quick gapped alignment."""
    matches = best_matches(queries, targets, max(most, _ALIGNED), context)
    spans = [(one.codes, one.starts, one.ends) for one in (queries, targets)]
    least = -np.log(_LEEWAY * search.evalue / len(targets))

    def choose(own: Ints, context: Context) -> Ints:
        strengths = _strengths(spans[0], spans[1], own)
        order = np.argsort(-strengths, kind="stable")[:most]
        if search.best_only:
            enough = max(least, _OF_THE_LEADER * strengths.max(initial=0))
            order = order[strengths[order] >= enough][:_CONTENDERS]
        return np.sort(own[order, 1])

    by_query = np.split(matches, np.searchsorted(matches[:, 0], np.arange(1, len(queries))))
    return context.map(choose, by_query)


@kernel
def _strengths(
    queries: tuple[Codes, Ints, Ints], targets: tuple[Codes, Ints, Ints], matches: Ints
) -> Floats:
    strengths = np.empty(len(matches))
    for n in range(len(matches)):
        row, other, _, here, there = matches[n].astype(np.int64)
        query = queries[0][queries[1][row] : queries[2][row]]
        target = targets[0][targets[1][other] : targets[2][other]]
        found = align(query, target, here, there, DROP)
        strengths[n] = significance(len(query), len(target), unbiased_score(query, target, found))
    return strengths
