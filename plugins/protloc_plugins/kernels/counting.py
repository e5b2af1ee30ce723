"""Counts of residues and of words, in any reduced alphabet.

`groups` holds the group, below `size`, of each of the 20 residues. Words overlap, and one that
holds an unknown residue is not counted.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from protloc import ALPHABET, UNKNOWN, Codes, Floats, Ints, Proteins, kernel
from protloc.toolbox import Notes, check_feature_size

RESIDUES = np.arange(len(ALPHABET), dtype=np.uint8)
"""The grouping that gives each residue a group of its own."""


def composition(
    proteins: Proteins, groups: Codes = RESIDUES, size: int = len(ALPHABET), shares: bool = True
) -> Floats:
    """Each group's share of the known residues, or its count: shape (proteins, size)."""
    values = np.zeros((len(proteins), size))
    _composition(proteins.codes, proteins.starts, proteins.ends, groups, shares, values)
    return values


def pair_composition(
    proteins: Proteins,
    gaps: Sequence[int] = (0,),
    groups: Codes = RESIDUES,
    size: int = len(ALPHABET),
) -> Floats:
    """Each ordered pair's share of the known pairs at each gap: (proteins, gaps * size * size)."""
    return word_composition(proteins, 2, gaps, groups, size)[0]


def word_composition(
    proteins: Proteins,
    k: int,
    gaps: Sequence[int] = (0,),
    groups: Codes = RESIDUES,
    size: int = len(ALPHABET),
    by_peak: bool = False,
) -> tuple[Floats, Ints]:
    """Each word's share of the known words at each gap, and how many those are.

    The shapes are (proteins, gaps * size**k) and (proteins, gaps). A gap is the number of residues
    between neighbouring letters of a word. With `by_peak`, a value is (count - min) / max instead.
    """
    check_feature_size(len(proteins), len(gaps) * size**k)
    values = np.zeros((len(proteins), len(gaps), size**k))
    totals = np.empty((len(proteins), len(gaps)), dtype=np.int64)
    letters = np.append(groups, size**k).astype(np.uint32)
    steps = np.array(gaps, dtype=np.int64) + 1
    spans = proteins.codes, proteins.starts, proteins.ends
    _words(*spans, longest(proteins), letters, size, k, steps, by_peak, values, totals)
    return values.reshape(len(proteins), len(gaps) * size**k), totals


def sparse_word_composition(proteins: Proteins, k: int, groups: Codes, size: int) -> Any:
    """As `word_composition` without gaps, as a CSR array. size**k must fit in 63 bits."""
    from scipy import sparse

    words = np.empty(int(np.maximum(proteins.lengths - k + 1, 0).sum()), dtype=np.int64)
    pointers = np.zeros(len(proteins) + 1, dtype=np.int64)
    _list_words(proteins.codes, proteins.starts, proteins.ends, groups, size, k, words, pointers)
    totals, words = np.diff(pointers), words[: pointers[-1]]
    values = sparse.csr_array((np.ones(len(words)), words, pointers), (len(proteins), size**k))
    values.sum_duplicates()
    values.data /= np.repeat(totals, np.diff(values.indptr))
    return values


def longest(proteins: Proteins) -> int:
    """The room that a kernel needs to hold any one of the proteins."""
    return int(proteins.lengths.max(initial=0))


def too_short(
    proteins: Proteins, least: int, what: str, remedy: Callable[[int], str | None]
) -> Notes:
    """A note for each protein of under `least` residues. A segment is as short as it was asked.

    `remedy` gives the KEY=VALUE that fits a length, if any does.
    """
    lengths = proteins.whole().lengths
    rows = np.flatnonzero(lengths < least)
    short = lengths[rows].tolist()
    advice = {
        n: f": --set {setting} would fit" if (setting := remedy(n)) else "" for n in set(short)
    }
    return {
        row: f"too short for {what}{advice[n]}" for row, n in zip(rows.tolist(), short, strict=True)
    }


@kernel
def _composition(
    codes: Codes, starts: Ints, ends: Ints, groups: Codes, shares: bool, values: Floats
) -> None:
    counts = np.zeros(UNKNOWN + 1, dtype=np.int64)
    for row in range(len(starts)):
        for place in range(np.uint64(starts[row]), np.uint64(ends[row])):
            counts[codes[place]] += 1
        known = max(ends[row] - starts[row] - counts[UNKNOWN], 1) if shares else 1
        counts[UNKNOWN] = 0
        for code in range(UNKNOWN):
            values[row, groups[code]] += counts[code]
            counts[code] = 0
        for group in range(values.shape[1]):
            values[row, group] /= known


@kernel
def _words(
    codes: Codes,
    starts: Ints,
    ends: Ints,
    room: int,
    letters: Ints,
    size: int,
    k: int,
    steps: Ints,
    by_peak: bool,
    values: Floats,
    totals: Ints,
) -> None:
    # An unknown residue is the letter `width`. It drives its words to the cell past the end,
    # which spares the loops a branch.
    width, base = np.uint32(values.shape[2]), np.uint32(size)
    counts = np.zeros(width + 1, dtype=np.int32)
    spelled, words = np.empty(room, dtype=np.uint32), np.empty(room, dtype=np.uint32)
    for row in range(len(starts)):
        protein = codes[starts[row] : ends[row]]
        for place in range(len(protein)):
            spelled[place] = letters[protein[place]]
        for block in range(len(steps)):
            count = max(len(protein) - (k - 1) * steps[block], 0)
            for place in range(count):
                words[place] = spelled[place]
            for letter in range(1, k):
                later = spelled[letter * steps[block] :]
                for place in range(count):
                    words[place] = min(np.uint32(words[place] * base + later[place]), width)
            for place in range(count):
                counts[words[place]] += 1
            totals[row, block] = count - counts[width]
            counts[width] = 0
            floor, divisor = 0, max(totals[row, block], 1)
            if by_peak:
                floor, divisor = count, 1
                for cell in range(width):
                    floor, divisor = min(floor, counts[cell]), max(divisor, counts[cell])
            out = values[row, block]
            if 4 * count < width:  # a peptide fills few cells, and the rest are zero already
                for place in range(count):
                    word = words[place]
                    if counts[word]:
                        out[word] = counts[word] / divisor
                        counts[word] = 0
            else:
                for cell in range(width):
                    out[cell] = (counts[cell] - floor) / divisor
                    counts[cell] = 0


@kernel
def _list_words(
    codes: Codes,
    starts: Ints,
    ends: Ints,
    groups: Codes,
    size: int,
    k: int,
    words: Ints,
    pointers: Ints,
) -> None:
    leading, count = size ** (k - 1), 0
    for row in range(len(starts)):
        word, run = 0, 0
        for place in range(starts[row], ends[row]):
            if codes[place] == UNKNOWN:
                word, run = 0, 0
                continue
            word, run = word * size + groups[codes[place]], run + 1
            if run >= k:
                words[count] = word
                count += 1
                word -= leading * groups[codes[place - k + 1]]
        pointers[row + 1] = count
