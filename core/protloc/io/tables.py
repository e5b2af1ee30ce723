"""Reading tables with commas, tabs or semicolons, as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import attrs
import numpy as np

from protloc.data import limits
from protloc.data.arrays import Floats
from protloc.data.errors import UserError, some, suggest
from protloc.io.text import Source, read_chunks, source_name

ID_COLUMNS = (
    *("id", "entry", "accession", "proteinid", "sequenceid", "seqid", "uniprotid", "uniprot"),
    *("identifier", "acc", "protein", "name", "entryname", "header"),
)
TITLE_LINES = 100
"""How far down a table's header may stand."""

csv.field_size_limit(limits.RECORD_BYTES)


def column_key(name: str) -> str:
    """What 'Protein ID' and 'protein_id' share."""
    return re.sub(r"[\W_]", "", name.casefold())


def find_column(columns: Sequence[str], names: Iterable[str]) -> int | None:
    """The place of the first of `names` that is a column."""
    keys = [column_key(column) for column in columns]
    return next((keys.index(key) for key in map(column_key, names) if key in keys), None)


@attrs.frozen
class Table:
    """Rows of stripped cells, as wide as `columns`, with the line that each row ends on."""

    name: str
    columns: list[str]
    rows: list[list[str]]
    lines: list[int]

    def place(self, name: str) -> int:
        """Where a column is, whatever its case."""
        place = find_column(self.columns, [name])
        if place is None:
            raise UserError(f"{self.name} has no column '{name}'. {suggest(name, self.columns)}")
        return place

    def cells(self, place: int) -> list[str]:
        """One column, which no other column of the same name may contradict."""
        cells = [row[place] for row in self.rows]
        for other, name in enumerate(self.columns):
            twin = other != place and name.casefold() == self.columns[place].casefold()
            if twin and cells != [row[other] for row in self.rows]:
                raise UserError(f"{self.name} has two columns named '{name}'. Remove one.")
        return cells

    def numbers(self, places: Sequence[int]) -> Floats:
        """These columns as a matrix. Empty cells and NA are NaN; 0,5 is 0.5."""
        cells = [[row[place] for place in places] for row in self.rows]
        try:
            return np.array(cells, dtype=np.float64).reshape(len(cells), len(places))
        except ValueError:
            pass
        texts = [cell for row in cells for cell in row]
        # 1,234 alone could be a thousand or a fraction; a cell such as 0,5 settles it.
        decimal_comma = not any("." in cell for cell in texts) and any(
            "," in cell and not re.fullmatch(r"\D?[1-9]\d{0,2}(,\d{3})+", cell) for cell in texts
        )
        values = np.full((len(cells), len(places)), np.nan)
        for (row, column), cell in zip(np.ndindex(values.shape), texts, strict=True):
            text = cell.replace("\N{MINUS SIGN}", "-")
            try:
                if column_key(text) not in ("", "na"):
                    values[row, column] = float(text.replace(",", ".") if decimal_comma else text)
            except ValueError:
                raise UserError(
                    f"{self.name}, line {self.lines[row]}: '{cell[:40]}' in column "
                    f"'{self.columns[places[column]]}' is not a plain number. Write it as 1234.5."
                ) from None
        return values


def read_table(source: Source, is_header: Callable[[list[str]], bool], needs: str) -> Table:
    """A whole table. Its header is the first line that `is_header`; titles above it are skipped.

    `needs` completes the message 'FILE has no header with ...'.
    """
    name = source_name(source)
    return next(stream_table(read_chunks(source), name, is_header, needs, None))


def find_header(lines: Sequence[str], is_header: Callable[[list[str]], bool]) -> tuple[int, str]:
    """The header's line, from 0, and its delimiter; or -1."""
    for number, line in enumerate(lines[:TITLE_LINES]):
        splits: dict[str, list[str]] = {
            d: next(_reader([line], d, strict=False), []) for d in "\t,;"
        }
        delimiter = max(splits, key=lambda d: len(splits[d]))
        if is_header([cell.strip() for cell in splits[delimiter]]):
            return number, delimiter
    return -1, ""


def stream_table(
    chunks: Iterable[str],
    name: str,
    is_header: Callable[[list[str]], bool],
    needs: str,
    rows_each: int | None,
) -> Iterator[Table]:
    """A table in runs of rows."""
    lines = _lines(chunks, name)
    top = list(islice(lines, TITLE_LINES))
    above, delimiter = find_header(top, is_header)
    if above < 0:
        first = next((line.strip() for line in top if line.strip()), None)
        found = f"It starts: {some([first])}" if first else "It is empty."
        raise UserError(f"{name} has no header with {needs}. {found}")
    reader = _reader(chain(top[above:], lines), delimiter, strict=True)
    try:
        columns = [cell.strip() for cell in next(reader)]
        table, width, total = Table(name, columns, [], []), len(columns), 0
        for cells in reader:
            row = [cell.strip() for cell in cells]
            comment = row and row[0].startswith(("#", "```")) and not any(row[1:])
            if not any(row) or comment or row == columns:
                continue
            if any(row[width:]):
                raise UserError(
                    f"{name}, line {above + reader.line_num}: {len(row)} cells under {width} "
                    f"columns. Put a cell that holds {delimiter!r} in double quotes."
                )
            table.rows.append(row[:width] + [""] * (width - len(row)))
            table.lines.append(above + reader.line_num)
            total += 1
            if len(table.rows) == rows_each:
                yield table
                table = Table(name, columns, [], [])
    except csv.Error as error:
        line = above + reader.line_num
        raise UserError(f"{name}, line {line}: {error}. Check the double quotes.") from None
    if not total:
        raise UserError(f"{name} has a header but no rows.")
    if table.rows:
        yield table


def _reader(lines: Iterable[str], delimiter: str, strict: bool) -> Any:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _lines(chunks: Iterable[str], name: str) -> Iterator[str]:
    rest = ""
    for chunk in chunks:
        whole, newline, rest = (rest + chunk).rpartition("\n")
        yield from io.StringIO(whole + newline)
        if len(rest) > limits.RECORD_BYTES // 4:
            raise UserError(f"{name} has a line past the limit of {limits.RECORD_BYTES >> 22} MB.")
    if rest:
        yield rest
