"""Reading tables as people and spreadsheets save them."""

import csv
import re
import statistics
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import attrs
import numpy as np

from protloc.data import limits
from protloc.data.arrays import Floats
from protloc.data.errors import UserError, some, suggest
from protloc.data.labels import SEPARATOR
from protloc.io.containers import open_texts
from protloc.io.table_layout import TITLE_LINES, Layout, RowTest, find_layout, split_cells
from protloc.io.text import Source, source_name, split_lines
from protloc.running.context import log

ID_COLUMNS = (
    *("id", "entry", "accession", "proteinid", "sequenceid", "seqid", "uniprotid", "uniprot"),
    *("identifier", "acc", "protein", "name", "entryname", "header"),
)
LABEL_COLUMNS = (
    *("label", "labels", "class", "location", "localization", "localisation"),
    *("subcellularlocationcc", "subcellularlocation", "subcellularlocalization"),
    *("subcellularlocalisation", "locations", "localizations", "compartment"),
)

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

    def at(self, row: int) -> str:
        """Where a row is, for a message."""
        return f"{self.name}, line {self.lines[row]}" if self.lines else self.name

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
                    f"{self.at(row)}: '{cell[:40]}' in column "
                    f"'{self.columns[places[column]]}' is not a plain number. Write it as 1234.5."
                ) from None
        return values


def read_table(
    source: Source,
    is_header: RowTest,
    needs: str,
    is_row: Sequence[RowTest] = (),
    errors: str = "replace",
) -> Table:
    """A whole table. Its header is the first line that `is_header`; titles above it are skipped.

    `needs` completes the message 'FILE has no header with ...'. Without such a line, the table is
    found by a row that passes one of `is_row`, the strictest first. Of a workbook's sheets, the
    one that is found soonest is read. `errors` is as for `bytes.decode`.
    """
    with open_texts(source) as texts:
        streams = [split_lines(text.chunks(errors), text.name) for text in texts]
        tops = [list(islice(lines, TITLE_LINES)) for lines in streams]
        for test in (None, *is_row):
            layouts = [find_layout(top, is_header, test) for top in tops]
            for text, top, lines, layout in zip(texts, tops, streams, layouts, strict=True):
                if layout:
                    if sum(map(bool, layouts)) > 1:
                        log.warning("Of several tables, only %s is read.", text.name)
                    return next(stream_table(chain(top, lines), text.name, layout, None))
    first = next((line.strip() for line in tops[0] if line.strip()), None)
    found = f"It starts: {some([first])}" if first else "It is empty."
    raise UserError(f"{source_name(source)} has no header with {needs}. {found}")


class NoRows(UserError):
    """A file holds nothing, or only a table's header."""


def stream_table(
    lines: Iterable[str], name: str, layout: Layout, rows_each: int | None
) -> Iterator[Table]:
    """A table in runs of rows. Without a header, its columns are named 1, 2 and so on."""
    reader = split_cells(islice(lines, layout.line, None), layout.delimiter, strict=True)
    rows = ((layout.line + reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
    try:
        header = next(rows)[1] if layout.headed else None
        filled = ((line, row) for line, row in rows if _holds_data(row) and row != header)
        first = list(islice(filled, TITLE_LINES))
        if not first:
            raise NoRows(f"{name} has a header but no rows.")
        columns = _columns(header, [row for _, row in first])
        table, width = Table(name, columns, [], []), len(columns)
        for line, row in chain(first, filled):
            if any(row[width:]):
                raise UserError(
                    f"{name}, line {line}: {len(row)} cells under {width} columns. "
                    f"Put a cell that holds {layout.delimiter!r} in double quotes."
                )
            table.rows.append(row[:width] + [""] * (width - len(row)))
            table.lines.append(line)
            if len(table.rows) == rows_each:
                yield table
                table = Table(name, columns, [], [])
    except csv.Error as error:
        line = layout.line + reader.line_num
        raise UserError(f"{name}, line {line}: {error}. Check the double quotes.") from None
    if table.rows:
        yield table


def _holds_data(row: list[str]) -> bool:
    return any(row[1:]) or (any(row) and not row[0].startswith(("#", "```")))


def _columns(header: list[str] | None, rows: Sequence[list[str]]) -> list[str]:
    """The names of the columns. R writes no name, and no cell, above its row names."""
    if header is None:
        width = statistics.mode(map(len, rows))
        return [str(number + 1) for number in range(width)]
    if any(len(row) != len(header) + 1 for row in rows) or not any(row[-1] for row in rows):
        return header
    names, place = [row[0] for row in rows], find_column(header, ID_COLUMNS)
    apart = place != 0 or all(row[0].isdecimal() or row[0] == row[1] for row in rows)
    return ["", *header] if apart and len(set(names)) == len(names) else header


def is_row_names(column: str) -> bool:
    """Whether R or pandas would name the column of a frame's index so."""
    return bool(re.fullmatch(r"(Unnamed: \d+|index|\.\.\.1)?", column))


def as_cell(value: Any) -> str:
    """A value from Python, as a table would spell it. Several are joined by ';'."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, list | tuple | set | frozenset | np.ndarray):
        return SEPARATOR.join(sorted(map(as_cell, value)))
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return "" if text in ("None", "nan", "<NA>", "NaT") else text


def frame_table(frame: Any, name: str) -> Table:
    """The cells of a DataFrame."""
    columns = [str(column) for column in frame.columns]
    values = frame.astype(object) if hasattr(frame, "astype") else frame
    return Table(name, columns, [[*map(as_cell, row)] for row in values.to_numpy().tolist()], [])
