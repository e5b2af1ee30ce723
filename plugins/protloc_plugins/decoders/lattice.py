"""Viterbi and forward-backward for states with a least and a most length, in linear time.

A path cuts a protein into segments, each in one state. Its weight is the sum of its residues'
`scores[residue, state]`, less the cost of each segment. A place is a gap between residues, 0 to n.
"""

from typing import NamedTuple

import numpy as np

from protloc import Bools, Floats, Ints, kernel

NEVER = -1e30
"""The weight of what cannot be. It is finite, so that differences stay numbers."""

_STEPS, _REACH = 256, 16

SUM = np.append(np.log1p(np.exp(-np.arange(_STEPS * _REACH) / _STEPS)), [0.0, 0.0])
"""log(1 + exp(-gap)), which `_add` interpolates to 1e-6, ten times as fast as it is computed."""

BEST = np.zeros_like(SUM)
"""With this table `_add` is the maximum, which turns the forward algorithm into Viterbi's."""

_CERTAIN = 1e-3


class Lattice(NamedTuple):
    """An entry for each state, but a step from `sources[i]` to `targets[i]` for each `i`."""

    least: Ints
    most: Ints
    cost: Floats
    first: Bools
    last: Bools
    sources: Ints
    targets: Ints


@kernel
def best_path(scores: Floats, allowed: Bools, lattice: Lattice) -> Ints:
    """Rows of (start, stop, state) in order; none if no path has this length."""
    sums = _running_sums(scores)
    enter, leave = _sweep(sums, allowed, lattice, BEST)
    segments = np.empty((len(scores), 3), dtype=np.int64)
    count, stop = 0, len(scores)
    state, best = -1, NEVER / 2
    for each, last in enumerate(lattice.last):
        if last and leave[stop, each] > best:
            state, best = each, leave[stop, each]
    while stop > 0 and state >= 0:
        start = stop - lattice.least[state]
        # The same operations as in `_sweep`, so the start that won there is equal here.
        rest = sums[stop, state] - lattice.cost[state]
        while (enter[start, state] - sums[start, state]) + rest < leave[stop, state]:
            start -= 1
        count += 1
        segments[-count, 0], segments[-count, 1], segments[-count, 2] = start, stop, state
        stop, later, best = start, state, NEVER / 2
        for step, source in enumerate(lattice.sources):
            if lattice.targets[step] == later and leave[stop, source] > best:
                state, best = source, leave[stop, source]
    return segments[len(segments) - count :]


@kernel
def posteriors(
    scores: Floats, allowed: Bools, lattice: Lattice, kinds: Ints, count: int
) -> tuple[Floats, Floats]:
    """For `count` kinds of state: the probability of each at each residue, and anywhere at all.

    `kinds[state]` is -1 for a state of no kind. Some path must exist.
    """
    length, states = scores.shape
    sums = _running_sums(scores)
    enter, leave = _sweep(sums, allowed, lattice, SUM)
    least, most, cost, first, last, sources, targets = lattice
    mirrored = Lattice(least, most, cost, last, first, targets, sources)
    after, onward = _sweep(_running_sums(scores[::-1].copy()), allowed[::-1].copy(), mirrored, SUM)
    total = _total(leave[length], last)
    shares, segments = np.zeros((length, count)), np.zeros(count)
    inside, anywhere = np.zeros(count), np.zeros(count)
    for place in range(length):
        for state in range(states):
            kind = kinds[state]
            if kind >= 0:
                begins = _chance(enter[place, state] + onward[length - place, state] - total)
                ends = _chance(leave[place, state] + after[length - place, state] - total)
                segments[kind] += begins
                inside[kind] += begins - ends
        for kind in range(count):
            shares[place, kind] = min(max(inside[kind], 0.0), 1.0)
            anywhere[kind] = max(anywhere[kind], shares[place, kind])
    for kind in range(count):
        # It lies between the likeliest residue's and the expected number of segments. These
        # mostly meet, which spares a sweep over the paths that avoid the kind.
        if min(segments[kind], 1.0) - anywhere[kind] > _CERTAIN:
            without = _sweep(sums, allowed & (kinds != kind), lattice, SUM)[1]
            anywhere[kind] = max(1 - _chance(_total(without[length], last) - total), 0.0)
    return shares, anywhere


@kernel
def _sweep(sums: Floats, allowed: Bools, lattice: Lattice, table: Floats) -> tuple[Floats, Floats]:
    """The weight of all paths that may enter, and of all that leave, each state at each place.

    A segment that stops here started in a window of places. Nothing can be taken out of a sum of
    logarithms, so the window is a queue of two stacks: `recent` adds up the starts since `turned`,
    and `older[start]` those from `start` to there.
    """
    least, most, cost, first, _, sources, targets = lattice
    places, states = sums.shape
    enter, leave = np.full((places, states), NEVER), np.full((places, states), NEVER)
    older, recent = np.empty((places, states)), np.full(states, NEVER)
    turned, earliest = np.full(states, -1), np.zeros(states, dtype=np.int64)
    for state in range(states):
        enter[0, state] = 0.0 if first[state] else NEVER
    for place in range(1, places):
        for state in range(states):
            if not allowed[place - 1, state]:
                recent[state], turned[state], earliest[state] = NEVER, place - 1, place
            newest, oldest = place - least[state], place - most[state]
            if newest < earliest[state]:
                continue
            window = _add(recent[state], enter[newest, state] - sums[newest, state], table)
            recent[state] = window
            if oldest > turned[state]:
                window = NEVER
                for start in range(newest, oldest - 1, -1):
                    window = _add(window, enter[start, state] - sums[start, state], table)
                    older[start, state] = window
                recent[state], turned[state] = NEVER, newest
            elif oldest >= earliest[state]:
                window = _add(window, older[oldest, state], table)
            leave[place, state] = window + (sums[place, state] - cost[state])
        for step in range(len(sources)):
            source, target = sources[step], targets[step]
            enter[place, target] = _add(enter[place, target], leave[place, source], table)
    return enter, leave


@kernel
def _add(one: float, other: float, table: Floats) -> float:
    high, gap = max(one, other), abs(one - other) * _STEPS
    if not gap < _STEPS * _REACH or high < NEVER / 2:
        return high
    below = int(gap)
    extra: float = table[below] + (gap - below) * (table[below + 1] - table[below])
    return high + extra


@kernel
def _chance(logarithm: float) -> float:
    return float(np.exp(logarithm)) if logarithm > -_REACH else 0.0


@kernel
def _total(leave: Floats, last: Bools) -> float:
    total = NEVER
    for state in range(len(last)):
        total = _add(total, leave[state] if last[state] else NEVER, SUM)
    return total


@kernel
def _running_sums(scores: Floats) -> Floats:
    sums = np.zeros((len(scores) + 1, scores.shape[1]))
    for place in range(len(scores)):
        for state in range(scores.shape[1]):
            sums[place + 1, state] = sums[place, state] + scores[place, state]
    return sums
