"""Telling DNA and RNA from protein."""

from collections.abc import Iterable

import numpy as np

from protloc.data.arrays import Codes, Ints
from protloc.data.proteins import ALPHABET, UNKNOWN

DNA_NOTE = "DNA or RNA, not protein. Translate it first"

SHORTEST = 12
"""A shorter record spelled in ACGT may well be a peptide."""

_BASES = bytes(map(ALPHABET.index, "ACGT"))
_SPELLING = _BASES + bytes([ALPHABET.index("N"), UNKNOWN])
_IS_FOREIGN = np.array([code not in _SPELLING for code in range(UNKNOWN + 1)], dtype=np.int8)
_PROBES, _MOST_FOREIGN = 12, 3


def nucleotide_rows(codes: Codes, starts: Ints, ends: Ints) -> list[int]:
    """The records that are DNA or RNA. A dozen probes rule out nearly every protein."""
    rows = np.flatnonzero(ends - starts >= SHORTEST)
    places, steps = starts[rows], (ends - starts)[rows] // _PROBES
    foreign = np.zeros(len(rows), dtype=np.int8)
    for probe in range(_PROBES):
        foreign += _IS_FOREIGN.take(codes.take(places))
        places += steps
        if probe in (5, _PROBES - 1):
            kept = np.flatnonzero(foreign <= _MOST_FOREIGN)
            rows, places, steps, foreign = rows[kept], places[kept], steps[kept], foreign[kept]
    return [row for row in rows.tolist() if is_nucleotides(bytes(codes[starts[row] : ends[row]]))]


def is_nucleotides(codes: bytes) -> bool:
    """Nine letters in ten are A, C, G, T, U or N, with three bases; under 30, all, with four."""
    counts = [codes.count(base) for base in _BASES]
    bases = sum(count > 0.02 * sum(counts) for count in counts)
    others, known = len(codes.translate(None, _SPELLING)), len(codes) - codes.count(UNKNOWN)
    if known < 30:
        return known >= SHORTEST and not others and bases == 4
    return others <= known // 10 and bases >= 3


def all_could_be_nucleotides(records: Iterable[bytes]) -> bool:
    """Whether no record has a letter that only a protein has."""
    return not any(codes.translate(None, _SPELLING) for codes in records)
