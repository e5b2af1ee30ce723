"""Tables of results as text, and the formats that file names ask for."""

import gzip
import re
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from protloc.data.errors import UserError
from protloc.io.atomic import atomic_write, check_writable
from protloc.io.overwriting import protect_sequences

TEXT_FORMATS = ("tsv", "csv")
_ALIASES = {
    "": "tsv",
    "txt": "tsv",
    "tab": "tsv",
    "svm": "svmlight",
}
_ALIASES |= {"ndjson": "jsonl", "gff": "gff3", **dict.fromkeys(("fa", "faa", "pep"), "fasta")}
_UNSAFE_IN_CSV = re.compile(r'^[=+\-@\t\r]|[",\n\r]')
_BREAKS = str.maketrans("\t\n\r", "   ")


def output_format(path: str | PathLike[str] | None, allowed: Sequence[str] = TEXT_FORMATS) -> str:
    """The format that the suffix names, once it is clear that `path` can be written."""
    if path is None:
        return "tsv"
    check_writable(path)
    suffix = Path(Path(path).name.lower().removesuffix(".gz")).suffix[1:]
    name = _ALIASES.get(suffix, suffix)
    if name not in allowed or (is_compressed(path) and name in ("npz", "parquet")):
        suffixes = ", ".join(f".{one}" for one in allowed)
        raise UserError(f"Cannot tell the format of {path}. End its name with one of {suffixes}.")
    if name != "fasta":
        protect_sequences(Path(path))
    if name == "parquet" and not find_spec("pyarrow"):
        raise UserError("Parquet needs pyarrow: install protloc with the extra [parquet].")
    return name


def is_compressed(path: str | PathLike[str] | None) -> bool:
    return str(path).lower().endswith(".gz")


def compress(content: bytes) -> bytes:
    """A gzip member. Members that follow one another are one gzip file."""
    return gzip.compress(content, compresslevel=1, mtime=0)


def text_cells(texts: Sequence[str], form: str) -> Sequence[str]:
    """TSV keeps text exact. CSV quotes it, and marks what a spreadsheet would run as a formula."""
    if form == "csv":
        return [_csv_cell(text) if _UNSAFE_IN_CSV.search(text) else text for text in texts]
    joined = "".join(texts)
    if "\t" in joined or "\n" in joined or "\r" in joined:
        return [text.translate(_BREAKS) for text in texts]
    return texts


def _csv_cell(text: str) -> str:
    text = f"'{text}" if text[0] in "=+-@\t\r" else text
    return '"' + text.replace('"', '""') + '"' if re.search('[",\n\r]', text) else text


def delimiter(form: str) -> str:
    return "," if form == "csv" else "\t"


def header_line(names: Sequence[str], form: str) -> str:
    return delimiter(form).join(text_cells(names, form)) + "\n"


def row_lines(columns: Mapping[str, Any], form: str) -> str:
    """Fractions and scores get four decimals, and NaN an empty cell."""
    cells = [_cells(column, form) for column in columns.values()]
    return "\n".join([*map(delimiter(form).join, zip(*cells, strict=True)), ""])


def _cells(column: Any, form: str) -> Sequence[str]:
    values = column.tolist() if isinstance(column, np.ndarray) else list(column)
    kinds = set(map(type, values))
    if kinds <= {str}:
        return text_cells(values, form)
    if kinds <= {int, type(None)}:
        return ["" if value is None else str(value) for value in values]
    if kinds <= {float, np.float64, np.float32}:
        text = "%.4f\t" * len(values) % tuple(values)
        return text.replace("nan", "").replace("-0.0000", "0.0000").split("\t")[:-1]
    return [
        _cells([value if isinstance(value, float) else str(value)], form)[0]
        if not isinstance(value, int | np.integer)
        else str(value)
        for value in ("" if value is None else value for value in values)
    ]


def table_text(columns: Mapping[str, Any], form: str = "tsv") -> str:
    """A whole table, from its columns by name."""
    return header_line(list(columns), form) + row_lines(columns, form)


def as_columns(rows: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    return {name: [row.get(name) for row in rows] for row in rows[:1] for name in row}


def json_text(data: Any) -> str:
    options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
    return orjson.dumps(data, option=options).decode()


def write_text(text: str, path: str | PathLike[str] | None) -> None:
    """To a file, whole or not at all, or to standard output."""
    if path is None:
        print(text, end="", flush=True)
        return
    with atomic_write(path) as file:
        file.write(compress(text.encode()) if is_compressed(path) else text.encode())


def write_table(columns: Mapping[str, Any], path: str | PathLike[str] | None) -> None:
    """As TSV or CSV, whichever the suffix names."""
    write_text(table_text(columns, output_format(path)), path)
