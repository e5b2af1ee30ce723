"""The pairs of proteins that are worth aligning.

Stored models searched with this prefilter, so its results may not change.
"""

import numpy as np

from protloc import Context, Ints, Proteins
from protloc_plugins.engines.hmmer.seeds import SHAPES, index_seeds, match_seeds
from protloc_plugins.similarity.lookup import batches

_BLOCK_RESIDUES = 4_000_000  # the size of one index, which takes about 50 bytes a residue to build
_AGREEMENT, _LEAST_SCORE = 13, 42
_UNTHINNED = 1_000_000


def best_matches(queries: Proteins, targets: Proteins, most: int, context: Context) -> Ints:
    """Rows of query, target, score and an aligned place in each, for `most` targets a query."""

    def match(task: tuple[slice, slice, tuple[int, ...]], context: Context) -> Ints:
        ours, theirs, shape = task
        index = index_seeds(queries[ours], shape)
        other = index_seeds(targets[theirs], shape, index)
        found = match_seeds(index, other, _AGREEMENT, _LEAST_SCORE)
        found[:, :2] += ours.start, theirs.start
        return _best(found, most)

    tasks = [
        (ours, theirs, shape)
        for ours in batches(queries.lengths, _BLOCK_RESIDUES)
        for theirs in batches(targets.lengths, _BLOCK_RESIDUES)
        for shape in SHAPES
    ]
    held: list[Ints] = [np.empty((0, 5), dtype=np.int32)]
    with context.progress.task("Matching k-mers", len(tasks)) as advance:
        for found in context.stream(match, tasks):
            held.append(found)
            # Thinning whenever the pile has doubled keeps memory flat in a large database.
            if sum(map(len, held)) > 2 * len(held[0]) + _UNTHINNED:
                held = [_best(np.concatenate(held), most)]
            advance(1)
    return _best(np.concatenate(held), most)


def _best(matches: Ints, most: int) -> Ints:
    pairs = matches[:, 0].astype(np.int64) << 32 | matches[:, 1]
    order = np.lexsort((-matches[:, 2], pairs))
    best = matches[order[np.diff(pairs[order], prepend=-1) != 0]]
    by_score = np.lexsort((-best[:, 2], best[:, 0]))
    ranks = np.arange(len(best)) - np.searchsorted(best[:, 0], best[:, 0])
    kept: Ints = best[np.sort(by_score[ranks < most])]
    return kept
