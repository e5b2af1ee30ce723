"""Predictions as a table, JSON, Parquet, GFF3 or FASTA, a batch at a time."""

import io
from collections.abc import Iterator, Mapping
from os import PathLike
from typing import IO, Any

import attrs
import numpy as np
import orjson

from protloc.data.errors import UserError
from protloc.data.predictions import Predictions
from protloc.io import gff3
from protloc.io.atomic import atomic_write
from protloc.io.journal import Contents
from protloc.io.results import (
    TEXT_FORMATS,
    compress,
    header_line,
    is_compressed,
    output_format,
    row_lines,
    text_cells,
)

PREDICTION_FORMATS = (*TEXT_FORMATS, "json", "jsonl", "parquet", "gff3", "fasta")
_LINE = 60
_ROW_GROUP = 2**16


@attrs.frozen
class PredictionFile:
    """A file in the format `form`. With `mature`, FASTA lacks the N-terminal peptides.

    It is its header and its rendered batches or, if `assembled`, is made from those at the end.
    """

    form: str
    mature: bool = False

    @property
    def assembled(self) -> bool:
        return self.form in ("json", "parquet")

    def check(self, example: Predictions) -> None:
        """Refuse what predictions like these, of which there may be none, cannot give."""
        by_residue = [p for p in (example, *example.outputs.values()) if p.own_spans is not None]
        if self.form == "gff3" and not by_residue:
            raise UserError(
                "GFF3 lists peptides, segments and anchors, and this model predicts none. "
                "Write a table, or choose a model such as auto."
            )
        if self.mature and self.form != "fasta":
            raise UserError("--mature applies to sequences: use -o FILE.fasta.")
        if self.mature and not any(gff3.PEPTIDES.keys() & set(p.classes) for p in by_residue):
            raise UserError(
                "--mature needs a model that predicts signal or transit peptides, such as auto."
            )

    def header(self, example: Predictions) -> bytes:
        if self.form in TEXT_FORMATS:
            return header_line(list(example.columns()), self.form).encode()
        return gff3.HEADER if self.form == "gff3" else b""

    def render(self, found: Predictions) -> bytes:
        if self.assembled:
            content = (_arrow_stream if self.form == "parquet" else _json_lines)(found.columns())
            return len(content).to_bytes(8) + content
        if self.form == "jsonl":
            return _json_lines(found.columns())
        if self.form == "gff3":
            return gff3.gff3_lines(found.ids, found.spans).encode()
        if self.form == "fasta":
            return "".join(self._records(found)).encode()
        return row_lines(found.columns(), self.form).encode()

    def assemble(self, contents: Contents, file: IO[bytes]) -> None:
        batches = (piece.read(int.from_bytes(piece.read(8))) for piece in contents())
        (_parquet if self.form == "parquet" else _json_array)(batches, file)

    def _records(self, found: Predictions) -> Iterator[str]:
        assert found.proteins is not None
        names = zip(found.ids, found.proteins.trait("description"), strict=True)
        # An id from a table may hold spaces, at which every reader of FASTA would cut it.
        titles = [f"{'_'.join(name.split())} {text}".rstrip() for name, text in names]
        sequences = found.proteins.sequences(as_given=True)
        for title, whole, spans in zip(
            text_cells(titles, "tsv"), sequences, found.spans, strict=True
        ):
            ends = (one.end for one in spans if one.start == 1 and one.name in gff3.PEPTIDES)
            if sequence := whole[max(ends, default=0) :] if self.mature else whole:
                lines = (sequence[at : at + _LINE] for at in range(0, len(sequence), _LINE))
                yield "\n".join([f">{title}", *lines, ""])


def predictions_bytes(predictions: Predictions, form: str, mature: bool = False) -> bytes:
    """A whole file in one of `PREDICTION_FORMATS`."""
    file = PredictionFile(form, mature)
    file.check(predictions)
    content = file.header(predictions) + file.render(predictions)
    if file.assembled:
        file.assemble(lambda: iter([io.BytesIO(content)]), whole := io.BytesIO())
        return whole.getvalue()
    return content


def write_predictions(
    predictions: Predictions, path: str | PathLike[str] | None, mature: bool = False
) -> None:
    """Write predictions in the format that the suffix names, or as TSV to standard output."""
    content = predictions_bytes(predictions, output_format(path, PREDICTION_FORMATS), mature)
    if path is None:
        print(content.decode(), end="", flush=True)
        return
    with atomic_write(path) as file:
        file.write(compress(content) if is_compressed(path) else content)


def _json_lines(columns: Mapping[str, Any]) -> bytes:
    """Numbers have the table's four decimals, and are null where its cell is empty."""
    cells = [
        (c.astype(np.float64).round(4) + 0.0 if c.dtype.kind == "f" else c).tolist()
        if isinstance(c, np.ndarray)
        else c
        for c in columns.values()
    ]
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True))
    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_NON_STR_KEYS
    return b"".join(orjson.dumps(row, option=options) for row in rows)


def _json_array(batches: Iterator[bytes], file: IO[bytes]) -> None:
    file.write(b"[")
    for number, lines in enumerate(filter(None, batches)):
        file.write((b",\n" if number else b"\n") + lines[:-1].replace(b"\n", b",\n"))
    file.write(b"\n]\n")


def _arrow_stream(columns: Mapping[str, Any]) -> bytes:
    import pyarrow

    def array(column: Any) -> Any:
        if not isinstance(column, np.ndarray) or column.dtype.kind == "O":
            return pyarrow.array(column, pyarrow.string())
        if column.dtype.kind == "f":
            return pyarrow.array(column.astype(np.float64), mask=np.isnan(column))
        return pyarrow.array(column)

    table = pyarrow.table({name: array(column) for name, column in columns.items()})
    with pyarrow.ipc.new_stream(sink := io.BytesIO(), table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue()


def _parquet(batches: Iterator[bytes], file: IO[bytes]) -> None:
    import pyarrow
    from pyarrow import parquet

    tables = (pyarrow.ipc.open_stream(content).read_all() for content in batches)
    group = [next(tables)]
    with parquet.ParquetWriter(file, group[0].schema) as writer:
        for table in tables:
            if sum(map(len, group)) >= _ROW_GROUP:
                writer.write_table(pyarrow.concat_tables(group))
                group = []
            group.append(table)
        writer.write_table(pyarrow.concat_tables(group))
