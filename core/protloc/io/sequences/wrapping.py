"""Whether a line of letters fits among the other lines of its record.

Words are letters too. They show by their case, by letters that proteins lack, and by standing
where no program or hand that wraps a sequence would put a line.
"""

import re
from collections.abc import Sequence

from protloc.io.locations import location_of
from protloc.io.sequences.three_line import halves, is_labels

WORD = 20
"""A run of letters this long is no word."""

GENE_NAME = 6
"""Nearly all gene names that are letters alone have at most this many."""

WRAPS = {*range(30, 130, 10), 64, 72, 75, 76, 79}
"""The widths at which programs wrap a sequence."""

PLACEHOLDERS = {
    *("none", "null", "nan", "missing", "unknown", "empty", "error", "failed", "deleted"),
    *("obsolete", "pending", "unavailable", "undefined", "tbd", "true", "false"),
}
"""What programs write in place of a sequence."""

_MESSAGES = PLACEHOLDERS - {"nan"} | {"end", "denied", "killed", "timeout", "truncated", "warning"}

RARE = re.compile("[BJOUZbjouz]")
TEXT = "is prose or other text, not sequence. Bring the sequence alone, under a '>' header"
LABELS = "looks like labels of residues. Remove it, or give every record such a line"
_ANOTHER = "looks like another protein. Put its '>' header above it, or join the lines"


def is_message(line: str) -> bool:
    """Whether a line has a word with which programs say that they stopped, or is a location."""
    if len(line) > 4 and location_of(line):
        return True
    return not _MESSAGES.isdisjoint(re.findall("[a-z]+", line.lower()))


def is_even(widths: Sequence[int]) -> bool:
    """Whether all lines are as wide, but for a shorter last one."""
    return len(set(widths[:-1])) < 2 and widths[-1] <= widths[0]


def odd_line(lines: Sequence[str], spaced: Sequence[bool]) -> tuple[int, str] | None:
    """The first of several lines that does not fit, and why. Some were `spaced` as given."""
    widths = [*map(len, lines)]
    wrapped = is_even(widths) and (len(lines) > 2 or widths[0] in WRAPS)
    if (half := halves(widths)) and not is_labels("".join(lines[:half])):  # noqa: SIM102
        if widths[0] >= 15 and is_labels("".join(lines[half:]), plainly=wrapped):
            return half, LABELS
    for row, line in enumerate(lines):
        if line.upper().count("O") > 2:
            return row, LABELS if is_labels(line) else TEXT
        if (widths[row] < WORD or RARE.search(line)) and _stands_out(lines, row, wrapped):
            return row, TEXT
        if spaced[row] and not wrapped and sum(spaced) == 1 and row and widths[row] < 2 * WORD:
            return row, TEXT
    for row in range(1, 0 if wrapped else len(lines)):
        if widths[row] >= WORD and is_labels(lines[row], plainly=True) and lines[row].isalpha():
            return row, LABELS
        if lines[row].startswith("M") and _starts_anew(widths, row):
            return row, _ANOTHER
    return None


def _starts_anew(widths: Sequence[int], row: int) -> bool:
    """Whether the lines above and from `row` on are laid out as two sequences of one file."""
    last, first = widths[row - 1], widths[row]
    if first < 30 or _is_piece(widths, row - 1):
        return False
    if min(widths) >= WORD and max(widths) > max(WRAPS) and len(set(widths)) == len(widths):
        return last < first or last % 10 > 0  # each on one line
    following = next((n for n in range(row, len(widths)) if widths[n] < first), len(widths))
    same_wrap = {*widths[: row - 1], *widths[row:following]} == {first}
    return last + 1 < first and same_wrap and (first in WRAPS or len(widths) == 2 or row > 2)


def _is_piece(widths: Sequence[int], row: int) -> bool:
    """Whether a line and its neighbour are one full line that was broken."""
    pairs = {sum(widths[max(row - 1, 0) : row + 1]), sum(widths[row : row + 2])} - {widths[row]}
    return any(width == max(widths) or width in (60, 70, 80) for width in pairs)


def _stands_out(lines: Sequence[str], row: int, wrapped: bool) -> bool:
    line, rest = lines[row], "".join([*lines[:row], *lines[row + 1 :]])
    if line.upper() == line.lower():
        return False
    other_case = (rest.isupper() and not line.isupper()) or (rest.islower() and not line.islower())
    rare = bool(RARE.search(line)) and not RARE.search(rest)
    if len(line) >= WORD:
        return other_case and rare
    if wrapped:  # a masked stretch is in lower case too
        return (rare and (other_case or "O" in line)) or (len(line) > 3 and is_message(line))
    return other_case or rare or is_message(line) or _heads_a_sequence(lines, row)


def _heads_a_sequence(lines: Sequence[str], row: int) -> bool:
    """Whether a short line stands where a name would: above a sequence, and not within one."""
    widths = [*map(len, lines)]
    if row == len(lines) - 1 or widths[row + 1] < WORD or widths[row] > 2 * GENE_NAME:
        return False
    line, below = lines[row], lines[row + 1]
    if _is_piece(widths, row):
        is_second = row > 0 and widths[row - 1] < len(below)
        return is_second and below.startswith("M") and len(line) <= GENE_NAME
    if not row:
        return below.startswith("M") or (len(line) <= GENE_NAME and not line.startswith("M"))
    after_the_end = widths[row - 1] not in WRAPS and widths.count(widths[row - 1]) == 1
    return below.startswith("M") or (after_the_end and len(line) <= GENE_NAME)
