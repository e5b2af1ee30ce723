"""Proteins as the two arrays that a model file keeps of them."""

import numpy as np

from protloc import Codes, Ints, Proteins


def packed(proteins: Proteins) -> tuple[Codes, Ints]:
    """The residues end to end, and the length of each protein."""
    return np.frombuffer(b"".join(proteins.as_bytes()), dtype=np.uint8), proteins.lengths


def unpacked(codes: Codes, lengths: Ints) -> Proteins:
    return Proteins.from_lengths(codes, lengths, [""] * len(lengths))
