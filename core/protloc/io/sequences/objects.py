"""Proteins from Python objects: lists, dicts, Biopython records, Series and DataFrames."""

from collections.abc import Iterable, Mapping
from typing import Any

import attrs

from protloc.data.columns import objects
from protloc.data.errors import UserError
from protloc.io.containers import SUFFIXES
from protloc.io.sequences.cells import Columns, table_records
from protloc.io.sequences.records import Records
from protloc.io.sequences.residues import pack
from protloc.io.tables import ID_COLUMNS, Table, find_column, frame_table


def object_records(source: Any) -> Records:
    """One run. The index of a Series or DataFrame becomes the trait `index`."""
    records = _from_frame(source) if hasattr(source, "columns") else _from_items(source)
    if hasattr(source, "iloc"):
        proteins = records.proteins.with_traits(index=objects(source.index.tolist()))
        return attrs.evolve(records, proteins=proteins)
    return records


def _from_frame(frame: Any) -> Records:
    table = frame_table(frame, "The DataFrame")
    columns = Columns.of(table)
    if columns.id is None or find_column([table.columns[columns.id]], ID_COLUMNS) is None:
        names = getattr(frame, "index", range(len(frame)))
        rows = [[*row, str(name)] for row, name in zip(table.rows, names, strict=True)]
        columns = attrs.evolve(columns, id=len(table.columns))
        table = Table(table.name, [*table.columns, "id"], rows, [])
    return table_records(table, columns)


def _from_items(source: Any) -> Records:
    ids, descriptions = None, []
    if hasattr(source, "seq") or not isinstance(source, Iterable):
        source = [source]
    if isinstance(source, Mapping) or hasattr(source, "items"):
        pairs = list(source.fillna("").items() if hasattr(source, "fillna") else source.items())
        items, ids = [item for _, item in pairs], [str(key) for key, _ in pairs]
    else:
        items = list(source)
        if items and hasattr(items[0], "id"):
            ids = [str(item.id) for item in items]
    if set(map(type, items)) - {str}:
        descriptions = [*map(_description, items)]
        items = [_as_text(item, ids[n] if ids else f"seq{n + 1}") for n, item in enumerate(items)]
    if items and (items[0].lstrip().startswith(">") or _is_file_name(items[0])):
        raise UserError(
            f"'{items[0][:40]}' is not a sequence. Give FASTA text as io.StringIO(text), and "
            "several files as a list of pathlib.Path."
        )
    return Records.of("The input", pack(items), ids, None, descriptions)


def _is_file_name(text: str) -> bool:
    return bool((suffix := SUFFIXES.search(text[-30:])) and suffix[0].islower())


def _description(item: Any) -> str:
    """Biopython repeats the id at the start of a description."""
    text = str(getattr(item, "description", "")).removeprefix(str(getattr(item, "id", "")))
    return "" if text == "<unknown description>" else text.strip()


def _as_text(item: Any, owner: str) -> str:
    sequence = getattr(item, "seq", item)
    if isinstance(sequence, bytes):
        return sequence.decode(errors="replace")
    if not hasattr(sequence, "upper"):
        raise UserError(f"The sequence of {owner} is a {type(item).__name__}, not a string.")
    return str(sequence)
