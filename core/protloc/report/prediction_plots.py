"""The plots of a table of predictions."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from protloc.data.arrays import Floats
from protloc.io.drawing import BLUE, Plot, labels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_BARS = 15


def share_plot(counts: Mapping[str, int], total: int) -> Plot:
    """`counts` go from the largest down."""
    names = list(counts)[:MOST_BARS]
    shares = [100 * counts[name] / total for name in names]

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        bars = axes.barh(range(len(names)), shares, 0.7, color=BLUE)
        texts = [f"{s:.1f}% ({counts[name]:,})" for name, s in zip(names, shares, strict=True)]
        axes.bar_label(bars, texts, padding=4, size=9)
        axes.set_yticks(range(len(names)), labels(names))
        axes.set(xlabel="Share of proteins (%)", xlim=(0, 1.45 * max(*shares, 1)))
        axes.invert_yaxis()
        axes.tick_params(axis="y", length=0)

    caption = "A protein that is called in several locations counts in each."
    caption = caption if sum(counts.values()) > total else ""
    if len(names) < len(counts):
        caption += f" Only the {MOST_BARS} most frequent are shown."
    return Plot("locations", "Locations", caption, (4.8, 3.4), draw)


def confidence_plot(confidence: Floats) -> Plot:
    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        axes.hist(confidence, bins=20, range=(0, 1), color=BLUE, edgecolor="white")
        axes.set(xlabel="Probability of the location called", ylabel="Proteins", xlim=(0, 1))
        axes.locator_params(axis="y", integer=True)

    caption = (
        f"{np.mean(confidence >= 0.8):.0%} of the calls have a probability of 0.8 or more, and "
        f"{np.mean(confidence < 0.5):.0%} are under 0.5."
    )
    return Plot("confidence", "Confidence", caption, (4.8, 3.4), draw)
