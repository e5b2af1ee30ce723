"""BLOSUM62 and its statistics, in the order of protloc's residue codes."""

import numpy as np

from protloc import UNKNOWN, Floats, Ints
from protloc_plugins.constants import by_residue

BLOSUM62 = np.full((UNKNOWN + 1, 32), -1, dtype=np.int8)
"""Scores in half bits by residue code. An unknown residue scores -1, as X does in PSI-BLAST."""
BLOSUM62[:UNKNOWN, :UNKNOWN] = by_residue("residue_vectors", "blosum62")

GAP_OPEN, GAP_EXTEND = 11, 1

# The Karlin-Altschul parameters that BLAST prints for this matrix and these gap costs.
UNGAPPED_LAMBDA = 0.3176
GAPPED_LAMBDA, GAPPED_K = 0.267, 0.041


def bit_scores(scores: Ints | Floats) -> Floats:
    """Gapped scores in bits, as BLAST reports them."""
    bits: Floats = (GAPPED_LAMBDA * scores - np.log(GAPPED_K)) / np.log(2)
    return bits
