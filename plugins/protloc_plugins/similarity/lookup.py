"""An index of proteins by their spaced 5-mers in a reduced alphabet.

Each 5-mer is filed with the classes of the 16 residues beside it, as a plane for each of a class's
two bits. A search compares those first, so that few places are ever read in the sequences.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from protloc import ALPHABET, UNKNOWN, Codes, Ints, Proteins, UserError, kernel
from protloc_plugins.similarity.lanes import WIDTH


def reduced(groups: str) -> Codes:
    """The group of each residue code. The unknown residue gets 15."""
    group_of = {letter: n for n, group in enumerate(groups.split()) for letter in group}
    return np.array([*(group_of[letter] for letter in ALPHABET), 15], dtype=np.uint8)


SEED_LETTERS, SEED_SIZE = reduced("A C DE FWY G H IV KR LM NQ P ST"), 12

SHAPES = np.array([(0, 1, 2, 4, 6), (0, 1, 2, 3, 4), (0, 1, 4, 7, 8)])
"""The places that each kind of 5-mer reads. More kinds find more distant relatives."""

BETWEEN = UNKNOWN + 1
"""The code that parts two sequences, and ends any match."""

_KINDS, _SIDE = SEED_SIZE**5, 8
_CLASSES = reduced("CFILMVWY AST DEHKNQR GP") & 3
_MOST_RESIDUES = 2**31 - 1
_RESIDUES_AT_ONCE = 2**20


class Spaced(NamedTuple):
    """Proteins end to end, with `BETWEEN` before and after each."""

    codes: Codes
    starts: Ints
    ends: Ints


class Words(NamedTuple):
    """For each place, the number of its 5-mer or -1, and the two planes of what lies beside it."""

    numbers: Ints
    low_bits: Ints
    high_bits: Ints


class Index(NamedTuple):
    """The places in `codes` of 5-mer `n` are entries `bounds[n]:bounds[n + 1]`, in order."""

    codes: Codes
    starts: Ints
    ends: Ints
    shape: Ints
    bounds: Ints
    places: Ints
    low_bits: Ints
    high_bits: Ints

    @property
    def proteins(self) -> Spaced:
        return Spaced(self.codes, self.starts, self.ends)


def spaced(proteins: Proteins) -> Spaced:
    ends = np.cumsum(proteins.lengths + 1)
    if ends.max(initial=0) >= _MOST_RESIDUES:
        raise UserError(
            f"{proteins.lengths.sum():,} residues are too many to search in this process, which "
            f"takes {_MOST_RESIDUES:,}. Take fewer proteins, or the engine mmseqs."
        )
    starts, text = ends - proteins.lengths, bytes([BETWEEN]).join([b"", *proteins.as_bytes(), b""])
    # All is read-only, as when it is mapped from a file, so that kernels compile once.
    starts.flags.writeable = ends.flags.writeable = False
    return Spaced(np.frombuffer(text, np.uint8), starts, ends)


def batches(lengths: Ints, residues: int) -> list[slice]:
    """Runs of proteins that hold about this many residues each."""
    firsts = np.unique(np.cumsum(lengths) // residues, return_index=True)[1]
    return [slice(*span) for span in pairwise([*firsts.tolist(), len(lengths)])]


def words_of(proteins: Spaced, shape: Ints, every: int = 1) -> Words:
    """The 5-mers at each `every`-th residue of each protein, from before the first one on."""
    size = proteins.ends[-1] - proteins.starts[0] + 2
    words = Words(np.full(size, -1, np.int32), np.zeros(size, np.int16), np.zeros(size, np.int16))
    _read_words(*proteins, tuple(shape.tolist()), every, *words)
    return words


def index_proteins(proteins: Spaced, shape: Ints = SHAPES[0], every: int = 1) -> Index:
    """An index of the 5-mers at each `every`-th residue, at 8 bytes each."""
    codes, starts, ends = proteins
    parts = [Spaced(codes, starts[n], ends[n]) for n in batches(ends - starts, _RESIDUES_AT_ONCE)]
    counts = np.zeros(_KINDS + 1, np.int64)
    for part in parts:
        counts += np.bincount(words_of(part, shape, every).numbers + 1, minlength=len(counts))
    bounds = (np.cumsum(counts) - counts[0]).astype(np.int32)
    places, free = np.empty(bounds[-1], np.int32), bounds.copy()
    planes = np.zeros((2, len(places) + WIDTH), np.int16)
    for part in parts:
        _file_words(*words_of(part, shape, every), part.starts[0] - 1, free, places, planes)
    index = Index(*proteins, shape.copy(), bounds, places, planes[0], planes[1])
    for array in index:
        array.flags.writeable = False
    return index


@kernel
def _read_words(
    codes: Codes,
    starts: Ints,
    ends: Ints,
    shape: tuple[int, ...],
    every: int,
    numbers: Ints,
    low_bits: Ints,
    high_bits: Ints,
) -> None:
    # Beyond its ends every protein reads the same, so that short peptides can match each other.
    span, origin = shape[-1] + 1, starts[0] - 1
    for row in range(len(starts)):
        low = high = 0
        wanted, end = starts[row], ends[row]
        for place in range(starts[row] + 1 - span - _SIDE, end - span + 1):
            last = place + span + _SIDE - 1
            letter = int(_CLASSES[codes[last] if last < end else np.uint8(UNKNOWN)])
            low, high = low << 1 | letter & 1, high << 1 | letter >> 1
            if place == wanted:
                number, known, wanted = 0, True, wanted + every
                for step in shape:
                    code = codes[np.uint64(place + step)]
                    number, known = (
                        number * SEED_SIZE + SEED_LETTERS[code],
                        known & (code < UNKNOWN),
                    )
                numbers[place - origin] = number if known else -1
                low_bits[place - origin] = low >> span & 0xFF00 | low & 0xFF
                high_bits[place - origin] = high >> span & 0xFF00 | high & 0xFF


@kernel
def _file_words(
    numbers: Ints, lows: Ints, highs: Ints, origin: int, free: Ints, places: Ints, planes: Ints
) -> None:
    for place in range(len(numbers)):
        if numbers[place] >= 0:
            entry = free[numbers[place]]
            free[numbers[place]] += 1
            places[entry] = origin + place
            planes[0, entry], planes[1, entry] = lows[place], highs[place]
