"""Proteins from the cells of a table."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Self

import attrs

from protloc.data.errors import some
from protloc.io.sequences.headers import missing_ends
from protloc.io.sequences.records import NoProteins, Records
from protloc.io.sequences.residues import pack
from protloc.io.sequences.three_line import is_labels
from protloc.io.sequences.wrapping import WORD
from protloc.io.table_layout import TITLE_LINES, Layout, find_layout
from protloc.io.tables import ID_COLUMNS, LABEL_COLUMNS, Table, find_column, is_row_names

SEQUENCE_COLUMNS = (
    *("sequence", "seq", "sequences", "proteinsequence", "aasequence", "aaseq"),
    *("aminoacidsequence", "peptide", "translation", "fasta", "proteinseq", "peptidesequence"),
)
_DESCRIPTIONS = ("description", "proteinnames", "proteinname", "product")
_GENES = ("genenames", "genenamesprimary", "genename", "gene", "genesymbol")
_MISSING = {"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None"}
_SEQUENCE = re.compile(
    rf"(>.*\n)?([A-Z*-]{{{WORD}}}[A-Za-z*.\s-]*|[a-z]{{{WORD}}}[A-Za-z*\s]*)|([A-Z]{{10}} )+[A-Z*]+"
)
_PEPTIDE = re.compile("[AC-IK-NP-TVWY]{7,}")


def find_table(lines: Sequence[str], above_fasta: bool) -> Layout | None:
    """Where the table starts, if a file's first lines are one with sequences in it."""

    def is_header(cells: list[str]) -> bool:
        # Ids in a table may start with '>', but the title 'Sequences' makes no FASTA file a table.
        has_ids = len(cells) > 1 and find_column(cells, ID_COLUMNS) is not None
        return find_column(cells, SEQUENCE_COLUMNS) is not None and (has_ids or not above_fasta)

    def is_row(cells: list[str]) -> bool:
        found = [c for c in cells if _SEQUENCE.fullmatch(c) or (several and _PEPTIDE.fullmatch(c))]
        others = [cell for cell in cells if cell and cell not in found]
        if spaced and len(cells) > 1 and not (len(cells) == 2 or '"' in lines[0]):
            return False
        return bool(found) and any(
            _names_a_row(cell, found[0], numbered, spaced) for cell in others
        )

    filled = [line for line in lines if line.strip()]
    several, spaced = len(filled) > 2, not re.search("[\t,;]", "".join(filled[:3]))
    numbered = [re.sub(r"\D.*", "", line.strip()) for line in filled[:2]] in (
        ["1", "2"],
        ["0", "1"],
    )
    return find_layout(lines, is_header, None if above_fasta else is_row)


def _names_a_row(cell: str, sequence: str, numbered: bool, spaced: bool) -> bool:
    """Whether a cell beside a sequence is its name, and not its position or a piece of it."""
    if cell.isdecimal():
        return numbered
    if cell.isalpha() and cell.isupper() == sequence.isupper():
        return len(sequence) >= WORD and (not spaced or (sequence[0] in "Mm" and len(cell) < 10))
    return True


@attrs.frozen
class Columns:
    """Which columns hold the sequences, the ids and the descriptions."""

    sequence: int
    id: int | None
    described: list[int]

    @classmethod
    def of(cls, table: Table) -> Self:
        """Judged by their names, or else by the table's first rows."""
        sequence = find_column(table.columns, SEQUENCE_COLUMNS)
        sequence = _sequence_column(table) if sequence is None else sequence
        names = ["?" if place == sequence else name for place, name in enumerate(table.columns)]
        id = find_column(names, ID_COLUMNS)
        id = _id_column(table, sequence) if id is None else id
        described = [find_column(names, _GENES), find_column(names, _DESCRIPTIONS)]
        return cls(sequence, id, [place for place in described if place not in (None, id)])


def _sequence_column(table: Table) -> int:
    found = []
    for place in range(len(table.columns)):
        cells = [row[place] for row in table.rows[:TITLE_LINES] if row[place]]
        long = [cell for cell in cells if _SEQUENCE.fullmatch(cell) and not is_labels(cell)]
        short = {cell for cell in cells if _PEPTIDE.fullmatch(cell) and not is_labels(cell)}
        long = [cell for cell in long if cell.upper().count("O") < 2]
        if cells and (3 * len(long) >= len(cells) or 2 * len(short) > max(len(cells), 2)):
            found.append((place, len(pack(long).faults) < max(len(long), 1)))
    places = [place for place, is_protein in found if is_protein] or [p for p, _ in found[:1]]
    if len(places) != 1:
        names = some([table.columns[place] for place in places] or table.columns)
        raise NoProteins(
            f"{table.name} is a table without a 'sequence' column. Give that name to the one "
            f"that holds the proteins, among: {names}."
        )
    return places[0]


def _id_column(table: Table, sequence: int) -> int | None:
    """The first column, unless it only numbers the rows and the next can tell them apart."""
    label = find_column(table.columns, LABEL_COLUMNS)
    first, second = ([row[place] for row in table.rows] for place in (0, min(1, sequence)))
    if is_row_names(table.columns[0]) and all(map(str.isdecimal, first)):
        apart = 2 * len(set(second)) > len(second) and not all(map(str.isdecimal, second))
        if sequence > 1 and label != 1 and apart:
            return 1
    if table.columns[:2] == ["1", "2"] and sequence == 0:
        return 1 if len({row[1] for row in table.rows}) == len(table.rows) else None
    return None if 0 in (sequence, label) else 0


def read_cells(tables: Iterable[Table]) -> Iterator[Records]:
    """The records of a table that comes in runs."""
    count, columns = 0, None
    for table in tables:
        columns = columns or Columns.of(table)
        yield table_records(table, columns, count)
        count += len(table.rows)


def table_records(table: Table, columns: Columns, count: int = 0) -> Records:
    """The records of one run, of which `count` came before. A cell may hold a FASTA record."""
    texts = ["" if cell in _MISSING else cell for cell in table.cells(columns.sequence)]
    names = [""] * len(texts) if columns.id is None else table.cells(columns.id)
    descriptions = [""] * len(texts)
    if columns.described:
        descriptions = [" ".join(row[p] for p in columns.described).strip() for row in table.rows]
    for row in [row for row, text in enumerate(texts) if text.startswith(">") and "\n" in text]:
        header, _, body = texts[row].partition("\n")
        name, _, description = header[1:].strip().partition(" ")
        texts[row], names[row] = "\n" + body, names[row] or name
        descriptions[row] = descriptions[row] or description
    ids = [" ".join(name.split()) or f"seq{n}" for n, name in enumerate(names, count + 1)]
    missing = missing_ends(descriptions)
    if (place := find_column(table.columns, ["fragment"])) is not None:  # as UniProt exports it
        marked = (row for row, cell in enumerate(table.cells(place)) if "fragment" in cell.lower())
        missing |= dict.fromkeys(marked)
    line_of = (lambda row, line: table.lines[row]) if table.lines else None
    return Records.of(table.name, pack(texts), ids, line_of, descriptions, missing, table=table)
