"""BLOSUM62 and its statistics, in the order of protloc's residue codes."""

import numpy as np
from scoring_matrices.lib import ScoringMatrix

from protloc import ALPHABET, UNKNOWN

BLOSUM62 = np.full((UNKNOWN + 1, 32), -1, dtype=np.int8)
"""Scores in half bits by residue code. An unknown residue scores -1, as X does in PSI-BLAST."""
BLOSUM62[:UNKNOWN, :UNKNOWN] = np.array(ScoringMatrix.from_name("BLOSUM62").shuffle(ALPHABET))

GAP_OPEN, GAP_EXTEND = 11, 1

# The Karlin-Altschul parameters that BLAST prints for this matrix and these gap costs.
UNGAPPED_LAMBDA = 0.3176
GAPPED_LAMBDA, GAPPED_K = 0.267, 0.041
