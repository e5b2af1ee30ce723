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
    for number, text in enumerate(lines):
        delimiter = _delimiter(text)
        if is_header(_cells(text, delimiter)):
            return Layout(number, delimiter)
    if is_row is None:
        return None
    # Cells may hold more commas than a row has delimiters, but not in every row.
    usual = max("\t,;", key=lambda delimiter: sum(delimiter in line for line in lines))
    for delimiter in (usual, " "):
        rows, reader, line = [], split_cells(_ended(lines), delimiter, strict=False), 0
        for cells in reader:
            text, row = lines[line], [cell.strip() for cell in cells]
            if any(row) and (delimiter == usual or usual not in text):
                rows.append((line, row))
                if not text.startswith("#") and is_row(row):
                    return _around(rows, delimiter, is_row)
            line = reader.line_num
    return None


def _ended(lines: Iterable[str]) -> Iterable[str]:
    return (line.removesuffix("\n") + "\n" for line in lines)


def _delimiter(line: str) -> str:
    if re.fullmatch(r'("[^"]*" )+"[^"]*"', line.strip()):  # as R's write.table has it
        return " "
    return max("\t,;", key=lambda delimiter: len(_cells(line, delimiter)))


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(split_cells([line], delimiter, strict=False), [])]


def _around(rows: list[tuple[int, list[str]]], delimiter: str, is_row: RowTest) -> Layout:
    """The table of which the last of `rows` is one. It goes up as far as lines are as wide."""
    (line, top), headed = rows.pop(), False
    width = len(top)
    for number, row in reversed(rows):
        filled = sum(map(bool, row))
        is_title = filled == 1 and (len(row) > 2 or row[1:] == [""]) and not _alike(row, top)
        # A row of group names above the header is as wide, but has fewer cells filled.
        is_groups = headed and filled < sum(map(bool, top))
        if is_title or is_groups or not width - 1 <= len(row) <= width:
            break
        line, top, headed = number, row, not is_row(row) and not _alike(row, top)
    return Layout(line, delimiter, headed)


def _alike(row: list[str], other: list[str]) -> bool:
    """Whether two rows are spelled as two rows of data are, and a header and a row are not."""
    if len(row) != len(other):
        return False
    pairs = list(zip(map(shape, row), map(shape, other), strict=True))
    return all(a == b for a, b in pairs) or any(a == b and "0" in a for a, b in pairs)


def shape(word: str) -> str:
    """What ids of one kind share: 'A_0.0' for XP_000123.1."""
    return re.sub("[a-z]+", "a", re.sub("[A-Z]+", "A", re.sub(r"\d+", "0", word)))
