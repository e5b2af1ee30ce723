"""What a model keeps of its training proteins, so that a test can recognise their relatives.

A sketch holds one bit a residue: hydrophobic or not. No sequence can be read back from that, yet
relatives keep the pattern. Each row is a piece of a protein: its length, then 256 bits. Sketches
are joined by concatenating their rows.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from protloc.data.arrays import Bools, Codes, Ints
from protloc.data.proteins import ALPHABET, Proteins
from protloc.running.jit import kernel

Sketch: TypeAlias = NDArray[np.uint64]

_HYDROPHOBIC = np.array([letter in "ACFILMVWY" for letter in ALPHABET + "X"], dtype=np.uint8)
_PIECE = 256
_MOST_PIECES = 50_000  # beyond this, each protein keeps only its middle piece
_SEED, _FLANK, _MOST_UNLIKE = 16, 24, 13
_STRETCH = 16  # residues within which composition is taken as given
_SHORT = 80
_MARGIN = 6.0  # -ln of the share of strangers that may match by chance


def sketch_of(proteins: Proteins) -> Sketch:
    """The sketch of training proteins: 32 bytes for each 256 residues, or for each protein."""
    proteins = proteins.without_initial_met(run=True)
    lengths = proteins.lengths
    counts = -(-lengths // _PIECE)
    if counts.sum() > _MOST_PIECES:
        counts = np.minimum(counts, 1)
    rows = np.repeat(np.arange(len(proteins)), counts)
    number = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)
    spare, gaps = np.maximum(lengths - _PIECE, 0)[rows], counts[rows] - 1
    starts = np.where(gaps > 0, spare * number // np.maximum(gaps, 1), spare // 2)
    pieces = proteins[rows].segment(starts, starts + _PIECE)
    bits = np.zeros((len(pieces), _PIECE), dtype=np.uint8)
    for row, codes in zip(bits, pieces.as_bytes(), strict=True):
        row[: len(codes)] = _HYDROPHOBIC[np.frombuffer(codes, np.uint8)]
    words = np.packbits(bits, axis=1).view("<u8")
    # Sorted rows do not tell which pieces belong together.
    return np.unique(np.column_stack([pieces.lengths.astype(np.uint64), words]), axis=0)


def resemble(queries: Proteins, sketch: Sketch) -> Bools:
    """Which queries follow the pattern of some piece more closely than chance would explain."""
    queries = queries.without_initial_met(run=True)
    sizes = np.minimum(sketch[:, 0], _PIECE).astype(np.int64)
    pieces = np.unpackbits(sketch[:, 1:].astype("<u8", order="C").view(np.uint8), axis=1)
    codes, lengths = np.frombuffer(b"".join(queries.as_bytes()), np.uint8), queries.lengths
    bits, bounds = _HYDROPHOBIC[codes], np.append(0, np.cumsum(lengths))
    needed = np.log(1.0 + sizes.sum() * lengths) + _MARGIN
    found = _search(bits, bounds, needed, pieces, sizes)
    # A peptide is too short to stand out among all places, but it can among peptides of its size.
    for length in np.unique(lengths[~found & (lengths <= _SHORT) & (lengths >= _SEED)]):
        peers = pieces[sizes == length, :length]
        for row in np.flatnonzero(~found & (lengths == length)) if len(peers) else ():
            own = bits[bounds[row] : bounds[row + 1]]
            nearest = peers[(peers != own).sum(axis=1).argmin()]
            found[row] = _surprise(own, nearest) >= np.log(len(peers)) + _MARGIN
    return found


@kernel
def _search(bits: Codes, bounds: Ints, needed: Any, pieces: Codes, sizes: Ints) -> Bools:
    """Files the queries' windows by their seeds, and looks up those of each piece."""
    windows = np.empty(len(bits), dtype=np.int64)
    for row in range(len(needed)):
        windows[bounds[row] : bounds[row + 1]] = _windows(bits[bounds[row] : bounds[row + 1]])
    seeds = windows >> _FLANK & 2**_SEED - 1
    firsts = np.zeros(2**_SEED + 1, dtype=np.int64)
    for seed in seeds:
        firsts[seed + 1] += 1
    firsts = np.cumsum(firsts)
    free, filed, places = firsts.copy(), np.empty_like(windows), np.empty_like(windows)
    owners = np.empty(len(bits), dtype=np.int32)
    for row in range(len(needed)):
        for place in range(bounds[row], bounds[row + 1]):
            entry = free[seeds[place]]
            filed[entry], places[entry], owners[entry] = windows[place], place - bounds[row], row
            free[seeds[place]] += 1
    found, tried = np.zeros(len(needed), dtype=np.bool_), np.full((len(needed), 2), -1)
    for number in range(len(pieces)):
        piece = pieces[number, : sizes[number]]
        for there, window in enumerate(_windows(piece)):
            seed = window >> _FLANK & 2**_SEED - 1
            if not 3 <= _count_bits(seed) <= _SEED - 3:  # any two tracts or helices look alike
                continue
            for entry in range(firsts[seed], firsts[seed + 1]):
                if _count_bits(filed[entry] ^ window) > _MOST_UNLIKE:
                    continue
                row, shift = owners[entry], places[entry] - there
                if found[row] or (tried[row, 0] == number and tried[row, 1] == shift):
                    continue
                tried[row, 0], tried[row, 1] = number, shift
                query = bits[bounds[row] + max(shift, 0) : bounds[row + 1]]
                found[row] = _surprise(query, piece[max(-shift, 0) :]) >= needed[row]
    return found


@kernel
def _windows(bits: Codes) -> Ints:
    """For each residue, the 64 bits of the seed that starts there and of its flanks."""
    windows, window = np.empty(len(bits), dtype=np.int64), 0
    for last in range(len(bits) + _SEED + _FLANK - 1):
        window = window << 1 | (int(bits[last]) if last < len(bits) else 0)
        if last >= _SEED + _FLANK - 1:
            windows[last - _SEED - _FLANK + 1] = window
    return windows


@kernel
def _surprise(ours: Codes, theirs: Codes) -> float:
    """About -ln of the chance of such agreement, over the best run of stretches.

    It is half the Cochran-Mantel-Haenszel statistic, with each stretch as a stratum, so that two
    proteins do not agree merely by having a helix or a polar tract in the same place.
    """
    length = min(len(ours), len(theirs))
    count = (length + _STRETCH - 2) // _STRETCH
    excess, variance, best = np.zeros(count + 1), np.zeros(count + 1), 0.0
    for last in range(count):
        size, a, b, both = min(_STRETCH, length - last * _STRETCH), 0, 0, 0
        for place in range(last * _STRETCH, last * _STRETCH + size):
            a, b, both = a + ours[place], b + theirs[place], both + (ours[place] & theirs[place])
        excess[last + 1] = excess[last] + both - a * b / size
        spread = a * b * (size - a) * (size - b) / (size * size * (size - 1))
        variance[last + 1] = variance[last] + spread
        for first in range(last + 1):
            gain = excess[last + 1] - excess[first]
            if gain > 0:
                best = max(best, gain * gain / (2 * (variance[last + 1] - variance[first]) + 1e-9))
    return best


@kernel(inline="always")
def _count_bits(value: Any) -> int:
    """Written so that the compiler recognises it as one instruction."""
    bits = np.uint64(value)
    bits -= bits >> np.uint64(1) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    bits = (bits & pairs) + (bits >> np.uint64(2) & pairs)
    bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return int(np.int64(bits * np.uint64(0x0101010101010101) >> np.uint64(56)))
