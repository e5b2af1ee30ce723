"""Compositions in which an amino acid index weighs or groups the residues."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations, pairwise

import attrs
import numpy as np

from protloc import ALPHABET, Codes, Context, Features, Promises, Proteins
from protloc.toolbox import check_feature_size
from protloc_plugins.indices import IndexEncoder, normalised
from protloc_plugins.indices.aaindex import Scale
from protloc_plugins.kernels.counting import composition, pair_composition

GROUPS = "THMLB"
"""Top, high, middle, low and bottom."""

_ORDERLESS = Promises(unchanged_by=("shuffling", "reversal", "repetition"))


@attrs.frozen
class WeightedComposition(IndexEncoder):
    """The fraction of each residue times its value in an amino acid index.

    20 features an index: KYTJ820101.weighted.A and so on. From AAIndexLoc: Tantoso and Li,
    Amino Acids (2008).
    """

    def encode(self, proteins: Proteins, context: Context) -> Features:
        names = _names(self, proteins, "weighted", ALPHABET)
        values = composition(proteins)[:, None, :] * self.index_values()
        return Features(values.reshape(len(proteins), len(names)), names)

    def promises(self) -> Promises:
        return attrs.evolve(_ORDERLESS, bounds=(0, 1) if self.normalise == "range" else None)


@attrs.frozen
class GroupComposition(IndexEncoder):
    """The fraction of residues in each of five groups, by their values in an amino acid index.

    5 features an index: KYTJ820101.group.T, then H, M, L and B, from the top values to the bottom.
    The groups are the exact optimum of k-means on the 20 values, whatever `normalise` is. An index
    with fewer than five distinct values leaves the last groups empty. From AAIndexLoc: Tantoso and
    Li, Amino Acids (2008).
    """

    def encode(self, proteins: Proteins, context: Context) -> Features:
        names = _names(self, proteins, "group", GROUPS)
        groupings = map(five_groups, self.scales.values())
        return Features(np.hstack([composition(proteins, g, 5) for g in groupings]), names)

    def promises(self) -> Promises:
        return attrs.evolve(_ORDERLESS, bounds=(0, 1), sums_to_one=len(self.indices) == 1)


@attrs.frozen
class GroupDipeptide(IndexEncoder):
    """The fraction of adjacent pairs in each pair of the five groups of `group-composition`.

    25 features an index: KYTJ820101.pair.TT to KYTJ820101.pair.BB. Pairs overlap, and a protein
    without one has all zeros. From AAIndexLoc: Tantoso and Li, Amino Acids (2008).
    """

    def encode(self, proteins: Proteins, context: Context) -> Features:
        names = _names(self, proteins, "pair", [a + b for a in GROUPS for b in GROUPS])
        groupings = map(five_groups, self.scales.values())
        values = np.hstack([pair_composition(proteins, (0,), g, 5) for g in groupings])
        return Features(values, names)

    def promises(self) -> Promises:
        return Promises(bounds=(0, 1), sums_to_one=len(self.indices) == 1)


def _names(encoder: IndexEncoder, proteins: Proteins, kind: str, cells: Sequence[str]) -> list[str]:
    check_feature_size(len(proteins), len(encoder.indices) * len(cells))
    return [f"{index}.{kind}.{cell}" for index in encoder.indices for cell in cells]


@lru_cache(maxsize=1024)
def five_groups(scale: Scale) -> Codes:
    """The group of each residue, from 0 for the highest values, with the least sum of squares.

    On a line the best groups are runs of the sorted values, so all 3,876 sets of cuts are tried.
    """
    values = normalised(np.array([scale]), "range")[0]
    negated, level_of, counts = np.unique(-values, return_inverse=True, return_counts=True)
    sums, sizes = (np.append(0, np.cumsum(each)) for each in (counts * negated, counts))
    cuts = combinations(range(1, len(counts)), min(len(GROUPS), len(counts)) - 1)
    edges = np.array([(0, *inner, len(counts)) for inner in cuts])
    between = sum((sums[b] - sums[a]) ** 2 / (sizes[b] - sizes[a]) for a, b in pairwise(edges.T))
    # Rounding error must not decide between equal optima, or models would differ by machine.
    best = edges[np.argmax(between >= np.max(between) - 1e-10)]
    return (np.searchsorted(best, level_of, side="right") - 1).astype(np.uint8)
