"""The plots of an evaluation."""

from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from protloc.data.arrays import Ints
from protloc.evaluation.curves import Curve
from protloc.evaluation.metrics import NO_CLASS, calibration_bins
from protloc.evaluation.outcomes import ResidueOutcomes, runs, true_residues
from protloc.evaluation.result import Evaluation
from protloc.io.drawing import BLUE, COLOURS, GREY, INK, Plot, labels

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

WIDTH = 4.8
MOST_CURVES, MOST_ROWS, MOST_PROTEINS = 14, 20, 10
_DASHES = ("-", "--", "-.")


def evaluation_plots(evaluation: Evaluation) -> list[Plot]:
    plots = [confusion_plot(evaluation)]
    if evaluation.by_residue:
        plots.append(spans_plot(evaluation))
    else:
        if evaluation.predictions.probabilities:
            plots.append(calibration_plot(evaluation))
        if curves := _curves(evaluation):
            plots += [_curve_plot(curves, roc=True), _curve_plot(curves, roc=False)]
    return [attrs.evolve(plot, subject=evaluation.output) for plot in plots]


def confusion_plot(evaluation: Evaluation) -> Plot:
    classes, table = evaluation.tested.labels.classes, evaluation["confusion"]
    support = np.array([evaluation["classes"][name]["support"] for name in classes])
    hidden = set(classes) - {classes[column] for column in _largest(support, MOST_ROWS)}
    rows, columns = ([n for n in names if n not in hidden] for names in (table, table[classes[0]]))
    counts = np.array([[table[true][called] for called in columns] for true in rows])
    shares = counts / np.maximum([sum(table[true].values()) for true in rows], 1)[:, None]
    across, down = labels(columns), labels(rows)

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=1)
        size = min(11, 240 / len(columns) / max(len(str(counts.max())), 3))
        for row, column in np.argwhere(counts):
            colour = "white" if shares[row, column] > 0.65 else INK
            place, count = (column + 0.5, row + 0.5), str(counts[row, column])
            axes.text(*place, count, ha="center", va="center", color=colour, size=size)
        slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
        if any("\n" in text for text in across):  # slanted, their lines would run into each other
            slant = {"rotation": 90}
        axes.set_xticks(np.arange(len(columns)) + 0.5, across, size=9, **slant)
        axes.set_yticks(np.arange(len(rows)) + 0.5, down, size=9)
        axes.set(xlabel="Predicted", ylabel="True", ylim=(len(rows), 0))
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)

    unit = "residues" if evaluation.by_residue else "proteins"
    caption = f"Numbers count {unit}. The shade is their share of the row."
    if evaluation.tested.labels.multilabel:
        caption += (
            " A label that was found is on the diagonal only. One that was missed counts against "
            f"each wrong call, and either goes with {NO_CLASS} if the protein lacks the other."
        )
    if hidden:
        caption += f" Only the {MOST_ROWS} largest classes are shown."
    return Plot("confusion", "Confusion matrix", caption, (WIDTH, 4.6), draw)


def spans_plot(evaluation: Evaluation) -> Plot:
    """The first proteins that have, or were called, a span of the classes that are scored."""
    tested, found = evaluation.tested, evaluation.predictions
    assert isinstance(evaluation.outcomes, ResidueOutcomes) and found.own_spans is not None
    pooled, called = evaluation.outcomes.pooled[: len(COLOURS)], found.own_spans
    colours = dict(zip((found.classes[column] for column in pooled), COLOURS, strict=False))
    rows = np.flatnonzero((tested.labels.matrix | found.called)[:, pooled].any(axis=1))
    rows = rows[:MOST_PROTEINS]
    true = [runs(codes, found.classes) for codes in true_residues(tested[rows])]

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        axes.hlines(range(len(rows)), 1, tested.proteins.lengths[rows], color=GREY, linewidth=0.8)
        for place, row in enumerate(rows):
            for spans, top in ((true[place], place - 0.33), (called[row], place + 0.05)):
                shown = [span for span in spans if span.name in colours]
                ranges = [(span.start - 0.5, span.end - span.start + 1) for span in shown]
                axes.broken_barh(ranges, (top, 0.28), color=[colours[one.name] for one in shown])
        axes.set_yticks(range(len(rows)), labels(tested.proteins.ids[rows], 18), size=9)
        axes.set(xlabel="Residue", ylim=(max(len(rows), 1) - 0.5, -0.5))
        keys = [axes.fill([], [], color=colour)[0] for colour in colours.values()]
        figure.legend(keys, labels(colours, 18), loc="outside lower center", ncols=3)

    caption = "The first proteins with such segments: true above the line, and called below it."
    return Plot("segments", "Some proteins", caption, (WIDTH, 4.6), draw)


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
    return Plot("calibration", "Calibration", caption, (WIDTH, 4.6), draw)


def _largest(counts: Ints, most: int) -> list[int]:
    return sorted(np.argsort(-counts, kind="stable")[:most].tolist())


def _curves(evaluation: Evaluation) -> dict[str, Curve]:
    truth, scores = evaluation.tested.labels, evaluation.predictions.scores
    only = evaluation.figures.get("positive")
    return {
        truth.classes[column]: Curve.of(truth.matrix[:, column], scores[:, column])
        for column in _largest(truth.counts, MOST_CURVES)
        if 0 < truth.counts[column] < len(truth) and only in (None, truth.classes[column])
    }


def _curve_plot(curves: dict[str, Curve], roc: bool) -> Plot:
    shown = labels(curves, 22)

    def draw(figure: "Figure") -> None:
        names = ("False positive rate", "Recall (sensitivity)") if roc else ("Recall", "Precision")
        axes = _unit_square(figure, *names, diagonal=roc)
        lines, texts = [], []
        for number, (name, curve) in enumerate(zip(shown, curves.values(), strict=True)):
            points = (curve.false_positive_rate, curve.recall) if roc else _steps(curve)
            colour, dashes = COLOURS[number % len(COLOURS)], _DASHES[number % len(_DASHES)]
            lines += axes.plot(*points, color=colour, linestyle=dashes, linewidth=1.5)
            area = curve.roc_area if roc else curve.average_precision
            texts.append(f"{name} ({area:.2f})")
        figure.legend(lines, texts, loc="outside lower center", ncols=2, columnspacing=1)

    size = WIDTH, 4.2 + 0.1 * sum(1 + name.count("\n") for name in shown)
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
