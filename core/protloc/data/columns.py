"""Named columns with one cell a protein: text, numbers, or whole numbers that may be missing."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from protloc.data.arrays import Ints, Rows

Column: TypeAlias = NDArray[Any]
"""Objects ('' is empty), floats (NaN is empty), truth values, or a masked array of integers."""

Columns: TypeAlias = Mapping[str, Column]


def empty_column(kind: str, count: int) -> Column:
    """`count` empty cells of a numpy kind, such as 'f'."""
    if kind in "iu":
        return np.ma.MaskedArray(np.zeros(count, dtype=np.int64), mask=np.ones(count, dtype=bool))
    if kind in "fb":
        return np.full(count, np.nan if kind == "f" else False)
    return np.full(count, "", dtype=object)


def objects(items: Sequence[Any]) -> Column:
    """A column whose cells are the items, even if they are tuples or arrays."""
    return np.fromiter(items, dtype=object, count=len(items))


def select_columns(columns: Columns, rows: Rows) -> dict[str, Column]:
    return {name: column[rows] for name, column in columns.items()}


def gather_columns(parts: Sequence[tuple[Ints | slice, Columns]], count: int) -> dict[str, Column]:
    """Columns of `count` cells, from (rows, columns) pairs. Other cells are empty."""
    gathered: dict[str, Column] = {}
    for rows, columns in parts:
        for name, column in columns.items():
            if name not in gathered:
                gathered[name] = empty_column(column.dtype.kind, count)
            gathered[name][rows] = column
    return gathered


def stack_columns(parts: Sequence[Columns], counts: Sequence[int]) -> dict[str, Column]:
    """The rows of all `parts`, which hold `counts` rows each."""
    edges = np.cumsum([0, *counts]).tolist()
    return gather_columns(list(zip(map(slice, edges, edges[1:]), parts, strict=True)), edges[-1])
