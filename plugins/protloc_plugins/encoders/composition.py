"""Fractions of residues and of adjacent pairs."""

import attrs
import numpy as np

from protloc import ALPHABET, Context, Encoder, Features, Promises, Proteins
from protloc_plugins.kernels.counting import composition, pair_composition, word_composition

DIPEPTIDES = tuple(first + second for first in ALPHABET for second in ALPHABET)
ORDERLESS_SHARES = Promises(
    sums_to_one=True, bounds=(0, 1), unchanged_by=("shuffling", "reversal", "repetition")
)

_CODONS = np.array([4, 2, 2, 2, 2, 4, 2, 3, 2, 6, 1, 2, 4, 2, 6, 6, 4, 4, 1, 2])
"""How many of the standard genetic code's 61 sense codons spell each residue of ALPHABET."""


@attrs.frozen
class Composition(Encoder):
    """The fraction of each residue.

    20 features, A to Y: the residue's count divided by the number of known residues.
    """

    def encode(self, proteins: Proteins, context: Context) -> Features:
        return Features(composition(proteins), tuple(ALPHABET))

    def promises(self) -> Promises:
        return ORDERLESS_SHARES


@attrs.frozen
class Dipeptide(Encoder):
    """The fraction of each pair of adjacent residues.

    400 features, AA to YY: the pair's count divided by the number of pairs of known residues.
    Pairs overlap, so AAAA has AA = 1. A protein without a pair has all zeros.
    """

    def encode(self, proteins: Proteins, context: Context) -> Features:
        return Features(pair_composition(proteins), DIPEPTIDES)

    def promises(self) -> Promises:
        return Promises(sums_to_one=True, bounds=(0, 1))


@attrs.frozen
class Dde(Encoder):
    """Each dipeptide's deviation from the mean that the genetic code leads one to expect (DDE).

    400 features, dde.AA to dde.YY: (f - p) / sqrt(p (1 - p) / n). f is the pair's fraction of the
    n known pairs, and p the product of its residues' shares of the 61 sense codons. A protein
    without a pair has all zeros. From doi:10.1089/omi.2015.0095.
    """

    def encode(self, proteins: Proteins, context: Context) -> Features:
        values, pairs = word_composition(proteins, 2)
        expected = np.outer(_CODONS, _CODONS).ravel() / _CODONS.sum() ** 2
        values -= expected
        values *= 1 / np.sqrt(expected * (1 - expected))
        values *= np.sqrt(pairs)
        values[pairs[:, 0] == 0] = 0  # rather than -0
        return Features(values, [f"dde.{pair}" for pair in DIPEPTIDES])
