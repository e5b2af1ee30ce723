"""The residues at fixed places from the two ends of a protein."""

import numpy as np

from protloc import Codes, Proteins


def lay_out_ends(proteins: Proteins, first: int, last: int, blank: int) -> Codes:
    """A row for each protein: its `first` residues, then its `last`, which may repeat them.

    Places past the other end of a short protein hold `blank`.
    """
    starts, ends = proteins.starts[:, None], proteins.ends[:, None]
    places = np.hstack([starts + np.arange(first), ends + np.arange(-last, 0)])
    inside = (places >= starts) & (places < ends)
    codes = np.full(places.shape, blank, dtype=np.uint8)
    codes[inside] = proteins.codes[places[inside]]
    return codes
