"""The plots of a comparison."""

from typing import TYPE_CHECKING

import numpy as np

from protloc.evaluation.comparison import BASELINE, Comparison
from protloc.io.drawing import BLUE, GREY, INK, Plot, labels
from protloc.report.evaluation_plots import WIDTH
from protloc.report.figure_names import METRIC_NAMES

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LETTERS = 28


def ranking_plot(comparison: Comparison) -> Plot:
    names, metric = list(comparison.evaluations), comparison.metric
    scale = 1 if metric == "mcc" else 100

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        for row, name in enumerate(names):
            colour = GREY if name == BASELINE else BLUE
            axes.plot(scale * np.array(comparison.interval(name)), [row, row], color=colour, lw=2)
            axes.plot(scale * comparison[name][metric], row, "o", color=colour)
        unit = "" if metric == "mcc" else " (%)"
        _rows(axes, names, METRIC_NAMES[metric] + unit)

    caption = "Each on its own, with its 95% interval."
    return Plot("ranking", "Ranking", caption, _size_of_rows(names), draw)


def difference_plot(comparison: Comparison) -> Plot:
    best, *names = comparison.evaluations
    scale = 1 if comparison.metric == "mcc" else 100

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        axes.axvline(0, color=INK, linewidth=0.8)
        for row, name in enumerate(names):
            behind = comparison.difference(name, best)
            colour = GREY if name == BASELINE else BLUE
            face = colour if behind.verdict == "worse" else "white"
            axes.plot([scale * behind.low, scale * behind.high], [row, row], color=colour, lw=2)
            axes.plot(scale * behind.value, row, "o", color=colour, markerfacecolor=face)
        _rows(axes, names, "Difference" + ("" if scale == 1 else " (percentage points)"))

    caption = (
        f"Each minus {best}, with the paired 95% interval. "
        "A hollow dot's interval reaches zero, so these proteins do not tell the two apart."
    )
    size = _size_of_rows(list(comparison.evaluations))
    return Plot("differences", "Distance from the best", caption, size, draw)


def _size_of_rows(names: list[str]) -> tuple[float, float]:
    lines = max(text.count("\n") for text in labels(names, _LETTERS))
    return WIDTH, 0.9 + (0.3 + 0.15 * lines) * len(names)


def _rows(axes: "Axes", names: list[str], measure: str) -> None:
    axes.set_yticks(range(len(names)), labels(names, _LETTERS), size=9)
    axes.set(xlabel=measure, ylim=(len(names) - 0.5, -0.5))
    axes.grid(axis="x", alpha=0.3)
    axes.tick_params(axis="y", length=0)
