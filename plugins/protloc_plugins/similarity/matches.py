"""The ungapped matches of queries in an index, which say what is worth aligning.

A match is a row of query, target, score, and its middle in the query and in the target. What a
query finds does not depend on the other queries.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from protloc import Codes, Ints, Profile, kernel
from protloc_plugins.similarity import lanes
from protloc_plugins.similarity.lanes import WIDTH, differing_bits, filled, load, prefetch
from protloc_plugins.similarity.lookup import Index, Spaced, Words, words_of

QUERY_RESIDUES = 2**15
"""How many to search at once."""

_PARTNERS = 24  # the most places that one 5-mer leads to: in a large family, the most alike
_HEAD_START = 100  # the places of a query whose share of matches may be used up beforehand
_TRY = 2  # the share that a seed uses up, in residues, even if it leads nowhere
_COMPARED = 2048  # the most entries of one 5-mer that are looked at
_PLACES_AT_ONCE, _AHEAD = 4096, 6
_DROP, _REACH = 20, 500  # a match grows until it has lost this much, or this far each way
_CHANCE = 25  # the score that a match has for nothing
_DIAGONALS = 4096


class Needs(NamedTuple):
    """What each query asks of its matches."""

    agreements: Ints
    """How many of the 16 classes beside a 5-mer must agree."""
    scores: Ints
    stops: Ints
    """The place in the targets before which a match must lie."""
    depths: Ints
    """The most matches over a residue, on average. It bounds the work on families and repeats."""


def find_matches(indexes: Sequence[Index], queries: Spaced, scores: Profile, needs: Needs) -> Ints:
    """Matches by query: its targets from the most promising down, each with its best match first.

    The indexes are of the same targets, and `scores` has 32 columns for each place of the queries.
    """
    lengths = queries.ends - queries.starts
    owners = np.repeat(np.arange(len(lengths)), lengths + 1)
    seeds = np.empty((2, _PLACES_AT_ONCE * _PARTNERS + WIDTH), np.int64)
    found, parts = np.empty((seeds.shape[1], 4), np.int64), []
    for index in indexes:
        words = words_of(queries, index.shape)
        spent = (queries.starts - _HEAD_START) * needs.depths
        latest = np.zeros((_DIAGONALS, 2), np.int64)
        for first in range(0, len(owners), _PLACES_AT_ONCE):
            span = first, min(first + _PLACES_AT_ONCE, len(owners))
            count = _find_seeds(index, words, *span, owners, needs, seeds)
            limited = owners, needs, spent, latest
            count = _extend(index.codes, scores.ravel(), seeds, count, *limited, found)
            parts.append(found[:count].copy())
    score, here, there, length = np.concatenate(parts).T
    query, target = owners[here], np.searchsorted(indexes[0].ends, there)
    here, there = here - queries.starts[query], there - indexes[0].starts[target]
    order = _ranked(query << 32 | target, score, here, length)
    return np.column_stack([query, target, score, here + length // 2, there + length // 2])[order]


def _ranked(pairs: Ints, scores: Ints, starts: Ints, lengths: Ints) -> Ints:
    order = np.lexsort((starts, pairs))
    pairs, scores, lengths = pairs[order], scores[order], lengths[order]
    numbers = np.cumsum(np.diff(pairs, prepend=-1) != 0)
    # Repeats match on many diagonals, so each part of the query counts once.
    reach = np.maximum.accumulate((numbers << 32) + starts[order] + lengths)
    new = np.minimum(np.diff(reach, prepend=0) / lengths, 1)
    promise = np.bincount(numbers, (scores - _CHANCE) * new)[numbers]
    ranked: Ints = order[np.lexsort((-scores, numbers, -promise, pairs >> 32))]
    return ranked


@kernel
def _find_seeds(
    index: Index,
    words: Words,
    first: int,
    last: int,
    owners: Ints,
    needs: Needs,
    seeds: Ints,
) -> int:
    """Write pairs of places that share a 5-mer and are alike beside it. Returns their number."""
    bounds, places, lows, highs = index.bounds, index.places, index.low_bits, index.high_bits
    numbers, count = words.numbers, 0
    for here in range(first, last):
        prefetch(bounds, numbers[min(here + 2 * _AHEAD, last - 1)])
        soon = numbers[min(here + _AHEAD, last - 1)]
        for entry in range(bounds[soon], min(bounds[soon + 1], bounds[soon] + 512), 32):
            prefetch(lows, entry + 16)
            prefetch(highs, entry + 16)
        if numbers[here] < 0:
            continue
        start, stop, limit = (
            bounds[numbers[here]],
            bounds[numbers[here] + 1],
            needs.stops[owners[here]],
        )
        below = start if limit < len(index.codes) else stop
        while below < stop:
            middle = below + (stop - below >> 1)
            below, stop = (middle + 1, stop) if places[middle] < limit else (below, middle)
        low, high, before = filled(words.low_bits[here]), filled(words.high_bits[here]), count
        for allowed in range(16 - needs.agreements[owners[here]], -1, -1):
            count, entry = before, max(start, stop - _COMPARED)
            while entry < stop and count - before <= _PARTNERS:
                unlike = lanes.either_bits(
                    differing_bits(load(lows, entry), low), differing_bits(load(highs, entry), high)
                )
                mask = lanes.at_most(lanes.bits_set(unlike), filled(allowed))
                mask &= (1 << stop - entry) - 1 if stop - entry < WIDTH else -1
                if allowed and count - before + lanes.count_lanes(mask) > _PARTNERS:
                    count, mask = before + _PARTNERS + 1, 0
                while mask:
                    seeds[0, count], seeds[1, count] = here, entry + lanes.first_lane(mask)
                    prefetch(places, seeds[1, count])
                    mask, count = mask & mask - 1, count + 1
                entry += WIDTH
            if count - before <= _PARTNERS:
                break
        count = min(count, before + _PARTNERS)
    for seed in range(count):
        seeds[1, seed] = places[seeds[1, seed]]
    return count


@kernel
def _extend(
    codes: Codes,
    scores: Ints,
    seeds: Ints,
    count: int,
    owners: Ints,
    needs: Needs,
    spent: Ints,
    latest: Ints,
    found: Ints,
) -> int:
    """Write the score, the two starts and the length of the seeds' matches. Returns their number.

    `latest` holds, by a hash of the diagonal, that diagonal and where the last match on it ended.
    """
    done = 0
    for seed in range(count):
        soon = seeds[1, min(seed + _AHEAD, count - 1)]
        prefetch(codes, soon - 16)
        prefetch(codes, soon + 24)
        here, there = seeds[0, seed], seeds[1, seed]
        slot, owner = (there - here) % _DIAGONALS, owners[here]
        if spent[owner] > here * needs.depths[owner]:
            continue
        if latest[slot, 0] == there - here and here < latest[slot, 1]:
            continue
        total = ahead = behind = 0
        for way in (1, -1):
            score = best = step = 0
            ahead, behind, turn = behind, 0, way >> 1
            while score > best - _DROP and step < _REACH:
                row = np.uint64((here + turn + way * step) * 32)
                score += scores[row + codes[np.uint64(there + turn + way * step)]]
                step += 1
                behind, best = step if score > best else behind, max(score, best)
            total += best
        spent[owner] += _TRY
        if total >= needs.scores[owner]:
            latest[slot, 0], latest[slot, 1] = there - here, here + ahead
            found[done, 0], found[done, 1] = total, here - behind
            found[done, 2], found[done, 3] = there - behind, behind + ahead
            spent[owner] += behind + ahead
            done += 1
    return done
