"""The sheets of an .xlsx workbook, as the text of tables."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from protloc.data import limits
from protloc.data.errors import UserError
from protloc.io.text import CHUNK, reading

_CELL = re.compile(rb"""\sr=["']([A-Za-z]+)(\d+)""")


def read_sheets(archive: Any, name: str) -> dict[str, Callable[[str], Iterator[str]]]:
    """By title, each sheet that is not empty. `archive` is the workbook as a `ZipFile`."""
    from python_calamine import CalamineWorkbook

    with reading(name):
        _check_size(archive, name)
        archive.fp.seek(0)
        book = CalamineWorkbook.from_filelike(archive.fp)
        sheets = [book.get_sheet_by_name(one, load_merged_cells=True) for one in book.sheet_names]
        return {sheet.name: partial(_as_table, sheet) for sheet in sheets if sheet.height}


def _check_size(archive: Any, name: str) -> None:
    """A sheet is held as a full grid, so one stray cell far out could ask for any memory."""
    if sum(entry.file_size for entry in archive.infolist()) > limits.WORKBOOK_BYTES:
        raise UserError(
            f"{name} unpacks past the limit of {limits.WORKBOOK_BYTES >> 30} GB. Save it as CSV."
        )
    cells = 0
    for entry in archive.infolist():
        height, columns = 0, set()
        for found in _CELL.finditer(archive.read(entry)):
            height = max(height, int(found[2]))
            columns.add(found[1].upper())
        widths = (sum((c - 64) * 26**n for n, c in enumerate(one[::-1])) for one in columns)
        cells += height * max(widths, default=0)
    if cells > limits.WORKBOOK_CELLS:
        raise UserError(
            f"{name} is past the limit of {limits.WORKBOOK_CELLS:,} cells, empty ones included. "
            "Delete stray cells beyond the table, or save it as CSV."
        )


def _as_table(sheet: Any, errors: str) -> Iterator[str]:
    """A sheet as text with tabs, each row on the line of its number. It needs no decoding."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    rows = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:  # a label that is merged down holds for each row
            row[column : column + 1] = rows[top][column : column + 1]
    for row in rows:
        cells = [int(c) if isinstance(c, float) and c.is_integer() else c for c in row]
        writer.writerow(cells if any(cell != "" for cell in cells) else [])
    content = re.sub(r"\r\n?", "\n", text.getvalue())
    yield from (content[start : start + CHUNK] for start in range(0, len(content), CHUNK))
