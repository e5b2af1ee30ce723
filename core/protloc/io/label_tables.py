"""Labels that come apart from the sequences, joined to them by id."""

from collections.abc import Iterable
from typing import Any

from protloc.data.errors import UserError, counted, some
from protloc.data.labels import SEPARATOR, label_key
from protloc.data.proteins import Proteins
from protloc.io.tables import ID_COLUMNS, Table, find_column, read_table
from protloc.io.text import Source
from protloc.running.context import log

LABEL_COLUMNS = ("label", "labels", "class", "location", "localization", "localisation")


def as_name(label: Any) -> str:
    """A label from Python, as a table would spell it."""
    if isinstance(label, list | tuple | set | frozenset):
        if len(set(label)) < len(label) or set(label) == {0, 1}:
            raise UserError(f"A protein's labels are names, such as ['a', 'b']; not {label!r:.60}.")
        return SEPARATOR.join(sorted(map(str, label)))
    return "" if label is None else str(label).strip()


def read_label_table(source: Source, field: str | None) -> Table:
    wanted = [field] if field else LABEL_COLUMNS

    def is_header(cells: list[str]) -> bool:
        return find_column(cells, ID_COLUMNS) is not None and find_column(cells, wanted) is not None

    needs = f"the columns 'id' and '{wanted[0]}' (--label-field names another label column)"
    return read_table(source, is_header, needs)


def table_of_pairs(pairs: Iterable[tuple[Any, Any]]) -> Table:
    rows = [[str(key), as_name(label)] for key, label in pairs]
    return Table("the labels", ["id", "label"], rows, list(range(1, len(rows) + 1)))


def label_cells(table: Table, field: str | None) -> list[str]:
    """The label column, or empty cells if there is none."""
    place = table.place(field) if field else find_column(table.columns, LABEL_COLUMNS)
    return [""] * len(table.rows) if place is None else table.cells(place)


def join(proteins: Proteins, table: Table, field: str | None) -> Table:
    """The table with one row for each protein, in their order: empty where it has none."""
    place = find_column(table.columns, ID_COLUMNS)
    assert place is not None
    ids, labels = table.cells(place), label_cells(table, field)
    row_of: dict[str, int] = {}
    for row, name in enumerate(ids):
        first = row_of.setdefault(name.removeprefix(">") or f"line {table.lines[row]}", row)
        if first != row and label_key(labels[first]) != label_key(labels[row]):
            raise UserError(
                f"{table.name}, line {table.lines[row]}: {some([name])} is labelled both "
                f"'{labels[first]}' and '{labels[row]}'. Keep one row, with a;b for two locations."
            )
    known = {accession(name): row for name, row in row_of.items()} | row_of
    # Isoforms share an entry name, so that matches only where one side is the bare name.
    by_entry = {id_aliases(name)[-1]: row for name, row in row_of.items()}
    rows = [
        next((known[a] for a in id_aliases(name) if a in known), by_entry.get(name, -1))
        for name in proteins.ids
    ]
    sequence_of: dict[int, int] = {}
    for name, row, sequence in zip(proteins.ids, rows, proteins.identical(), strict=True):
        if row >= 0 and sequence_of.setdefault(row, sequence) != sequence:
            raise UserError(
                f"The id {some([name])} stands for two different sequences, so its label in "
                f"{table.name} fits neither for sure. Give each protein its own id."
            )
    if not sequence_of:
        raise UserError(
            f"The labels match no protein: ids in {table.name} look like {some(ids[:2])}, and the "
            f"proteins' like {some(proteins.ids[:2].tolist())}. Use the same ids in both."
        )
    if spare := [name for name, row in row_of.items() if row not in sequence_of]:
        log.warning("%s without a protein: %s.", counted(len(spare), "label"), some(spare))
    cells, lines = [*table.rows, [""] * len(table.columns)], [*table.lines, 0]
    return Table(table.name, table.columns, [cells[r] for r in rows], [lines[r] for r in rows])


def id_aliases(name: str) -> list[str]:
    """An id, then the accession and entry name within one such as sp|P12345|NAME."""
    parts = name.split("|")
    return [name, *parts[1:3]] if parts[0] in ("sp", "tr") else [name]


def accession(name: str) -> str:
    """P12345 for sp|P12345|NAME; any other id as it is."""
    return id_aliases(name)[:2][-1]
