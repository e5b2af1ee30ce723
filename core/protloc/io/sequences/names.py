"""Names of genes that are spelled in residue letters, such as KRAS.

Letters cannot tell one from a peptide, so it is read as one, and doubted where it is predicted.
"""

import numpy as np

from protloc.data.arrays import Bools
from protloc.data.notes import Notes
from protloc.data.proteins import ALPHABET, Proteins
from protloc.io.sequences.wrapping import GENE_NAME

_NOTE = "too short for a protein. If it is a gene's name, bring the sequence instead"


def possible_names(proteins: Proteins, called: Bools) -> Notes:
    """A note for each sequence that is as short as a name, but for a `called` one with a start."""
    lengths = proteins.lengths
    short = (lengths > 1) & (lengths <= GENE_NAME) & proteins.has_known_residue()
    rows = np.flatnonzero(short)
    started = called[rows] & (proteins.codes[proteins.starts[rows]] == ALPHABET.index("M"))
    return dict.fromkeys(rows[~started].tolist(), _NOTE)
