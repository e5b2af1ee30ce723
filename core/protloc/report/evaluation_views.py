"""What the templates of evaluations and comparisons are given."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from protloc.data.arrays import Bools
from protloc.evaluation.bootstrap import RESAMPLES, intervals
from protloc.evaluation.comparison import BASELINE, Comparison
from protloc.evaluation.metrics import measure
from protloc.evaluation.result import Evaluation
from protloc.report.evaluation_plots import difference_plot, evaluation_plots, ranking_plot

LENGTHS = (1, 100, 200, 400, 800)

Measured = Evaluation | Comparison


def measured_view(subject: Measured) -> tuple[str, dict[str, Any]]:
    """The template for `subject`, and its values."""
    if isinstance(subject, Comparison):
        return "comparison.html", comparison_view(subject)
    return "evaluation.html", evaluation_view(subject)


def evaluation_view(evaluation: Evaluation) -> dict[str, Any]:
    truth, called = evaluation.tested.labels, evaluation.predictions.called
    by_length = {
        name: measure(truth[rows], called[rows])
        for name, rows in _length_bands(evaluation)
        if rows.any()
    }
    return {
        **_protocol(evaluation),
        "figures": evaluation.figures,
        "intervals": intervals(evaluation),
        "by_length": by_length,
        "plots": evaluation_plots(evaluation),
    }


def comparison_view(comparison: Comparison) -> dict[str, Any]:
    return {
        **_protocol(comparison[comparison.best]),
        "comparison": comparison,
        "names": list(comparison.evaluations),
        "baseline": BASELINE,
        "plots": [ranking_plot(comparison), difference_plot(comparison)],
    }


def _protocol(evaluation: Evaluation) -> dict[str, Any]:
    return {
        "evaluation": evaluation,
        "groups": len(np.unique(evaluation.tested.groups)),
        "folds": len(np.unique(evaluation.folds)),
        "resamples": RESAMPLES,
    }


def _length_bands(evaluation: Evaluation) -> Iterator[tuple[str, Bools]]:
    lengths = evaluation.tested.proteins.lengths
    for low, high in pairwise(LENGTHS):
        yield f"{low}\N{EN DASH}{high - 1}", (lengths >= low) & (lengths < high)
    yield f"{LENGTHS[-1]}+", lengths >= LENGTHS[-1]
