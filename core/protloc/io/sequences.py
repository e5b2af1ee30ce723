"""Reading proteins from files and from Python objects."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import attrs

from protloc.data import limits
from protloc.data.errors import UserError
from protloc.data.proteins import Proteins
from protloc.io.fasta import HEADER, stream_fasta
from protloc.io.recognition import bare_sequence, refuse_other_formats, refuse_words
from protloc.io.residues import pack, refuse_nucleotides
from protloc.io.tables import ID_COLUMNS, TITLE_LINES, Table, find_column, find_header, stream_table
from protloc.io.text import CHUNK, Source, read_chunks, source_name

SEQUENCE_COLUMNS = (
    *("sequence", "seq", "sequences", "proteinsequence", "aasequence", "aaseq"),
    *("aminoacidsequence", "peptide", "translation"),
)
_MISSING = {"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None"}
_FILE_NAME = re.compile(r"\.(fasta|faa|fa|pep|txt|tsv|csv|gz)$")


@attrs.frozen
class Records:
    """A run of proteins from one file, with their FASTA headers or table rows."""

    proteins: Proteins
    headers: Sequence[str] = ()
    table: Table | None = None


def read(source: Any) -> Proteins:
    """Proteins from a file or from Python objects.

    `source` is a path, '-' or an open file; a list of `Path`s; a list of sequences or of
    Biopython records; a dict or pandas Series of sequences by id; or a DataFrame with a
    `sequence` column.
    """
    return Proteins.concatenate(list(read_batches(source)))


def read_batches(source: Any) -> Iterator[Proteins]:
    """As `read`, in blocks, so that a file of any size takes little memory."""
    if isinstance(source, Proteins):
        yield source
    elif files := as_files(source):
        yield from (records.proteins for file in files for records in read_records(file))
    else:
        yield _from_objects(source)


def as_files(source: Any) -> list[Source]:
    """The files that `source` names, if it names any."""
    if isinstance(source, str | os.PathLike) or hasattr(source, "read"):
        return [source]
    if isinstance(source, list | tuple) and source and isinstance(source[0], os.PathLike):
        return list(source)
    return []


def read_records(source: Source) -> Iterator[Records]:
    """The records of one file. What kind of file it is, and DNA, is judged on its start."""
    name = source_name(source)
    runs, first, size = (run for run in _parse(source, name) if len(run.proteins)), [], 0
    for run in runs:
        first.append(run)
        if (size := size + len(run.proteins.codes)) > CHUNK // 2:
            break
    if first:
        refuse_nucleotides(Proteins.concatenate([run.proteins for run in first]), name)
    yield from chain(first, runs)


def _parse(source: Source, name: str) -> Iterator[Records]:
    rest = read_chunks(source)
    start = next(rest, "")
    refuse_other_formats(start, name)
    chunks, count = chain([start], rest), 0
    header = HEADER.search("\n" + start)
    top = start[: header.start() if header else None].split("\n", TITLE_LINES)
    is_header = _is_table_above_fasta if header else _has_sequences
    if start.strip() != "PEPTIDE" and find_header(top, is_header)[0] >= 0:
        for table in stream_table(chunks, name, _has_sequences, "a 'sequence' column", 4096):
            yield Records(_from_table(table, count), table=table)
            count += len(table.rows)
    elif header:
        for headers, bodies in stream_fasta(chunks, name):
            if not count:
                refuse_words("\n".join(bodies[:20]), name, fewest_words=12)
            ids = [
                (line.split(None, 1) or [f"seq{number}"])[0]
                for number, line in enumerate(headers, count + 1)
            ]
            yield Records(pack(bodies, ids, name), headers)
            count += len(ids)
    else:
        text = bare_sequence(start + next(rest, ""), name)
        if len(start) == CHUNK and next(rest, ""):
            raise UserError(
                f"{name} has no '>' header, and is past the limit of {limits.PROTEIN_LENGTH:,} "
                "residues for one protein."
            )
        yield Records(pack([text], ["seq1"], name))


def _has_sequences(cells: list[str]) -> bool:
    return find_column(cells, SEQUENCE_COLUMNS) is not None


def _is_table_above_fasta(cells: list[str]) -> bool:
    """Ids in a table may start with '>', but the title 'Sequences' makes no FASTA file a table."""
    return len(cells) > 1 and _has_sequences(cells) and find_column(cells, ID_COLUMNS) is not None


def _from_table(table: Table, count: int) -> Proteins:
    place = find_column(table.columns, SEQUENCE_COLUMNS)
    assert place is not None
    sequences = ["" if cell in _MISSING else cell for cell in table.cells(place)]
    id_place = find_column(table.columns, ID_COLUMNS)
    if id_place is None and place > 0:
        id_place = 0
    cells = [""] * len(sequences) if id_place is None else table.cells(id_place)
    ids = [" ".join(cell.split()) or f"seq{n}" for n, cell in enumerate(cells, count + 1)]
    if not count:
        refuse_words("\n".join(sequences[:20]), table.name, fewest_words=200)
    return pack(sequences, ids, table.name)


def _from_objects(source: Any) -> Proteins:
    name = "The input"
    if hasattr(source, "columns"):
        rows = [[str(cell) for cell in row] for row in source.to_numpy()]
        table = Table("The DataFrame", [str(column) for column in source.columns], rows, [])
        if not _has_sequences(table.columns):
            raise UserError("The DataFrame has no 'sequence' column.")
        proteins = _from_table(table, 0)
        if find_column(table.columns, ID_COLUMNS) is None:
            proteins = attrs.evolve(proteins, ids=source.index.astype(str).to_numpy(object))
    else:
        proteins = pack(*_sequences_and_ids(source), name)
    refuse_nucleotides(proteins, name)
    return proteins


def _sequences_and_ids(source: Any) -> tuple[list[str], list[str] | None]:
    ids = None
    if hasattr(source, "seq") or not isinstance(source, Iterable):
        source = [source]
    if isinstance(source, Mapping) or hasattr(source, "items"):
        pairs = list(source.items())
        items, ids = [item for _, item in pairs], [str(key) for key, _ in pairs]
    else:
        items = list(source)
        if items and hasattr(items[0], "id"):
            ids = [str(item.id) for item in items]
    if set(map(type, items)) - {str}:
        items = [_as_text(item, ids[n] if ids else f"seq{n + 1}") for n, item in enumerate(items)]
    if items and (">" in items[0] or _FILE_NAME.search(items[0])):
        raise UserError(
            f"'{items[0][:40]}' is not a sequence. Give FASTA text as io.StringIO(text), and "
            "several files as a list of pathlib.Path."
        )
    return items, ids


def _as_text(item: Any, owner: str) -> str:
    sequence = getattr(item, "seq", item)
    if isinstance(sequence, bytes):
        return sequence.decode(errors="replace")
    if not hasattr(sequence, "upper"):
        raise UserError(f"The sequence of {owner} is a {type(item).__name__}, not a string.")
    return str(sequence)
