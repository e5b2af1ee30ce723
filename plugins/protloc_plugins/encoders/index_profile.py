"""Amino acid indices along the protein, at a fixed number of places."""

from functools import lru_cache
from typing import ClassVar

import attrs
import numpy as np

from protloc import (
    UNKNOWN,
    Codes,
    Context,
    Features,
    Floats,
    Ints,
    Promises,
    Proteins,
    kernel,
    param,
)
from protloc.toolbox import check_feature_size
from protloc_plugins.indices import IndexEncoder


@attrs.frozen
class IndexProfile(IndexEncoder):
    """The mean of each amino acid index over consecutive parts of the protein.

    parts x indices features, part by part: 1.KYTJ820101, 2.KYTJ820101 and so on. Part j, from 0,
    of a protein of L residues starts at floor(j L / parts). A protein shorter than `parts` is
    first stretched by repeating its residues, the earlier ones taking the extra copies: AMKMSF
    becomes AAMMKKMMSF for 10 parts. A part without a known residue gets the index's mean over
    the 20 residues. From pSLIP: Sarda et al., BMC Bioinformatics 6:152 (2005).
    """

    worth_keeping: ClassVar[bool] = False

    parts: int = param(50, "The number of parts.", at_least=1)

    def encode(self, proteins: Proteins, context: Context) -> Features:
        width = self.parts * len(self.indices)
        check_feature_size(len(proteins), width)
        values = np.empty((len(proteins), width))
        scales = self.index_values()
        _part_means(proteins.codes, proteins.starts, proteins.ends, scales, self.parts, values)
        return Features(values, _names(self.indices, self.parts))

    def promises(self) -> Promises:
        return Promises(bounds=(0, 1) if self.normalise == "range" else None)


@lru_cache(maxsize=8)
def _names(indices: tuple[str, ...], parts: int) -> tuple[str, ...]:
    return tuple(f"{part}.{index}" for part in range(1, parts + 1) for index in indices)


@kernel
def _part_means(
    codes: Codes, starts: Ints, ends: Ints, scales: Floats, parts: int, values: Floats
) -> None:
    firsts, lasts = np.empty(parts, dtype=np.int64), np.empty(parts, dtype=np.int64)
    for row in range(len(starts)):
        protein = codes[starts[row] : ends[row]]
        _place_parts(len(protein), firsts, lasts)
        for index, scale in enumerate(scales):
            neutral = scale.mean()
            for part in range(parts):
                total, known = 0.0, 0
                for place in range(firsts[part], lasts[part]):
                    if protein[place] != UNKNOWN:
                        total += scale[protein[place]]
                        known += 1
                values[row, part * len(scales) + index] = total / known if known else neutral


@kernel
def _place_parts(length: int, firsts: Ints, lasts: Ints) -> None:
    """Part j is residues firsts[j]:lasts[j]. Stretching makes parts share a residue."""
    parts = len(firsts)
    if 0 < length < parts:
        part = 0
        copies, extra = divmod(parts, length)
        for place in range(length):
            for _ in range(copies + (place < extra)):
                firsts[part], lasts[part] = place, place + 1
                part += 1
    else:
        for part in range(parts):
            lasts[part] = (part + 1) * length // parts
            firsts[part] = lasts[part - 1] if part else 0
