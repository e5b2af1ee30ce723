"""Pairs of residues at any distance."""

import attrs
import numpy as np

from protloc import (
    UNKNOWN,
    Codes,
    Context,
    Encoder,
    Features,
    Floats,
    Ints,
    Promises,
    Proteins,
    kernel,
)
from protloc.toolbox import check_feature_size
from protloc_plugins.encoders.composition import DIPEPTIDES


@attrs.frozen
class SkipDipeptide(Encoder):
    """The fraction of each ordered pair of residues, however far apart (ASDC).

    400 features, asdc.AA to asdc.YY: how often the first residue stands anywhere before the
    second, divided by the number of pairs of known residues. This is iFeatureOmega's adaptive skip
    dipeptide composition.
    """

    def encode(self, proteins: Proteins, context: Context) -> Features:
        check_feature_size(len(proteins), len(DIPEPTIDES))
        values = np.zeros((len(proteins), len(DIPEPTIDES)))
        _ordered_pairs(proteins.codes, proteins.starts, proteins.ends, values)
        return Features(values, [f"asdc.{pair}" for pair in DIPEPTIDES])

    def promises(self) -> Promises:
        return Promises(sums_to_one=True, bounds=(0, 1))


@kernel
def _ordered_pairs(codes: Codes, starts: Ints, ends: Ints, values: Floats) -> None:
    for row in range(len(starts)):
        later, known = np.zeros(UNKNOWN), 0
        for code in codes[starts[row] : ends[row]][::-1]:
            if code != UNKNOWN:
                for other in range(UNKNOWN):
                    values[row, code * UNKNOWN + other] += later[other]
                later[code] += 1
                known += 1
        for cell in range(values.shape[1]):
            values[row, cell] /= max(known * (known - 1) / 2, 1)
