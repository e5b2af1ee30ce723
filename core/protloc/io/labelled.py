"""Joining labels to proteins, from a table, a column, FASTA headers or file names."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress
from typing import Any, Self

import attrs
import numpy as np

from protloc.data.arrays import Bools, Rows
from protloc.data.errors import UserError, counted, some, suggest
from protloc.data.labels import Labels, label_key
from protloc.data.proteins import Proteins
from protloc.io.label_tables import as_name, join, label_cells, read_label_table, table_of_pairs
from protloc.io.sequences import Records, as_files, read, read_records
from protloc.io.tables import Table, find_column
from protloc.io.text import file_stem, source_name
from protloc.running.context import log

_NO_LABEL = {"", "?", "na", "nan", "null", "unknown"}


@attrs.frozen(eq=False)
class Labelled:
    """Proteins with their labels, and the other columns of the table that gave the labels."""

    proteins: Proteins
    labels: Labels
    columns: Mapping[str, Any]

    def __getitem__(self, rows: Rows) -> Self:
        columns = {name: cells[rows] for name, cells in self.columns.items()}
        return type(self)(self.proteins[rows], self.labels[rows], columns)

    def column(self, name: str) -> list[str]:
        place = find_column(list(self.columns), [name])
        if place is None:
            raise UserError(f"The labels have no column '{name}'. {suggest(name, self.columns)}")
        return list(list(self.columns.values())[place])

    def marked_test(self, name: str) -> Bools:
        """The rows that say `test` in this column. There must be some, and some others."""
        cells = self.column(name)
        marked = np.array([label_key(cell) == "test" for cell in cells])
        if marked.all() or not marked.any():
            raise UserError(
                f"The column '{name}' must mark some rows 'test', and not all. "
                f"It holds: {some(sorted(set(cells)))}."
            )
        return marked

    def only(self, classes: str | Iterable[str], strict: bool = True) -> Self:
        """The proteins of these classes, and no other class."""
        names = classes.split(",") if isinstance(classes, str) else list(classes)
        known = {label_key(name): place for place, name in enumerate(self.labels.classes)}
        if not strict:
            names = [name for name in names if label_key(name) in known] or names
        for name in names:
            if label_key(name) not in known:
                raise UserError(f"No class '{name}' to keep. {suggest(name, self.labels.classes)}")
        labels = self.labels.select(np.unique([known[label_key(name)] for name in names]))
        labels = attrs.evolve(labels, multilabel=bool(labels.matrix.sum(axis=1).max() > 1))
        return attrs.evolve(self, labels=labels)[np.flatnonzero(labels.matrix.any(axis=1))]


def read_labelled(
    source: Any,
    labels: Any = None,
    *,
    label_field: str | None = None,
    only: str | Iterable[str] | None = None,
    columns: Mapping[str, Sequence[Any]] | None = None,
) -> Labelled:
    """Proteins and labels, less those that cannot be used, which are counted and named.

    `labels` is a table's path, a list with one label a protein, or a dict by id. Without it they
    come from the input's own label column, its FASTA headers, or the names of several files.
    `label_field` names the column, or the header's field: KEY of KEY=VALUE, or its number.
    `columns` are further values, one a protein.
    """
    if isinstance(source, Labelled):
        columns = {**source.columns, **(columns or {})}
        source, labels = source.proteins, source.labels if labels is None else labels
    if labels is None:
        proteins, names, found = read_own_labels(source, label_field)
        if not any(names):
            what = f"field '{label_field}'" if label_field else "labels"
            where = some([*map(source_name, as_files(source))]) or "the input"
            raise UserError(
                f"Found no {what} in {where}. Give --labels TABLE, a 'label' column beside the "
                "sequences, label=NAME or --label-field for FASTA headers, or one file per class."
            )
    else:
        proteins = read(source)
        names, found = _from_outside(proteins, labels, label_field)
    found |= columns or {}
    for name, cells in {"labels": names, **found}.items():
        if len(cells) != len(proteins):
            raise UserError(f"There are {len(proteins):,} proteins but {len(cells):,} {name}.")
    absent = _NO_LABEL if "+" in names else _NO_LABEL | {"-"}
    known = {
        name: ";".join(part for part in name.split(";") if label_key(part.strip()) not in absent)
        for name in set(names)
    }
    names = [known[name] for name in names]
    labelled = np.array([bool(name) for name in names], dtype=bool)
    usable = proteins.has_known_residue()
    if not (kept := labelled & usable).any():
        raise UserError("No protein has both a label and a sequence.")
    _report(proteins, ~labelled, "without a label")
    _report(proteins, labelled & ~usable, "without a known residue")
    data = Labelled(
        proteins[kept],
        labels[kept] if isinstance(labels, Labels) else Labels.from_names(compress(names, kept)),
        {name: np.array([*map(str, cells)], dtype=object)[kept] for name, cells in found.items()},
    )
    return data.only(only) if only else data


def _report(proteins: Proteins, rows: Bools, why: str) -> None:
    if rows.any():
        ids = proteins.ids[rows].tolist()
        log.warning("Left out %s %s: %s.", counted(len(ids), "protein"), why, some(ids))


def _from_outside(
    proteins: Proteins, labels: Any, field: str | None
) -> tuple[list[str], dict[str, Any]]:
    if isinstance(labels, Labels):
        return labels.names(), {}
    if isinstance(labels, str | os.PathLike) or hasattr(labels, "read"):
        table = read_label_table(labels, field)
    elif len(getattr(labels, "shape", ())) > 1:
        raise UserError("Labels are one name a protein, such as 'a' or 'a;b', and not a matrix.")
    elif isinstance(labels, Mapping) or _is_series_by_id(labels, proteins):
        table, field = table_of_pairs(labels.items()), None
    else:
        return [as_name(label) for label in labels], {}
    table = join(proteins, table, field)
    return label_cells(table, field), _shared_columns([table])


def _is_series_by_id(labels: Any, proteins: Proteins) -> bool:
    """A Series goes by position only if its index is numbers that are not the proteins' ids."""
    if not hasattr(labels, "items"):
        return False
    named = all(isinstance(key, str) for key in labels.index)
    return named or set(proteins.ids) <= set(map(str, labels.index))


def read_own_labels(source: Any, field: str | None) -> tuple[Proteins, list[str], dict[str, Any]]:
    """Proteins, the labels that come with them (perhaps none), and their table's columns."""
    if not (files := as_files(source)):
        return read(source), [], {}
    runs = [(file, records) for file in files for records in read_records(file)]
    found = [_own_labels(records, field) for _, records in runs]
    if len(files) > 1 and not field and not any(any(names) for names in found):
        log.warning("Each file is one class: %s.", some([*map(file_stem, files)], 20))
        found = [[file_stem(file)] * len(records.proteins) for file, records in runs]
    tables = [records.table for _, records in runs if records.table]
    proteins = Proteins.concatenate([records.proteins for _, records in runs])
    columns = _shared_columns(tables) if len(tables) == len(runs) else {}
    return proteins, [name for names in found for name in names], columns


def _shared_columns(tables: Sequence[Table]) -> dict[str, Any]:
    columns = [dict(zip(one.columns, zip(*one.rows, strict=True), strict=True)) for one in tables]
    names = [name for name in columns[0] if all(name in one for one in columns)]
    return {name: [cell for one in columns for cell in one[name]] for name in names}


def _own_labels(records: Records, field: str | None) -> list[str]:
    if records.table:
        return label_cells(records.table, field)
    return [*map(_header_field(field or "label"), records.headers)] or [""]


def _header_field(field: str) -> Callable[[str], str]:
    if re.fullmatch(r"-?[1-9]\d*", field):
        place = int(field) - (int(field) > 0)
        return lambda header: "".join(header.replace("|", " ").split()[place:][:1])
    # The value runs to the next KEY=, so that 'label=Cell membrane OS=...' works.
    pattern = re.compile(rf"[\s|\[]{re.escape(field)}=(.*?)(?=\s\w+=|[|\]]|$)", re.IGNORECASE)
    return lambda header: found[1].strip(' "') if (found := pattern.search(header)) else ""
