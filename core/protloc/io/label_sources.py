"""Where labels come from: the input itself, a file of their own, or Python objects."""

import io
import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

import attrs

from protloc.data.errors import UserError, some
from protloc.data.labels import label_key
from protloc.data.proteins import Proteins
from protloc.data.targets import Target
from protloc.io.containers import SUFFIXES
from protloc.io.label_spans import GFF3_START, read_features, residue_labels
from protloc.io.label_tables import (
    id_column,
    label_cells,
    match_rows,
    read_label_table,
    refuse_contradictions,
)
from protloc.io.sequences.records import Records
from protloc.io.sequences.three_line import split_labels
from protloc.io.tables import ID_COLUMNS, Table, find_column, frame_table
from protloc.io.text import Source, open_bytes, read_text, reading, source_name
from protloc.running.context import log

RESIDUES = "residues"
"""The usual column of labels by residue."""


@attrs.frozen
class LabelSource:
    """`cells(target)` has one cell a protein, or is None if the target's labels are not here."""

    name: str
    cells: Callable[[Target], Sequence[Any] | None]
    columns: Mapping[str, Sequence[Any]] = attrs.field(factory=dict)


def _table_cells(table: Table, target: Target, ids: int | None = None) -> list[str] | None:
    by_residue = target.by_residue and not target.label and label_cells(table, RESIDUES)
    return by_residue or label_cells(table, target.label, ids)


def own_labels(runs: Sequence[Records]) -> LabelSource:
    """From the input's columns, headers or lines of labels, or else from the names of its files."""
    names = list(dict.fromkeys(run.name for run in runs))

    def cells(target: Target) -> list[str] | None:
        found = [_own_cells(whole, target) for whole in _by_file(runs)]
        if any(any(part) for part in found):
            return [cell for part in found for cell in part]
        if len(names) < 2 or target.label or target.by_residue:
            return None
        classes = _file_classes(names)
        log.warning("Each file is one class: %s.", some(list(classes.values()), 20))
        return [classes[run.name] for run in runs for _ in range(len(run.proteins))]

    tables = [run.table for run in runs if run.table]
    return LabelSource(
        some(names), cells, _shared_columns(tables) if len(tables) == len(runs) else {}
    )


def _by_file(runs: Sequence[Records]) -> list[list[Records]]:
    files: list[list[Records]] = []
    for run in runs:
        if not files or files[-1][0].name != run.name:
            files.append([])
        files[-1].append(run)
    return files


def _own_cells(runs: Sequence[Records], target: Target) -> list[str]:
    nothing = [""] * sum(len(run.proteins) for run in runs)
    if first := runs[0].table:
        rows = [row for run in runs if run.table for row in run.table.rows]
        return _table_cells(attrs.evolve(first, rows=rows), target) or nothing
    if target.by_residue:
        if target.label not in (None, RESIDUES, target.name):  # it names some other column
            return nothing
        return [line for run in runs for line in run.label_lines or [""] * len(run.proteins)]
    field = _header_field(target.label or "label")
    named = [run.proteins for run in runs if run.named]
    pairs = (pair for one in named for pair in zip(one.ids, one.trait("description"), strict=True))
    return [field(" ".join(pair)) for pair in pairs] or nothing


def _header_field(field: str) -> Callable[[str], str]:
    if re.fullmatch(r"-?[1-9]\d*", field):
        place = int(field) - (int(field) > 0)
        return lambda header: "".join(header.replace("|", " ").split()[place:][:1])
    # The value runs to the next KEY=, so that 'label=Cell membrane OS=...' works.
    pattern = re.compile(rf"[\s|\[]{re.escape(field)}=(.*?)(?=\s\w+=|[|\]]|$)", re.IGNORECASE)
    return lambda header: found[1].strip(' "') if (found := pattern.search(header)) else ""


def _file_classes(names: Sequence[str]) -> dict[str, str]:
    """Each file's name without its suffixes, or else as much of its path as tells them apart."""
    paths = [PurePath(name) for name in names]
    stems = [SUFFIXES.sub("", p.name) if SUFFIXES.search(p.name) else p.stem for p in paths]
    folders = [path.parent.name for path in paths]
    both = [f"{folder}/{stem}".lstrip("/") for folder, stem in zip(folders, stems, strict=True)]
    one_name = len(set(stems)) == 1
    for classes in (folders if one_name else stems, both, [path.name for path in paths], names):
        if all(classes) and len({*map(label_key, classes)}) == len(names):
            return dict(zip(names, classes, strict=True))
    raise UserError(f"The files {some(names)} would give classes of the same name. Rename them.")


def _shared_columns(tables: Sequence[Table]) -> dict[str, list[str]]:
    columns = [dict(zip(one.columns, zip(*one.rows, strict=True), strict=False)) for one in tables]
    names = [name for name in columns[0] if all(name in one for one in columns)] if tables else []
    return {name: [cell for one in columns for cell in one[name]] for name in names}


def outside_labels(labels: Any, proteins: Proteins, first: Target) -> LabelSource:
    """From a file, a DataFrame, a dict by id, a Series or a list. The last three hold `first`'s."""
    if isinstance(labels, str | os.PathLike) or callable(getattr(labels, "read", None)):
        return _from_file(labels, proteins, first.label)
    if hasattr(labels, "columns"):
        table = frame_table(labels, "The labels")
        by_column = find_column(table.columns, ID_COLUMNS) is not None
        return _joined(table, proteins, None if by_column else _pandas_rows(labels, proteins))
    if len(getattr(labels, "shape", ())) > 1:
        raise UserError("Labels are one name a protein, such as 'a' or 'a;b', and not a matrix.")
    if isinstance(labels, Mapping):
        cells = _take([*labels.values()], match_rows(proteins, [*map(str, labels)], "the labels"))
    else:
        cells = list(labels)
        cells = _take(cells, _pandas_rows(labels, proteins)) if hasattr(labels, "iloc") else cells
    return LabelSource("The labels", lambda target: cells if target is first else None)


def _take(cells: Sequence[Any], rows: Sequence[int]) -> list[Any]:
    return [cells[row] if row >= 0 else "" for row in rows]


def _pandas_rows(labels: Any, proteins: Proteins) -> Sequence[int]:
    """Labels follow the index of the proteins' frame, or else ids, or else their position."""
    index = labels.index.tolist()
    names_ids = find_column([str(labels.index.name)], ID_COLUMNS) is not None
    if "index" in proteins.traits:
        wanted, place = proteins.trait("index").tolist(), {key: n for n, key in enumerate(index)}
        same_ids = [*map(str, wanted)] == proteins.ids.tolist()
        if index == wanted and (same_ids or not names_ids):
            return range(len(index))
        within = set(wanted) <= place.keys() or place.keys() <= set(wanted)
        if within and len(place) == len(index) and not names_ids:
            return [place.get(key, -1) for key in wanted]
    named = names_ids or all(isinstance(key, str) for key in index)
    if not named and not set(proteins.ids) <= set(map(str, index)):
        return range(len(index))
    rows = match_rows(proteins, [*map(str, index)], "the labels")
    if not named and rows != index == list(range(len(proteins))):
        raise UserError(
            "The labels' index 0, 1, 2... could count rows or hold the proteins' ids, which come "
            "in another order. Give list(labels) for rows, or labels.to_dict() for ids."
        )
    return rows


def _joined(table: Table, proteins: Proteins, given: Sequence[int] | None = None) -> LabelSource:
    """A table whose rows are `given` for each protein, or else found by id."""
    ids = id_column(table, proteins) if given is None else -1
    rows = match_rows(proteins, table.cells(ids), table.name) if given is None else given

    def cells(target: Target) -> list[str] | None:
        found = _table_cells(table, target, ids)
        if found and given is None:
            refuse_contradictions(table, ids, found)
        return found and _take(found, rows)

    columns = {name: _take(column, rows) for name, column in _shared_columns([table]).items()}
    return LabelSource(table.name, cells, columns)


def _from_file(source: Source, proteins: Proteins, field: str | None) -> LabelSource:
    name = source_name(source)
    with open_bytes(source) as opened, reading(name):
        file: Any = io.BytesIO(opened.read())
    file.name = name
    start = file.getvalue()[: 2**16].decode("utf-8-sig", "replace").replace("\r", "\n").lstrip()
    if GFF3_START.match(start):
        return _from_gff(read_text(file, errors="strict"), name, proteins)
    if re.match(r">.*\n+[^>\s][^\t,\n]*(\n|$)", start):
        records = [
            one.partition("\n")
            for one in f"\n{read_text(file, errors='strict').lstrip()}".split("\n>")[1:]
        ]
        rows = [["".join(head.split()[:1]), _label_line(body)] for head, _, body in records]
        return _joined(Table(name, ["id", field or RESIDUES], rows, []), proteins)
    return _joined(read_label_table(file, field, proteins), proteins)


def _label_line(body: str) -> str:
    """In a FASTA file of labels, they follow the sequence or stand in its place."""
    return split_labels(body)[1] or "".join(body.split())


def _from_gff(text: str, name: str, proteins: Proteins) -> LabelSource:
    features = read_features(text, name)
    listed = _take(list(features.values()), match_rows(proteins, list(features), name))

    def cells(target: Target) -> list[Sequence[str]] | None:
        if not target.by_residue:
            return None
        return [
            residue_labels(spans, length, target, name) if spans != "" and length else ""
            for spans, length in zip(listed, proteins.lengths.tolist(), strict=True)
        ]

    return LabelSource(name, cells)
