"""Features as TSV, CSV, SVMlight, NPZ and Parquet, a block at a time."""

import io
import zipfile
from collections.abc import Callable, Iterator, Mapping
from typing import IO, Any

import attrs
import numpy as np
import orjson

from protloc.data.features import Features
from protloc.io.journal import Contents
from protloc.io.results import delimiter, header_line, text_cells

FEATURE_FORMATS = ("tsv", "csv", "svmlight", "libsvm", "npz", "parquet")
NUMBERED_FORMATS = ("svmlight", "libsvm")
"""They differ in the comment with the id that ends each line, which LIBSVM rejects."""

_Blocks = Callable[[int], Iterator[list[Any]]]
"""Gives the first so many arrays of each block."""


@attrs.frozen
class FeatureFile:
    """A file in the format `form`, with the columns of `empty`.

    A text file is its header and its rendered blocks. A binary one is assembled from them.
    """

    form: str
    empty: Features
    targets: Mapping[str, str] = attrs.field(factory=dict)
    """SVMlight's first column, by id."""

    def __attrs_post_init__(self) -> None:
        if not self.keeps_sparse:
            self.empty.dense()

    @property
    def binary(self) -> bool:
        return self.form in ("npz", "parquet")

    @property
    def keeps_sparse(self) -> bool:
        return self.empty.sparse and self.form in (*NUMBERED_FORMATS, "npz")

    def header(self) -> bytes:
        if self.form not in ("tsv", "csv"):
            return b""
        return header_line(["id", *self.empty.names], self.form).encode()

    def render(self, features: Features) -> bytes:
        if self.form in NUMBERED_FORMATS:
            return self._svmlight(features)
        if not self.binary:
            return self._text(features)
        values, piece = features.values, io.BytesIO()
        if self.keeps_sparse:
            arrays = [np.diff(values.indptr), values.data, values.indices]
        else:
            arrays = [np.ascontiguousarray(features.dense(), dtype=np.float64)]
        for array in (np.array(features.ids, dtype=str), *arrays):
            np.save(piece, array)
        return piece.getvalue()

    def assemble(self, pieces: Contents, file: IO[bytes]) -> None:
        def blocks(count: int) -> Iterator[list[Any]]:
            return ([np.load(piece) for _ in range(count)] for piece in pieces())

        (self._npz if self.form == "npz" else self._parquet)(blocks, file)

    def _text(self, features: Features) -> bytes:
        text = _numbers(features.dense())
        if features.notes:
            text = text.replace(b"null", b"")
        if self.form == "tsv":  # commas to tabs, several times as fast as bytes.replace
            letters = np.frombuffer(text, dtype=np.uint8)
            text = (letters - (letters == ord(",")) * np.uint8(ord(",") - ord("\t"))).tobytes()
        gap, view, end = delimiter(self.form).encode(), memoryview(text), -1
        parts: list[bytes | memoryview] = []
        for name in text_cells(features.ids, self.form):
            start, end = end + 3, text.index(b"]", end + 1)
            parts += name.encode(), gap, view[start:end], b"\n"
        return b"".join(parts)

    def _svmlight(self, features: Features) -> bytes:
        values = features.values
        if features.sparse:
            values = values.sorted_indices()
            columns, data, ends = values.indices, values.data, values.indptr.tolist()
        else:
            filled = np.nan_to_num(values) != 0
            columns, data = np.nonzero(filled)[1], values[filled]
            ends = [0, *filled.sum(axis=1).cumsum().tolist()]
        numbers = _numbers(np.column_stack([columns + 1, data]))[2:-2]
        pairs = numbers.replace(b".0,", b":").split(b"],[") if len(data) else []
        lines: list[bytes] = []
        for name, start, end in zip(features.ids, ends, ends[1:], strict=False):
            line = b" ".join([self.targets.get(name, "0").encode(), *pairs[start:end]])
            comment = f" # {text_cells([name], 'tsv')[0]}" if self.form == "svmlight" else ""
            lines += line, f"{comment}\n".encode()
        return b"".join(lines)

    def _npz(self, blocks: _Blocks, file: IO[bytes]) -> None:
        """`ids`, `names` and `values`; sparse values as scipy.sparse.load_npz reads them."""
        rows, id_type = 0, np.dtype("U1")
        for (ids,) in blocks(1):
            rows, id_type = rows + len(ids), np.promote_types(id_type, ids.dtype)
        shape = rows, self.empty.values.shape[1]
        with zipfile.ZipFile(file, "w") as archive:

            def add(name: str, kind: Any, shape: tuple[int, ...], parts: Any) -> None:
                header = {"descr": np.dtype(kind).str, "fortran_order": False, "shape": shape}
                with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                    np.lib.format.write_array_header_1_0(member, header)
                    for part in parts:
                        member.write(np.asarray(part, dtype=kind).tobytes())

            add("ids", id_type, (rows,), (block[0] for block in blocks(1)))
            if shape[1] <= 10**7:
                names = np.array(list(self.empty.names), dtype=str)
                add("names", names.dtype, names.shape, [names])
            if not self.keeps_sparse:
                add("values", np.float64, shape, (block[1] for block in blocks(2)))
                return
            pointers = np.concatenate([[0], *(block[1] for block in blocks(2))]).cumsum()
            cells = (int(pointers[-1]),)
            add("indptr", np.int64, (rows + 1,), [pointers])
            add("data", np.float64, cells, (block[2] for block in blocks(3)))
            add("indices", np.int64, cells, (block[3] for block in blocks(4)))
            add("shape", np.int64, (2,), [shape])
            add("format", "S3", (), [b"csr"])

    def _parquet(self, blocks: _Blocks, file: IO[bytes]) -> None:
        import pyarrow
        from pyarrow import parquet

        fields = [(name, pyarrow.float64()) for name in self.empty.names]
        schema = pyarrow.schema([("id", pyarrow.string()), *fields])
        with parquet.ParquetWriter(file, schema) as writer:
            for group in _row_groups(blocks(2)):
                ids = [name for block in group for name in block[0].tolist()]
                columns = np.hstack([np.ascontiguousarray(block[1].T) for block in group])
                arrays = [pyarrow.array(column, mask=np.isnan(column)) for column in columns]
                writer.write_table(pyarrow.table([ids, *arrays], schema=schema))


def _row_groups(blocks: Iterator[list[Any]]) -> Iterator[list[list[Any]]]:
    group: list[list[Any]] = []
    for block in blocks:
        group.append(block)
        if len(group) * (block[0].nbytes + block[1].nbytes) >= 2**26:
            yield group
            group = []
    if group:
        yield group


def _numbers(matrix: Any) -> bytes:
    """[[1.0,0.25],...]: the shortest digits that read back exactly, far faster than Python's."""
    return orjson.dumps(np.ascontiguousarray(matrix), option=orjson.OPT_SERIALIZE_NUMPY)
