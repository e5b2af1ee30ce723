"""The plots of an evaluation and of a comparison."""

from typing import TYPE_CHECKING, Any

import numpy as np

from protloc.data.arrays import Ints
from protloc.evaluation.comparison import BASELINE, Comparison
from protloc.evaluation.curves import Curve
from protloc.evaluation.metrics import calibration_bins
from protloc.evaluation.result import Evaluation
from protloc.report.drawing import BLUE, COLOURS, GREY, INK, Plot, label
from protloc.report.rendering import METRIC_NAMES

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

WIDTH = 4.8
MOST_CURVES, MOST_ROWS = 14, 20
_DASHES = ("-", "--", "-.")


def evaluation_plots(evaluation: Evaluation) -> list[Plot]:
    plots = [confusion_plot(evaluation)]
    if evaluation.predictions.probabilities:
        plots.append(calibration_plot(evaluation))
    if curves := _curves(evaluation):
        plots += [_curve_plot(curves, roc=True), _curve_plot(curves, roc=False)]
    return plots


def confusion_plot(evaluation: Evaluation) -> Plot:
    labels, table = evaluation.tested.labels, evaluation["confusion"]
    shown = _largest(labels.counts, MOST_ROWS)
    rows = [labels.classes[column] for column in shown]
    columns = [name for name in table[rows[0]] if name in rows or name not in labels.classes]
    counts = np.array([[table[true][called] for called in columns] for true in rows])
    shares = counts / np.maximum(labels.counts[shown], 1)[:, None]

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=1)
        size = min(11, 80 / len(columns))
        for row, column in np.argwhere(counts):
            colour = "white" if shares[row, column] > 0.55 else INK
            place, count = (column + 0.5, row + 0.5), str(counts[row, column])
            axes.text(*place, count, ha="center", va="center", color=colour, size=size)
        slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
        axes.set_xticks(np.arange(len(columns)) + 0.5, map(label, columns), size=9, **slant)
        axes.set_yticks(np.arange(len(rows)) + 0.5, map(label, rows), size=9)
        axes.set(xlabel="Predicted", ylabel="True", ylim=(len(rows), 0))
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)

    caption = "Numbers count proteins. The shade is their share of the true class."
    if len(rows) < len(labels.classes):
        caption += f" Only the {MOST_ROWS} largest classes are shown."
    return Plot("confusion", "Confusion matrix", caption, (WIDTH, 4.4), draw)


def calibration_plot(evaluation: Evaluation) -> Plot:
    stated, right, counts = calibration_bins(
        evaluation.tested.labels, evaluation.predictions.scores
    )

    def draw(figure: "Figure") -> None:
        axes = _unit_square(figure, "Stated probability", "Share that was right", diagonal=True)
        axes.plot(stated, right, color=BLUE)
        areas = 12 + 160 * counts / counts.max(initial=1)
        axes.scatter(stated, right, areas, color=BLUE, edgecolor="white", zorder=3, clip_on=False)

    caption = (
        "On the diagonal, a probability means what it says; below it, the model is too sure. "
        "Larger dots hold more proteins. The mean gap (expected calibration error) is "
        f"{evaluation['calibration_error']:.3f}."
    )
    return Plot("calibration", "Calibration", caption, (WIDTH, 4.4), draw)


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

    caption = "Each recipe on its own, with its 95% interval."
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
        f"Each recipe minus {best}, with the paired 95% interval. "
        "A hollow dot's interval reaches zero, so these proteins do not tell the two apart."
    )
    size = _size_of_rows(list(comparison.evaluations))
    return Plot("differences", "Distance from the best", caption, size, draw)


def _size_of_rows(names: list[str]) -> tuple[float, float]:
    return WIDTH, 0.9 + 0.3 * len(names)


def _rows(axes: "Axes", names: list[str], measure: str) -> None:
    axes.set_yticks(range(len(names)), [label(name, 28) for name in names], size=9)
    axes.set(xlabel=measure, ylim=(len(names) - 0.5, -0.5))
    axes.grid(axis="x", alpha=0.3)
    axes.tick_params(axis="y", length=0)


def _largest(counts: Ints, most: int) -> list[int]:
    return sorted(np.argsort(-counts, kind="stable")[:most].tolist())


def _curves(evaluation: Evaluation) -> dict[str, Curve]:
    labels, scores = evaluation.tested.labels, evaluation.predictions.scores
    only = evaluation.figures.get("positive")
    return {
        labels.classes[column]: Curve.of(labels.matrix[:, column], scores[:, column])
        for column in _largest(labels.counts, MOST_CURVES)
        if 0 < labels.counts[column] < len(labels) and only in (None, labels.classes[column])
    }


def _curve_plot(curves: dict[str, Curve], roc: bool) -> Plot:
    def draw(figure: "Figure") -> None:
        names = ("False positive rate", "Recall (sensitivity)") if roc else ("Recall", "Precision")
        axes = _unit_square(figure, *names, diagonal=roc)
        lines, texts = [], []
        for number, (name, curve) in enumerate(curves.items()):
            points = (curve.false_positive_rate, curve.recall) if roc else _steps(curve)
            colour, dashes = COLOURS[number % len(COLOURS)], _DASHES[number % len(_DASHES)]
            lines += axes.plot(*points, color=colour, linestyle=dashes, linewidth=1.5)
            area = curve.roc_area if roc else curve.average_precision
            texts.append(f"{label(name, 22)} ({area:.2f})")
        figure.legend(lines, texts, loc="outside lower center", ncols=2, columnspacing=1)

    size = WIDTH, 4 + 0.1 * len(curves)
    caption = f"Each class against the rest (at most the {MOST_CURVES} largest). In brackets: "
    if roc:
        return Plot("roc", "ROC curves", caption + "the area, 0.5 by chance.", size, draw)
    caption += "the average precision, which by chance is the class's share of the proteins."
    return Plot("precision-recall", "Precision and recall", caption, size, draw)


def _steps(curve: Curve) -> tuple[np.ndarray, np.ndarray]:
    """Steps, whose area is the average precision. A slope would promise unreached points."""
    return curve.recall.repeat(2)[1:-1], curve.precision.repeat(2)[2:]


def _unit_square(figure: "Figure", across: str, up: str, diagonal: bool) -> "Axes":
    axes = figure.subplots()
    axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01), xlabel=across, ylabel=up)
    if diagonal:
        axes.plot([0, 1], [0, 1], color=GREY, linestyle=":", linewidth=1)
    return axes
