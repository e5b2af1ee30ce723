"""Finding the labels and the ids among a table's columns, and joining its rows to proteins."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import compress

from protloc.data.errors import UserError, counted, some
from protloc.data.labels import SEPARATOR, label_key
from protloc.data.proteins import Proteins
from protloc.io.label_names import is_no_label, whole_number
from protloc.io.tables import (
    ID_COLUMNS,
    LABEL_COLUMNS,
    Table,
    find_column,
    is_row_names,
    read_table,
)
from protloc.io.text import Source
from protloc.running.context import log

_TICKS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}
_NOT_CLASSES = ("fold", "split", "partition", "test", "train", "weight", "reviewed")


def id_aliases(name: str) -> list[str]:
    """An id, then the accession and entry name within one such as sp|P12345|NAME."""
    parts = name.split("|")
    return [name, *parts[1:3]] if parts[0] in ("sp", "tr") else [name]


def accession(name: str) -> str:
    """P12345 for sp|P12345|NAME; any other id as it is."""
    return id_aliases(name)[:2][-1]


def _names_one_of(proteins: Proteins) -> Callable[[str], bool]:
    known = {alias for name in proteins.ids for alias in id_aliases(name)}
    return lambda cell: not known.isdisjoint(id_aliases(cell.removeprefix(">")))


def read_label_table(source: Source, field: str | None, proteins: Proteins) -> Table:
    """A table that is known by its header, or else by the proteins' ids in it."""
    wanted, is_id = [field] if field else LABEL_COLUMNS, _names_one_of(proteins)

    def is_header(cells: list[str]) -> bool:
        labelled = find_column(cells, wanted) is not None and not str(field).isdecimal()
        return labelled and find_column(cells, ID_COLUMNS) is not None

    def is_wide(cells: list[str]) -> bool:
        return sum(map(bool, cells)) > 1

    needs = f"the columns 'id' and '{wanted[0]}' (--label-field names another label column)"
    rows = [lambda cells: is_wide(cells) and any(map(is_id, cells)), is_wide]
    return read_table(source, is_header, needs, rows, "strict")


def id_column(table: Table, proteins: Proteins) -> int:
    """The column named as ids are; if that names no protein, the one that names the most."""
    is_id, named = _names_one_of(proteins), find_column(table.columns, ID_COLUMNS)
    if named is not None and any(map(is_id, table.cells(named))):
        return named
    counts = [sum(map(is_id, set(cells))) for cells in zip(*table.rows, strict=True)]
    # Row numbers can match ids that are numbers too, so they lose a tie.
    best = max(range(len(counts)), key=lambda p: (counts[p], not is_row_names(table.columns[p])))
    return best if counts[best] else named or 0


def label_cells(table: Table, field: str | None, ids: int | None = None) -> list[str] | None:
    """The labels in the column `field`, or in the 0/1 columns that it lists; None if it is absent.

    Without `field`: the column named as labels are, all 0/1 columns, or the only one beside `ids`.
    """
    place = find_column(table.columns, [field] if field else LABEL_COLUMNS)
    if place is not None:
        return table.cells(place)
    if field:
        listed = [find_column(table.columns, [name]) for name in field.split(",")]
        return None if None in listed else _ticked(table, [p for p in listed if p is not None])
    others = [
        place
        for place, name in enumerate(table.columns)
        if place != ids and not is_row_names(name) and find_column([name], _NOT_CLASSES) is None
        if any(row[place] for row in table.rows)
    ]
    headed = table.columns[0] != "1"
    if headed and len(ticks := [place for place in others if _is_ticks(table, place)]) > 1:
        names = some([table.columns[place] for place in ticks], 20)
        log.warning("Each 0/1 column is a class: %s. --label-field A,B takes fewer.", names)
        return _ticked(table, ticks)
    if ids is None or len(others) != 1:
        return None
    if headed:
        log.warning("The labels are taken from the column '%s'.", table.columns[others[0]])
    return table.cells(others[0])


@lru_cache(maxsize=256)
def _tick(cell: str) -> bool | None:
    """What a cell of a 0/1 column says, or None if it is no such cell."""
    return False if is_no_label(cell) else _TICKS.get(whole_number(cell).lower())


def _is_ticks(table: Table, place: int) -> bool:
    """A few other cells are allowed here, so that they are refused and lose no class."""
    counts = Counter(row[place] for row in table.rows)
    known = {cell: count for cell, count in counts.items() if not is_no_label(cell)}
    ticks = sum(count for cell, count in known.items() if _tick(cell) is not None)
    return ticks > 0.75 * sum(known.values())


def _ticked(table: Table, places: Sequence[int]) -> list[str]:
    names = [table.columns[place] for place in places]
    ticks = [[*map(_tick, table.cells(place))] for place in places]
    for place, column in zip(places, ticks, strict=True):
        if None in column:
            row = column.index(None)
            raise UserError(
                f"{table.at(row)}: '{some([table.rows[row][place]])}' in the column "
                f"'{table.columns[place]}' is neither 0 nor 1. Correct it, or list the columns "
                "of classes as --label-field A,B."
            )
    return [SEPARATOR.join(compress(names, row)) for row in zip(*ticks, strict=True)]


def refuse_contradictions(table: Table, ids: int, labels: Sequence[str]) -> None:
    """An id may be repeated only with the same label."""
    first: dict[str, str] = {}
    for row, (name, label) in enumerate(zip(table.cells(ids), labels, strict=True)):
        other = first.setdefault(name, label)
        if name and other != label and label_key(other) != label_key(label):
            raise UserError(
                f"{table.at(row)}: {some([name])} is labelled both '{some([other])}' and "
                f"'{some([label])}'. Keep one row, with a;b for two locations."
            )


def match_rows(proteins: Proteins, ids: Sequence[str], name: str) -> list[int]:
    """For each protein, the place of its id among the `ids` of the labels in `name`, or -1."""
    row_of: dict[str, int] = {}
    for row, one in enumerate(ids):
        row_of.setdefault(one.removeprefix(">") or f"row {row + 1}", row)
    known = {accession(one): row for one, row in row_of.items()} | row_of
    # Isoforms share an entry name, so that matches only where one side is the bare name.
    by_entry = {id_aliases(one)[-1]: row for one, row in row_of.items()}
    rows = [
        next((known[a] for a in id_aliases(one) if a in known), by_entry.get(one, -1))
        for one in proteins.ids
    ]
    sequence_of: dict[int, int] = {}
    matched = zip(proteins.ids, rows, proteins.identical(), strict=True)
    for one, row, sequence in compress(matched, proteins.lengths):
        if row >= 0 and sequence_of.setdefault(row, sequence) != sequence:
            raise UserError(
                f"The id {some([one])} stands for two different sequences, so its label in "
                f"{name} fits neither for sure. Give each protein its own id."
            )
    if max(rows, default=-1) < 0:
        raise UserError(
            f"The labels match no protein: ids in {name} look like {some(ids[:2])}, and the "
            f"proteins' like {some(proteins.ids[:2].tolist())}. Use the same ids in both."
        )
    used = set(rows)
    if spare := [one for one, row in row_of.items() if row not in used]:
        log.warning("%s without a protein: %s.", counted(len(spare), "label"), some(spare))
    return rows
