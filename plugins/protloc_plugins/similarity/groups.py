"""Groups of similar proteins, found without an outside program."""

import attrs
import numpy as np

from protloc import Bools, Context, Grouper, Ints, Proteins, param
from protloc_plugins.similarity.bias import bias_of, plain_profile, without_bias
from protloc_plugins.similarity.links import confirm_links
from protloc_plugins.similarity.lookup import SHAPES, Index, batches, index_proteins, spaced
from protloc_plugins.similarity.matches import QUERY_RESIDUES, Needs, find_matches

TARGET_RESIDUES = 8_000_000
"""How many are indexed at once, at 8 bytes for each shape."""

_LEAST_MATCH, _PEPTIDE_SCORE = 45, 3  # the score that a match needs, or this much a residue
_MOST_BIAS = 3  # what may be taken off a pair's score, so that copies of a repeat still match
_PEPTIDE, _BIASED = 30, 1.0  # the length below, and the mean bias from which, a protein is that

# By the kind of query: the classes beside a 5-mer that must agree, the depth of matches, and the
# most targets to align. A protein of biased composition matches everything of its kind by chance,
# and can be linked only with close relatives.
_EFFORT = np.array([(9, 20, 60), (6, 20, 60), (12, 4, 5)])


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
        keys = [(-len(codes), codes) for codes in proteins[firsts].as_bytes()]
        order = np.array(sorted(range(len(keys)), key=keys.__getitem__), dtype=np.int64)
        distinct = proteins[firsts[order]]
        links = self._links(distinct, distinct, identity, True, context)
        return _components(order[links], len(order))[copies]

    def related(
        self, queries: Proteins, targets: Proteins, identity: float, context: Context
    ) -> Bools:
        known = set(targets.as_bytes())
        found = np.array([codes in known for codes in queries.as_bytes()], dtype=bool)
        found[self._links(queries, targets, identity, False, context)[:, 0]] = True
        return found

    def _links(
        self, queries: Proteins, targets: Proteins, identity: float, within: bool, context: Context
    ) -> Ints:
        """Pairs of a query and a target: enough to connect all that are similar.

        With `within` both are one set, longest first, and a query searches those before it.
        Otherwise a query needs one link at most.
        """
        shapes = list(SHAPES if identity < 0.5 else SHAPES[:2])  # close relatives are easier
        # Threads share this. A join that one of them overwrites only costs another alignment.
        parents = np.arange(len(queries) + 1)

        def search(block: slice, context: Context) -> list[Ints]:
            theirs, first = spaced(targets[block]), block.start if within else 0
            indexes = context.map(lambda shape, _: index_proteins(theirs, shape), shapes)

            def link(batch: slice, context: Context) -> Ints:
                ours = queries[first + batch.start : first + batch.stop]
                before = np.arange(batch.start, batch.stop) if within else None
                matches, most = _candidates(ours, indexes, before)
                pairs: Ints = matches[:, :2] + (first + batch.start, block.start)
                nodes = pairs if within else np.where((True, False), pairs, len(queries))
                limits = float(identity), self.coverage, self.evalue
                return pairs[
                    confirm_links(spaced(ours), theirs, matches, most, nodes, parents, limits)
                ]

            tasks = batches(queries[first:].lengths, QUERY_RESIDUES)
            return context.map(link, tasks, "Comparing proteins")

        blocks = batches(targets.lengths, TARGET_RESIDUES)
        links = [found for block in blocks for found in search(block, context.local)]
        return np.concatenate([np.empty((0, 2), np.int64), *links])


def _candidates(proteins: Proteins, indexes: list[Index], before: Ints | None) -> tuple[Ints, Ints]:
    """Matches with the targets `before` a row for each query, or with all; and how many to try."""
    queries, targets, lengths = spaced(proteins), indexes[0], proteins.lengths
    bias = bias_of(queries)
    biased = np.add.reduceat(bias, queries.starts, dtype=np.int64) >= _BIASED * lengths
    agreements, depths, most = _EFFORT[np.where(lengths < _PEPTIDE, 1, 2 * biased)].T.copy()
    stops = np.full(len(lengths), len(targets.codes))
    if before is None:
        lengths = np.minimum(lengths, np.min(targets.ends - targets.starts))
    else:
        stops = np.append(targets.starts, stops[0]).take(before, mode="clip")
    needs = Needs(agreements, np.clip(_PEPTIDE_SCORE * lengths, 1, _LEAST_MATCH), stops, depths)
    scores = without_bias(plain_profile(queries), np.minimum(bias, _MOST_BIAS), queries)
    return find_matches(indexes, queries, scores, needs), most


def _components(links: Ints, count: int) -> Ints:
    """For each of `count` nodes, the lowest that it is connected to."""
    lowest = np.arange(count)
    while len(links := links[links[:, 0] != links[:, 1]]):
        np.minimum.at(lowest, links.max(axis=1), links.min(axis=1))
        while (lowest != lowest[lowest]).any():
            lowest = lowest[lowest]
        links = lowest[links]
    return lowest
