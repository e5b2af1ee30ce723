"""PROSITE patterns, matched in time proportional to pattern length times protein length."""

import re
from collections.abc import Sequence
from typing import Self

import attrs
import numpy as np

from protloc import ALPHABET, UNKNOWN, Codes, Ints, Proteins, UserError, kernel
from protloc_plugins.kernels.counting import longest

LONGEST_PATTERN = 1000

# A step of a pattern is a set of bits: one for each residue code that it takes, and these two.
_OR_END, _OPTIONAL = 1 << UNKNOWN + 1, 1 << UNKNOWN + 2
_ANY, _KNOWN = _OR_END - 1, (1 << UNKNOWN) - 1
_ELEMENT = re.compile(
    rf"(?:(?P<any>X)|(?P<one>[{ALPHABET}])|\[(?P<some>[{ALPHABET}]+>?)\]|\{{(?P<none>[{ALPHABET}]+)\}})"
    r"(?:\((?P<least>\d{1,9})(?:,(?P<most>\d{1,9}))?\))?-?"
)


@attrs.frozen
class Pattern:
    """One step for each residue of the longest match, and the termini that it is tied to."""

    steps: tuple[int, ...]
    at_start: bool
    at_end: bool

    @classmethod
    def parse(cls, text: str) -> Self:
        """From PROSITE's syntax, such as <M-x(2,4)-[ST]-{P}. The hyphens may be left out."""
        whole = "".join(text.upper().split()).removesuffix(".")
        body = whole.removeprefix("<").removesuffix(">")
        steps: list[int] = []
        place = 0
        while place < len(body):
            if not (element := _ELEMENT.match(body, place)):
                raise _refusal(text, f"cannot be read from '{body[place : place + 20]}' on")
            least = int(element["least"] or 1)
            most = int(element["most"] or least)
            if most < least:
                raise _refusal(text, f"repeats an element {least} to {most} times")
            if len(steps) + most > LONGEST_PATTERN:
                raise _refusal(text, f"is past the limit of {LONGEST_PATTERN:,} residues")
            letters = element["one"] or element["some"] or element["none"] or ""
            bits = sum(_OR_END if x == ">" else 1 << ALPHABET.index(x) for x in set(letters))
            bits = _ANY if element["any"] else _KNOWN & ~bits if element["none"] else bits
            steps += [bits] * least + [bits | _OPTIONAL] * (most - least)
            place = element.end()
        if all(step & (_OPTIONAL | _OR_END) for step in steps):
            raise _refusal(text, "needs no residue at all")
        return cls(tuple(steps), whole.startswith("<"), whole.endswith(">"))


def _refusal(text: str, cause: str) -> UserError:
    return UserError(
        f"The pattern '{text[:60]}' {cause}. Write it as PROSITE does: [ST]-x(2)-{{P}}"
    )


def match_ends(patterns: Sequence[Pattern], proteins: Proteins) -> tuple[Ints, Ints]:
    """How many places of each protein start a match of some pattern, and the last one's matches.

    The second array holds, for each place, the end of the longest match from it, or 0. < and >
    mean the termini of the whole protein, so a segment's cut ends never match them.
    """
    counts = np.zeros(len(proteins), dtype=np.int64)
    found = np.zeros(longest(proteins) + 1, dtype=np.int32)
    steps = np.array([step for pattern in patterns for step in pattern.steps], dtype=np.int32)
    shapes = np.array([(len(p.steps), p.at_start, p.at_end) for p in patterns], dtype=np.int64)
    termini = proteins.starts == proteins.parent_starts, proteins.ends == proteins.parent_ends
    _match(proteins.codes, proteins.starts, proteins.ends, *termini, steps, shapes, counts, found)
    return counts, found


@kernel
def _match(
    codes: Codes,
    starts: Ints,
    ends: Ints,
    has_start: Ints,
    has_end: Ints,
    steps: Ints,
    shapes: Ints,
    counts: Ints,
    found: Ints,
) -> None:
    # A pattern is taken from its last step to its first. reach[i] is where the longest match of
    # the steps so far ends if it starts at i, and 0 if there is none.
    bits = np.empty(len(found), dtype=np.int32)
    reach, before = np.empty_like(bits), np.empty_like(bits)
    for row in range(len(starts)):
        length, taken = ends[row] - starts[row], 0
        for place in range(length):
            found[place] = 0
        for number in range(len(shapes)):
            size, at_start, at_end = shapes[number, 0], shapes[number, 1], shapes[number, 2]
            taken += size
            if (at_start and not has_start[row]) or (at_end and not has_end[row]):
                continue
            first = max(length - size, 0) if at_end else 0
            stop = min(size, length) if at_start else length
            if (at_start and first) or (at_end and stop < length):
                continue
            part, room = codes[starts[row] + first : starts[row] + stop], stop - first
            for place in range(room):
                bits[place] = 1 << part[place]
                reach[place] = 0 if at_end else first + place
            reach[room] = stop
            for turn in range(size):
                step = steps[taken - 1 - turn]
                skips = np.int32(-1 if step & _OPTIONAL else 0)
                for place in range(room):
                    onward = reach[place + 1]
                    onward = onward if np.int32(bits[place] & step) else np.int32(0)
                    before[place] = max(onward, np.int32(reach[place] & skips))
                ended = step & _OR_END and has_end[row] and stop == length
                before[room] = reach[room] if skips or ended else 0
                reach, before = before, reach
            best = found[first:]
            for place in range(min(room, 1) if at_start else room):
                best[place] = max(best[place], reach[place])
        count = 0
        for place in range(length):
            count += found[place] > 0
        counts[row] = count
