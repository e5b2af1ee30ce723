"""An index of a whole database, in which one query at a time finds its ungapped matches.

Each spaced 5-mer of a reduced alphabet is filed with the classes of the 16 residues beside it, a
bit plane for each bit of the class. A query's 5-mer is compared with 64 of those at once, so that
only about one place in 200 is ever read in the sequences.
"""

from typing import NamedTuple

import numpy as np

from protloc import UNKNOWN, Codes, Ints, Profile, Proteins, UserError, kernel
from protloc_plugins.similarity import lanes
from protloc_plugins.similarity.lanes import WIDTH, differing_bits, filled, load, prefetch
from protloc_plugins.similarity.seeds import SEED_LETTERS, SEED_SIZE, reduced
from protloc_plugins.similarity.substitution import BLOSUM62

_SHAPE, _SPAN, _SIDE = (0, 1, 2, 4, 6), 7, 8
_KINDS = SEED_SIZE ** len(_SHAPE)
_CLASSES = reduced("CFILMVWY AST DEHKNQR GP") & 3

_BETWEEN = UNKNOWN + 1  # the code that parts two sequences, and ends any match
_MOST_RESIDUES = 2**31 - 1
_PAGE = 6  # `rows` has an entry for every 2**_PAGE places
_PARTNERS = 24  # the most places that one 5-mer leads to: in a large family, the most alike
_BATCH, _AHEAD = 128, 6
_DROP = 20
_NEIGHBOURHOOD = 20


class Index(NamedTuple):
    """The places in `codes` of 5-mer `n` are entries `bounds[n]:bounds[n + 1]`."""

    codes: Codes
    starts: Ints
    ends: Ints
    rows: Ints
    """For each page of `codes`, the first protein that ends within or after it."""
    bounds: Ints
    places: Ints
    low_bits: Ints
    high_bits: Ints


def index_proteins(proteins: Proteins, every: int = 1) -> Index:
    """An index of the 5-mers at each `every`-th residue, at 8 bytes each."""
    ends = np.cumsum(proteins.lengths + 1)
    if (size := int(ends.max(initial=0)) + 1) > _MOST_RESIDUES:
        raise UserError(
            f"{size:,} residues are past the {_MOST_RESIDUES:,} that can be searched in this "
            "process. Take a smaller database, or the engine mmseqs."
        )
    between = bytes([_BETWEEN])
    codes = np.frombuffer(between.join([b"", *proteins.as_bytes(), b""]), np.uint8)
    starts = ends - proteins.lengths
    rows = np.searchsorted(ends, np.arange(0, size, 2**_PAGE)).astype(np.int32)
    index = Index(codes, starts, ends, rows, *_file_words(codes, starts, ends, every))
    for array in index:
        array.flags.writeable = False  # as when mapped from a file, so kernels compile once
    return index


@kernel
def _words(protein: Codes) -> tuple[Ints, Ints, Ints]:
    """The number of the 5-mer at each place or -1, and the two planes of what lies beside it."""
    count = max(len(protein) - _SPAN + 1, 0)
    numbers = np.empty(count, np.int32)
    lows, highs = np.empty(count, np.int16), np.empty(count, np.int16)
    low = high = 0
    for place in range(1 - _SPAN - _SIDE, count):
        last = place + _SPAN + _SIDE - 1
        letter = int(_CLASSES[protein[last] if last < len(protein) else UNKNOWN])
        low, high = low << 1 | letter & 1, high << 1 | letter >> 1
        if place >= 0:
            number, known = 0, True
            for step in _SHAPE:
                number = number * SEED_SIZE + SEED_LETTERS[protein[place + step]]
                known &= protein[place + step] != UNKNOWN
            numbers[place] = number if known else -1
            lows[place] = low >> _SPAN & 0xFF00 | low & 0xFF
            highs[place] = high >> _SPAN & 0xFF00 | high & 0xFF
    return numbers, lows, highs


@kernel
def _file_words(
    codes: Codes, starts: Ints, ends: Ints, every: int
) -> tuple[Ints, Ints, Ints, Ints]:
    bounds = np.zeros(_KINDS + 2, np.int32)
    for row in range(len(starts)):
        for number in _words(codes[starts[row] : ends[row]])[0][::every]:
            bounds[number + 2] += number >= 0
    for number in range(2, len(bounds)):
        bounds[number] += bounds[number - 1]
    places = np.empty(bounds[-1], np.int32)
    low_bits, high_bits = (
        np.zeros(len(places) + WIDTH, np.int16),
        np.zeros(len(places) + WIDTH, np.int16),
    )
    for row in range(len(starts)):
        numbers, lows, highs = _words(codes[starts[row] : ends[row]])
        for place in range(0, len(numbers), every):
            if numbers[place] >= 0:
                entry = bounds[numbers[place] + 1]
                bounds[numbers[place] + 1] += 1
                places[entry] = starts[row] + place
                low_bits[entry], high_bits[entry] = lows[place], highs[place]
    return bounds[:-1], places, low_bits, high_bits


@kernel
def find_matches(index: Index, query: Codes, profile: Profile, agreement: int, least: int) -> Ints:
    """Ungapped matches, as rows of target, score, start in the query, in the target, and length.

    They grow from 5-mers whose neighbours agree in `agreement` of 16 classes. Their scores, from
    which what a biased composition explains is taken off, are at least `least`.
    """
    codes, bounds, places = index.codes, index.bounds, index.places
    low_bits, high_bits = index.low_bits, index.high_bits
    numbers, lows, highs = _words(query)
    scores = _without_bias(query, profile)
    found, count = np.empty((64, 5), np.int64), 0
    heres, theres = np.empty((2, _BATCH * _PARTNERS + WIDTH), np.int64)
    # By a hash of the diagonal, where the last match on it ended.
    diagonals, reached = np.full(4096, -(2**31), np.int32), np.empty(4096, np.int32)
    for number in numbers:
        prefetch(bounds, number)
    for batch in range(0, len(numbers), _BATCH):
        seeds = 0
        for here in range(batch, min(batch + _BATCH, len(numbers))):
            soon = max(numbers[min(here + _AHEAD, len(numbers) - 1)], 0)
            for entry in range(bounds[soon], min(bounds[soon + 1], bounds[soon] + 512) + 32, 32):
                prefetch(low_bits, entry)
                prefetch(high_bits, entry)
            number = numbers[here]
            if number < 0:
                continue
            low, high, before, stop = (
                filled(lows[here]),
                filled(highs[here]),
                seeds,
                bounds[number + 1],
            )
            for allowed in range(16 - agreement, -1, -1):
                seeds, entry = before, bounds[number]
                while entry < stop and seeds - before <= _PARTNERS:
                    unlike = lanes.either_bits(
                        differing_bits(load(low_bits, entry), low),
                        differing_bits(load(high_bits, entry), high),
                    )
                    mask = lanes.at_most(lanes.bits_set(unlike), filled(allowed))
                    mask &= (1 << stop - entry) - 1 if stop - entry < WIDTH else -1
                    while mask:
                        heres[seeds], theres[seeds] = here, entry + lanes.first_lane(mask)
                        prefetch(places, theres[seeds])
                        mask, seeds = mask & mask - 1, seeds + 1
                    entry += WIDTH
                if seeds - before <= _PARTNERS:
                    break
            seeds = min(seeds, before + _PARTNERS)
        for seed in range(seeds):
            theres[seed] = places[theres[seed]]
            prefetch(codes, theres[seed] - 16)
            prefetch(codes, theres[seed] + 24)
        if count + seeds > len(found):
            found = np.concatenate((found, np.empty((count + seeds, 5), np.int64)))
        for seed in range(seeds):
            here, there = heres[seed], theres[seed]
            slot = (there - here) & 4095
            if diagonals[slot] == there - here and here < reached[slot]:
                continue
            ahead, right = _run(scores, codes, here, there, 1)
            behind, left = _run(scores, codes, here - 1, there - 1, -1)
            if ahead + behind >= least:
                diagonals[slot], reached[slot] = there - here, here + right
                row = index.rows[there >> _PAGE]
                while index.ends[row] <= there:
                    row += 1
                found[count, 0], found[count, 1] = row, ahead + behind
                found[count, 2], found[count, 3] = here - left, there - left - index.starts[row]
                found[count, 4] = left + right
                count += 1
    return found[:count]


@kernel
def _without_bias(query: Codes, profile: Profile) -> Ints:
    """The profile, less what each place gains against its own neighbours, between two dead rows."""
    scores = np.full((len(query) + 2) * 32, -128, np.int8)
    against = np.zeros(32, np.int32)  # the summed scores of the neighbours for each residue
    for place in range(-_NEIGHBOURHOOD, len(query)):
        first, stop = place - _NEIGHBOURHOOD, place + _NEIGHBOURHOOD + 1
        for end, sign in ((stop - 1, 1), (first - 1, -1)):
            if 0 <= end < len(query):
                for code in range(32):
                    against[code] += sign * BLOSUM62[query[end], code]
        if place >= 0:
            own = query[place]
            others = min(stop, len(query)) - max(first, 0) - 1
            mean = (against[own] - BLOSUM62[own, own]) / max(others, _NEIGHBOURHOOD)
            bias = max(int(mean + 1.0), 0)
            for code in range(_BETWEEN):
                scores[(place + 1) * 32 + code] = profile[place, code] - bias
    return scores


@kernel(inline="always")
def _run(scores: Ints, codes: Codes, here: int, there: int, way: int) -> tuple[int, int]:
    """The best score in one direction, and how many pairs it takes."""
    score = best = length = step = 0
    while score > best - _DROP:
        row = np.uint64((here + 1 + way * step) * 32)
        score += scores[row + codes[np.uint64(there + way * step)]]
        step += 1
        length, best = step if score > best else length, max(score, best)
    return best, length
