"""What the templates of evaluations and comparisons are given."""

import shlex
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from protloc.data.arrays import Bools
from protloc.evaluation.bootstrap import RESAMPLES, intervals
from protloc.evaluation.comparison import BASELINE, Comparison
from protloc.evaluation.result import Evaluation
from protloc.report.comparison_plots import difference_plot, ranking_plot
from protloc.report.evaluation_plots import evaluation_plots
from protloc.report.figure_names import MEANINGS, METRIC_NAMES

LENGTHS = (1, 100, 200, 400, 800)

Measured = Evaluation | Comparison


def measured_view(subject: Measured) -> tuple[str, dict[str, Any]]:
    """The template for `subject`, and its values."""
    if isinstance(subject, Evaluation):
        outputs = [_output_view(one) for one in (subject, *subject.outputs.values())]
        return "evaluation.html", {**_how_measured(subject, "evaluate"), "outputs": outputs}
    return "comparison.html", {
        **_how_measured(subject.evaluations.get(BASELINE, subject[subject.best]), "compare"),
        "comparison": subject,
        "names": list(subject.evaluations),
        "baseline": BASELINE,
        "plots": [ranking_plot(subject), difference_plot(subject)],
    }


def command_line(command: str, provenance: Mapping[str, Any]) -> str:
    """The command that repeats a result. Capitals stand for what was given as Python objects."""
    words = ["protloc", command, *(one or "PREDICTOR" for one in provenance["predictors"])]
    for name in provenance["inputs"] or ["PROTEINS"]:
        words += ["--on", name] if command == "compare" else [name]
    for key, value in provenance["options"].items():
        option = f"--{key.replace('_', '-')}"
        if isinstance(value, bool):
            words += [option] * value
        else:
            for one in value if isinstance(value, list) else [value]:
                words += [option, key.upper() if one is None else str(one)]
    return shlex.join(words)


def _how_measured(evaluation: Evaluation, command: str) -> dict[str, Any]:
    return {
        "evaluation": evaluation,
        "groups": len(np.unique(evaluation.tested.groups)),
        "folds": len(np.unique(evaluation.folds)),
        "resamples": RESAMPLES,
        "command": command_line(command, evaluation.provenance),
        "metric_names": METRIC_NAMES,
        "meanings": MEANINGS,
    }


def _output_view(evaluation: Evaluation) -> dict[str, Any]:
    unrelated = evaluation.unrelated
    differs = unrelated is not None and unrelated.any() and not unrelated.all()
    bands = _length_bands(evaluation)
    return {
        "one": evaluation,
        "intervals": intervals(evaluation),
        "unrelated_intervals": intervals(evaluation, unrelated) if differs else None,
        "by_length": {name: evaluation.measure(rows) for name, rows in bands if rows.any()},
        "plots": evaluation_plots(evaluation),
    }


def _length_bands(evaluation: Evaluation) -> Iterator[tuple[str, Bools]]:
    lengths = evaluation.tested.proteins.lengths
    for low, high in pairwise(LENGTHS):
        yield f"{low}\N{EN DASH}{high - 1}", (lengths >= low) & (lengths < high)
    yield f"{LENGTHS[-1]}+", lengths >= LENGTHS[-1]
