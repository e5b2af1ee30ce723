"""Where in a text a table starts, what parts its cells, and whether it has a header."""

import csv
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import attrs

TITLE_LINES = 100
"""How far down a table may start."""

RowTest: TypeAlias = Callable[[list[str]], bool]


@attrs.frozen
class Layout:
    line: int
    """The table's first, counted from 0."""
    delimiter: str
    headed: bool = True


def split_cells(lines: Iterable[str], delimiter: str, strict: bool) -> Any:
    """A `csv` reader."""
    tidy = (line.strip() for line in lines) if delimiter == " " else lines
    return csv.reader(tidy, delimiter=delimiter, skipinitialspace=True, strict=strict)


def find_layout(
    lines: Sequence[str], is_header: RowTest, is_row: RowTest | None = None
) -> Layout | None:
    """The table under the first line that `is_header`, or else around the first that `is_row`."""
    lines = lines[:TITLE_LINES]
    for number, line in enumerate(lines):
        delimiter = _delimiter(line)
        if is_header(_cells(line, delimiter)):
            return Layout(number, delimiter)
    if is_row is None:
        return None
    # Cells may hold more commas than a row has delimiters, but not in every row.
    usual = max("\t,;", key=lambda delimiter: sum(delimiter in line for line in lines))
    for number, line in enumerate(lines):
        delimiter = usual if usual in line else " "
        if not line.startswith("#") and is_row(_cells(line, delimiter)):
            return _around(lines[: number + 1], delimiter, is_row)
    return None


def _delimiter(line: str) -> str:
    if re.fullmatch(r'("[^"]*" )+"[^"]*"', line.strip()):  # as R's write.table has it
        return " "
    return max("\t,;", key=lambda delimiter: len(_cells(line, delimiter)))


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(split_cells([line], delimiter, strict=False), [])]


def _around(lines: Sequence[str], delimiter: str, is_row: RowTest) -> Layout:
    """The table of which the last line is a row. It goes up as far as lines are as wide."""
    rows = [(n, cells) for n, line in enumerate(lines) if any(cells := _cells(line, delimiter))]
    below, top = None, rows.pop()
    width = len(top[1])
    while rows and width - 1 <= len(rows[-1][1]) <= width and sum(map(bool, rows[-1][1])) > 1:
        below, top = top[1], rows.pop()
    headed = below is not None and not is_row(top[1]) and not _alike(top[1], below)
    return Layout(top[0], delimiter, headed)


def _alike(row: list[str], other: list[str]) -> bool:
    """Whether two rows are spelled as two rows of data are, and a header and a row are not."""
    if len(row) != len(other):
        return False
    pairs = list(zip(map(shape, row), map(shape, other), strict=True))
    return all(a == b for a, b in pairs) or any(a == b and "0" in a for a, b in pairs)


def shape(word: str) -> str:
    """What ids of one kind share: 'A_0.0' for XP_000123.1."""
    return re.sub("[a-z]+", "a", re.sub("[A-Z]+", "A", re.sub(r"\d+", "0", word)))
