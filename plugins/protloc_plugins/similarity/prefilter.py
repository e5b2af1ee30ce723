"""The pairs of proteins that are worth aligning."""

from itertools import pairwise

import attrs
import numpy as np

from protloc import Context, Ints, Proteins
from protloc_plugins.similarity.seeds import SHAPES, index_seeds, match_seeds

BLOCK_RESIDUES = 4_000_000
"""The size of one index, which takes about 50 bytes a residue while it is built."""

_UNTHINNED = 1_000_000


@attrs.frozen(kw_only=True)
class Prefilter:
    """Finds pairs that share a k-mer in an ungapped match of at least `least_score`."""

    shapes: int = len(SHAPES)
    agreement: int = 13
    least_score: int = 45
    anchors: int = 1
    """The most diagonals to report for one pair."""
    most: int | None = None
    """The most matches to report for one query."""

    def matches(self, queries: Proteins, targets: Proteins | None, context: Context) -> Ints:
        """Rows of query, target, score and an aligned place in each; by pair, then best first.

        Without `targets`, each pair of queries is considered once.
        """
        within = targets is None
        others = queries if targets is None else targets

        def match(task: tuple[slice, slice, tuple[int, ...]], context: Context) -> Ints:
            ours, theirs, shape = task
            same = within and ours == theirs
            index = index_seeds(queries[ours], shape)
            other = index if same else index_seeds(others[theirs], shape, index)
            found = match_seeds(index, other, same, self.agreement, self.least_score)
            found[:, :2] += ours.start, theirs.start
            return self._best(found)

        tasks = [
            (ours, theirs, shape)
            for ours in _blocks(queries)
            for theirs in _blocks(others)
            for shape in SHAPES[: self.shapes]
            if not within or ours.start <= theirs.start
        ]
        held: list[Ints] = [np.empty((0, 5), dtype=np.int32)]
        with context.progress.task("Matching k-mers", len(tasks)) as advance:
            for found in context.stream(match, tasks):
                held.append(found)
                # Thinning whenever the pile has doubled keeps memory flat in a large database.
                if sum(map(len, held)) > 2 * len(held[0]) + _UNTHINNED:
                    held = [self._best(np.concatenate(held))]
                advance(1)
        return self._best(np.concatenate(held))

    def _best(self, matches: Ints) -> Ints:
        pairs = matches[:, 0].astype(np.int64) << 32 | matches[:, 1]
        order = np.lexsort((-matches[:, 2], pairs))
        matches, pairs = matches[order], pairs[order]
        diagonals = matches[:, 4] - matches[:, 3]
        new = (np.diff(pairs, prepend=-1) != 0) | (np.diff(diagonals, prepend=0) != 0)
        best: Ints = matches[new][_rank_in_runs(pairs[new]) < self.anchors]
        if self.most is not None:
            by_score = np.lexsort((-best[:, 2], best[:, 0]))
            best = best[np.sort(by_score[_rank_in_runs(best[:, 0]) < self.most])]
        return best


def _rank_in_runs(keys: Ints) -> Ints:
    """For sorted keys, how many equal ones come before each."""
    ranks: Ints = np.arange(len(keys)) - np.searchsorted(keys, keys)
    return ranks


def _blocks(proteins: Proteins) -> list[slice]:
    firsts = np.unique(np.cumsum(proteins.lengths) // BLOCK_RESIDUES, return_index=True)[1]
    return [slice(*span) for span in pairwise([*firsts.tolist(), len(proteins)])]
