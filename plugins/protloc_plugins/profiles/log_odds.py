"""A profile from the columns of a multiple alignment, after PSI-BLAST's construction."""

from functools import cache

import numpy as np

from protloc import ALPHABET, UNKNOWN, Codes, Floats, Profile, kernel
from protloc_plugins.similarity.substitution import BLOSUM62

GAP = UNKNOWN + 1

_PSEUDOCOUNTS = 10
_CODE_OF = {
    **{letter: code for code, letter in enumerate(ALPHABET)},
    **{"U": ALPHABET.index("C"), "O": ALPHABET.index("K")},
    **dict.fromkeys("-.~_", GAP),
}
_CODES = bytes(_CODE_OF.get(chr(byte).upper(), UNKNOWN) for byte in range(256))


def aligned_codes(letters: str) -> Codes:
    """The code of each letter of aligned text, or GAP."""
    return np.frombuffer(letters.encode("ascii", "replace").translate(_CODES), dtype=np.uint8)


def single_sequence_profile(residues: Codes) -> Profile:
    """The BLOSUM62 row of each residue: all that is known of a protein without homologues."""
    return BLOSUM62[residues, :UNKNOWN]


def alignment_profile(columns: Codes) -> Profile:
    """The profile of an alignment of shape (sequences, positions).

    Sequences get Henikoff's position-based weights. At each position the weighted frequencies f
    are mixed with the pseudocounts g that BLOSUM62 expects from them, as (a f + 10 g) / (a + 10).
    a is the mean number of different residues in a column, less one, but is no more than the other
    sequences present, so a position that one sequence alone covers gets its BLOSUM62 row.
    """
    weighted, counts = _count(np.ascontiguousarray(columns))
    depth, kinds = counts.sum(axis=1, keepdims=True), (counts > 0).sum(axis=1, keepdims=True)
    variety = kinds[depth > 1].mean() if (depth > 1).any() else 1
    evidence = np.maximum(np.minimum(depth, variety) - 1, 0)
    frequencies = weighted / np.maximum(weighted.sum(axis=1, keepdims=True), 1e-300)
    expected = frequencies @ np.exp2(BLOSUM62[:UNKNOWN, :UNKNOWN].astype(np.float64) / 2)
    odds = (evidence * frequencies / _background() + _PSEUDOCOUNTS * expected) / (
        evidence + _PSEUDOCOUNTS
    )
    scores: Profile = np.rint(2 * np.log2(np.where(depth > 0, odds, 2**-0.5))).astype(np.int8)
    return scores


@cache
def _background() -> Floats:
    """HMMER's residue frequencies, whose order is that of `ALPHABET`."""
    from pyhmmer import easel, plan7

    return np.array(plan7.Background(easel.Alphabet.amino()).residue_frequencies, dtype=np.float64)


@kernel
def _count(columns: Codes) -> tuple[Floats, Floats]:
    """Each residue's weighted and plain count at each position."""
    width = columns.shape[1]
    counts, weighted = np.zeros((width, GAP + 1)), np.zeros((width, GAP + 1))
    for sequence in columns:
        for place in range(width):
            counts[place, sequence[place]] += 1
    kinds = np.zeros(width)
    for place in range(width):
        for code in range(UNKNOWN):
            kinds[place] += counts[place, code] > 0
    for sequence in columns:
        weight, length = 0.0, 0
        for place in range(width):
            if sequence[place] < UNKNOWN:
                weight += 1 / (kinds[place] * counts[place, sequence[place]])
                length += 1
        for place in range(width):
            weighted[place, sequence[place]] += weight / max(length, 1)
    return weighted[:, :UNKNOWN], counts[:, :UNKNOWN]
