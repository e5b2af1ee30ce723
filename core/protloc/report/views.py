"""What the templates of predictions and explanations are given."""

from itertools import groupby
from typing import Any

import numpy as np

from protloc.data.predictions import UNKNOWN_LABEL, Predictions
from protloc.explanation import Explanation
from protloc.explanation.plot import NARROW
from protloc.model.model import Model
from protloc.report.prediction_plots import confidence_plot, share_plot
from protloc.report.table_data import table_data

SHADES = 4


def predictions_view(predictions: Predictions, model: Model | None) -> dict[str, Any]:
    counts = dict(zip(predictions.classes, predictions.called.sum(axis=0).tolist(), strict=True))
    uncalled = int((~predictions.called.any(axis=1)).sum())
    if uncalled:
        counts[UNKNOWN_LABEL] = counts.get(UNKNOWN_LABEL, 0) + uncalled
    ranked = dict(sorted(counts.items(), key=lambda item: -item[1]))
    plots = [share_plot(ranked, max(len(predictions), 1))]
    confidence = predictions.confidence[~np.isnan(predictions.confidence)]
    if len(confidence):
        plots.append(confidence_plot(confidence))
    table = table_data(predictions)
    view = {"model": model, "table": table, "options": predictions.options}
    return view | {"uncalled": uncalled * predictions.tabled, "plots": plots * predictions.tabled}


def explanation_view(explanation: Explanation) -> dict[str, Any]:
    if explanation.target is None:
        return {"one": explanation}
    effects = explanation.effects
    shades = np.trunc(effects / max(np.abs(effects).max(), 0.1) * (SHADES + 0.99)).astype(int)
    letters = list(zip(explanation.sequence, shades.tolist(), strict=True))
    blocks = [
        [
            (shade, "".join(letter for letter, _ in run))
            for shade, run in groupby(letters[start : start + 10], key=lambda pair: pair[1])
        ]
        for start in range(0, len(letters), 10)
    ]
    return {
        "one": explanation,
        "plot": explanation.plot(),
        "phone_plot": explanation.plot(NARROW),
        "blocks": blocks,
        "top_effect": max([0.1, *map(abs, explanation.encoders.values())]),
    }
