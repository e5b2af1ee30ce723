"""Predictions as plain data, for the JSON API and for the table's scripts."""

from typing import Any

import attrs
import numpy as np

from protloc.data.predictions import Predictions
from protloc.explanation.calls import span_kind
from protloc.explanation.naming import header_names


def table_data(predictions: Predictions) -> dict[str, Any]:
    """Each protein has its cells of the table by name, with its classes' as one list of `scores`.

    A missing number is None.
    """
    table, spans = predictions.columns(), predictions.spans
    prefix = "p" if predictions.probabilities else "score"
    by_class = {f"{prefix}_{name}" for name in predictions.classes if predictions.tabled}
    cells = {name: _cells(column) for name, column in table.items() if name not in by_class}
    descriptions = cells.get("description", [""] * len(predictions))
    cells["scores"] = _cells(predictions.scores[:, : len(by_class)])
    cells["names"] = list(map(header_names, predictions.ids, descriptions))
    cells["spans"] = [[(span.name, span.start, span.end) for span in own] for own in spans]
    if predictions.proteins is not None:
        cells["length"] = predictions.proteins.lengths.tolist()
    kinds = sorted({span.name for own in spans for span in own})
    return {
        "classes": predictions.classes[: len(by_class)],
        "probabilities": predictions.probabilities,
        "columns": list(table),
        "spans": {name: attrs.asdict(span_kind(name)) for name in kinds},
        "proteins": [
            dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)
        ],
    }


def _cells(column: Any) -> list[Any]:
    if not isinstance(column, np.ndarray):
        return list(column)
    if column.dtype.kind == "f":
        column = np.ma.masked_invalid(column.astype(np.float64).round(4))
    cells: list[Any] = column.tolist()
    return cells
