"""Spaced k-mers in a reduced alphabet, and the ungapped matches that start from them.

Each k-mer is filed with the 32 residues around it, as four bit planes. Two places that share a
k-mer are then compared with four XORs and a count of bits, eight places at a time, and only about
one in a hundred is ever looked up in the sequences.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import intrinsic

from protloc import UNKNOWN, Bools, Codes, Ints, Proteins, kernel
from protloc_plugins.engines.hmmer.ungapped import extend
from protloc_plugins.similarity.lookup import SEED_LETTERS, SEED_SIZE, reduced

_WINDOW_LETTERS = reduced("A C DE FY G H IV KR LM N P Q S T W")

SHAPES = (
    (0, 1, 2, 3, 4),
    (0, 1, 3, 4, 7),
    (0, 2, 3, 7, 8),
    (0, 1, 4, 6, 9),
    (0, 3, 5, 10, 11),
    (0, 2, 6, 7, 10),
    (0, 4, 5, 7, 13),
    (0, 1, 2, 8, 12),
)
"""The places that each kind of k-mer reads. More kinds find more distant relatives."""

_AHEAD = 20  # a window holds the 12 residues before a k-mer's start, and this many from it
# A window is matched with at most this many others, and with fewer once its protein has had its
# share of matches. That bounds repeats and large families, whose close pairs share rare k-mers too.
_PARTNERS, _LATE_PARTNERS, _SHARE, _SHARE_A_RESIDUE = 48, 2, 300, 2
_BATCH = 256


class SeedIndex(NamedTuple):
    """The places of k-mer `n` are entries `bounds[n]:bounds[n + 1]`."""

    codes: Codes
    starts: Ints
    ends: Ints
    bounds: Ints
    planes: Ints
    rows: Ints
    offsets: Ints


def index_seeds(
    proteins: Proteins, shape: tuple[int, ...], shared_with: SeedIndex | None = None
) -> SeedIndex:
    """Every k-mer of this shape that has no unknown residue, or those in another index too."""
    kinds = SEED_SIZE ** len(shape)
    wanted = np.ones(kinds, bool) if shared_with is None else np.diff(shared_with.bounds) > 0
    spans = proteins.codes, proteins.starts, proteins.ends
    seeds, bounds = np.full(proteins.lengths.sum(), -1, np.int32), np.zeros(kinds + 1, np.int64)
    _number_seeds(*spans, np.array(shape), wanted, seeds, bounds[1:])
    np.cumsum(bounds, out=bounds)
    # Entries are scattered as rows, which costs one cache miss each, and then read as columns.
    entries = np.empty((bounds[-1], 6), dtype=np.int32)
    _file_windows(*spans, seeds, bounds.copy(), entries)
    columns = np.ascontiguousarray(entries.T)
    return SeedIndex(*spans, bounds, columns[:4], columns[4], columns[5])


@kernel
def _number_seeds(
    codes: Codes, starts: Ints, ends: Ints, shape: Ints, wanted: Bools, seeds: Ints, counts: Ints
) -> None:
    """Write the number of the k-mer at each residue, and count each k-mer."""
    done = 0
    for row in range(len(starts)):
        protein = codes[starts[row] : ends[row]]
        for place in range(len(protein) - shape[-1]):
            seed, known = 0, True
            for step in shape:
                code = protein[place + step]
                seed = seed * SEED_SIZE + SEED_LETTERS[code]
                known &= code != UNKNOWN
            if known and wanted[seed]:
                seeds[done + place] = seed
                counts[seed] += 1
        done += len(protein)


@kernel
def _file_windows(
    codes: Codes, starts: Ints, ends: Ints, seeds: Ints, free: Ints, entries: Ints
) -> None:
    # Beyond its ends every protein reads the same, so that short peptides can match each other.
    done = 0
    for row in range(len(starts)):
        protein = codes[starts[row] : ends[row]]
        a = b = c = d = -1
        for place in range(1 - _AHEAD, len(protein)):
            last = place + _AHEAD - 1
            letter = int(_WINDOW_LETTERS[protein[last] if last < len(protein) else UNKNOWN])
            a, b = a << 1 | letter & 1, b << 1 | letter >> 1 & 1
            c, d = c << 1 | letter >> 2 & 1, d << 1 | letter >> 3
            seed = seeds[done + place] if place >= 0 else -1
            if seed >= 0:
                n = free[seed]
                free[seed] += 1
                entries[n, 0], entries[n, 1], entries[n, 2], entries[n, 3] = a, b, c, d
                entries[n, 4], entries[n, 5] = row, place
        done += len(protein)


@kernel
def match_seeds(queries: SeedIndex, targets: SeedIndex, agreement: int, least_score: int) -> Ints:
    """Ungapped matches, as rows of query, target, score, and an aligned place in each.

    Their windows agree in `agreement` of 32 residues. A pair's best match is always among its
    rows.
    """
    found, count = np.empty((1024, 5), dtype=np.int32), 0
    latest = np.zeros(2**18, dtype=np.int32)  # by a hash of the pair, its last row in `found`
    found[0] = -1
    differences = np.empty(_BATCH, dtype=np.uint32)
    allowed = 32 - agreement
    shares = _SHARE + _SHARE_A_RESIDUE * (queries.ends - queries.starts)
    for seed in range(len(queries.bounds) - 1):
        stop = targets.bounds[seed + 1]
        for entry in range(queries.bounds[seed], queries.bounds[seed + 1]):
            if count + _PARTNERS + _BATCH > len(found):
                found = np.concatenate((found, found))
            first, partners = targets.bounds[seed], 0
            query, here = int(queries.rows[entry]), int(queries.offsets[entry])
            most = _PARTNERS if shares[query] > 0 else _LATE_PARTNERS
            while first < stop and partners < most:
                size = min(stop - first, _BATCH)
                fewest = _compare(queries.planes, entry, targets.planes, first, size, differences)
                for n in range(size if fewest <= allowed else 0):
                    if differences[n] > allowed:
                        continue
                    if (partners := partners + 1) > most:
                        break
                    target, there = int(targets.rows[first + n]), int(targets.offsets[first + n])
                    slot = (query * 40503 + target) % len(latest)
                    last = latest[slot]
                    seen = found[last, 0] == query and found[last, 1] == target
                    shares[query] -= 1
                    ours, theirs = _protein(queries, query), _protein(targets, target)
                    needed = found[last, 2] + 1 if seen else 0
                    score, shift = extend(ours, theirs, here, there, least_score, needed)
                    if score:
                        found[count, 0], found[count, 1], found[count, 2] = query, target, score
                        found[count, 3], found[count, 4] = here + shift, there + shift
                        latest[slot] = count
                        count += 1
                first += size
    return found[:count].copy()


@kernel(inline="always")
def _protein(index: SeedIndex, row: int) -> Codes:
    return index.codes[index.starts[row] : index.ends[row]]


@kernel(inline="always")
def _compare(ours: Ints, entry: int, theirs: Ints, first: int, size: int, out: Ints) -> int:
    """Count where `size` windows differ from one. Returns the least count."""
    a, b, c, d = ours[0, entry], ours[1, entry], ours[2, entry], ours[3, entry]
    fewest = np.uint32(32)
    for n in range(np.uint64(size)):
        m = np.uint64(first) + n
        unlike = (a ^ theirs[0, m]) | (b ^ theirs[1, m]) | (c ^ theirs[2, m]) | (d ^ theirs[3, m])
        out[n] = count = _count_bits(np.uint32(unlike))
        fewest = min(fewest, count)
    return int(fewest)


@intrinsic  # type: ignore[untyped-decorator]
def _count_bits(typing: Any, bits: Any) -> Any:
    return bits(bits), lambda context, builder, signature, values: builder.ctpop(values[0])
