"""The plots of predictions, and of one protein's explanation."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from protloc.data.arrays import Floats
from protloc.data.errors import UserError
from protloc.explanation import Annotation, Explanation
from protloc.report.drawing import BLUE, GREEN, GREY, INK, ORANGE, Plot, label

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

WIDE, NARROW = 10.0, 3.9
"""The inches of a plot along the sequence, for a desk and for a phone."""
MOST_BARS, MOST_LANES = 15, 8
_FLAT = 0.1
"""The least height of the effect axis, so that rounding is not drawn as a signal."""


def share_plot(counts: Mapping[str, int], total: int) -> Plot:
    """`counts` go from the largest down."""
    names = list(counts)[:MOST_BARS]
    shares = [100 * counts[name] / total for name in names]

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        bars = axes.barh(range(len(names)), shares, 0.7, color=BLUE)
        texts = [f"{s:.1f}% ({counts[name]:,})" for name, s in zip(names, shares, strict=True)]
        axes.bar_label(bars, texts, padding=4, size=9)
        axes.set_yticks(range(len(names)), map(label, names))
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


def sequence_plot(explanation: Explanation, width: float = WIDE) -> Plot:
    """The effect of each residue, above the tracks."""
    if explanation.target is None:
        raise UserError(f"There is nothing to draw for {explanation.id}: {explanation.note}.")
    target = label(explanation.target)
    tracks = [track for track in explanation.tracks if track.values is not None or track.spans]
    heights = [1.9, *(0.9 if t.values is not None else 0.1 + 0.24 * len(_lanes(t)) for t in tracks)]

    def draw(figure: "Figure") -> None:
        grid = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)
        top, *others = panels = grid[:, 0]
        _draw_effects(top, explanation, target)
        for axes, track in zip(others, tracks, strict=True):
            if track.values is None:
                _draw_spans(axes, track, len(explanation.effects))
            else:
                _draw_sides(axes, track.values, GREY, "#c9d1d9")
            axes.set_ylabel(label(track.title), size=9)
        for axes in panels:
            for stretch in explanation.stretches:
                span = stretch.start - 0.5, stretch.end + 0.5
                colour = BLUE if stretch.effect > 0 else ORANGE
                axes.axvspan(*span, color=colour, alpha=0.1, linewidth=0, zorder=0)
        margin = 0.5 + len(explanation.effects) / 150
        panels[-1].set(xlabel="Residue", xlim=(1 - margin, len(explanation.effects) + margin))
        panels[-1].locator_params(axis="x", integer=True)
        figure.align_ylabels()

    caption = (
        f"Blue residues argue for {explanation.target}: masking a window that holds them weakens "
        "the call. Orange ones argue against it. The tracks are only for comparison, and short "
        "motifs often match by chance."
    )
    return Plot("explanation", "Along the sequence", caption, (width, 0.9 + sum(heights)), draw)


def _draw_effects(axes: "Axes", explanation: Explanation, target: str) -> None:
    from matplotlib.patches import Patch

    effects = explanation.effects
    _draw_sides(axes, effects, BLUE, ORANGE)
    low, high = min(effects.min(), 0), max(effects.max(), _FLAT)
    axes.set_ylim(low - 0.05 * (high - low), high + 0.05 * (high - low))
    axes.set_ylabel(f"Effect ({explanation.unit})", size=9)
    keys = [Patch(color=BLUE, label=f"for {target}"), Patch(color=ORANGE, label="against")]
    axes.legend(handles=keys, loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)


def _draw_sides(axes: "Axes", values: Floats, above: str, below: str) -> None:
    """Fill a curve's two sides. Past what a screen resolves, each step is its run's extreme."""
    edges = np.append(np.arange(0, len(values), len(values) // 2000 + 1), len(values))
    for extreme, colour in ((np.maximum, above), (np.minimum, below)):
        side = extreme(extreme.reduceat(values, edges[:-1]), 0)
        axes.fill_between(edges + 0.5, np.append(side, 0), step="post", color=colour, linewidth=0)
    axes.axhline(0, color=GREY, linewidth=0.6)


def _lanes(track: Annotation) -> list[str]:
    return list(dict.fromkeys(span.name for span in track.spans))[:MOST_LANES]


def _draw_spans(axes: "Axes", track: Annotation, length: int) -> None:
    lanes = _lanes(track)
    for lane, name in enumerate(lanes):
        spans = [span for span in track.spans if span.name == name]
        boxes = [(span.start - 0.5, span.end - span.start + 1) for span in spans]
        axes.broken_barh(boxes, (lane - 0.3, 0.6), color=GREEN, linewidth=1)
        # The name goes into the widest gap of its lane, beside a span.
        starts, ends = [0, *(s.end for s in spans)], [*(s.start for s in spans), length]
        widest = int(np.argmax(np.subtract(ends, starts)))
        place, side, shift = (starts[widest], "left", 6) if widest else (ends[0], "right", -6)
        style: dict[str, Any] = {
            "ha": side,
            "va": "center",
            "size": 9,
            "color": INK,
            "in_layout": False,
        }
        axes.annotate(
            label(name, 32), (place, lane), (shift, 0), textcoords="offset points", **style
        )
    axes.set(yticks=[], ylim=(len(lanes) - 0.4, -0.6))
