"""Whether a file's residues are a protein's."""

import numpy as np

from protloc import ALPHABET, UNKNOWN, Codes

_MET = ALPHABET.index("M")


def locate(protein: Codes, residues: Codes) -> int | None:
    """Where the protein starts in `residues`, or None if they are another's.

    They may have leading Ms that a recipe trimmed from the protein. An unknown
    residue matches any, as programs differ in what they write for B, Z and U.
    """
    first = len(residues) - len(protein)
    if first < 0 or (residues[:first] != _MET).any():
        return None
    return None if len(_differences(protein, residues[first:])) else first


def disagreement(protein: Codes, residues: Codes) -> str:
    """How the residues differ from the protein's, in words."""
    if len(protein) != len(residues):
        return f"it has {len(residues):,} residues and the protein {len(protein):,}"
    place = _differences(protein, residues)[0]
    theirs, ours = ALPHABET[residues[place]], ALPHABET[protein[place]]
    return f"it has {theirs} at position {place + 1:,} and the protein {ours}"


def lookup_key(residues: Codes) -> bytes:
    """What a protein shares with its file, with or without leading Ms."""
    return residues.tobytes().lstrip(bytes([_MET]))


def _differences(ours: Codes, theirs: Codes) -> list[int]:
    known = (ours < UNKNOWN) & (theirs < UNKNOWN)
    places: list[int] = np.flatnonzero(known & (ours != theirs)).tolist()
    return places
