"""The plot of one protein's explanation."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from protloc.contracts.tracks import Annotation
from protloc.data.arrays import Floats
from protloc.explanation.masking import Stretch
from protloc.io.drawing import BLUE, GREEN, GREY, INK, ORANGE, Plot, label, labels

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

WIDE = 10.0
NARROW = 3.9
"""The inches of the plot, for a desk and for a phone."""
MOST_LANES = 8
_FLAT = 0.1
"""The least height of the effect axis, so that rounding is not drawn as a signal."""


def sequence_plot(
    subject: str,
    target: str,
    unit: str,
    effects: Floats,
    stretches: Sequence[Stretch],
    tracks: Sequence[Annotation],
    width: float,
) -> Plot:
    """The effect of each residue on the class `target`, above the tracks."""
    tracks = [track for track in tracks if track.values is not None or track.spans]
    heights = [1.9, *(0.9 if t.values is not None else 0.2 + 0.22 * len(_lanes(t)) for t in tracks)]

    def draw(figure: "Figure") -> None:
        grid = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)
        top, *others = panels = grid[:, 0]
        _draw_effects(top, effects, label(target, 32), unit)
        for axes, track in zip(others, tracks, strict=True):
            if track.values is None:
                _draw_spans(axes, track, len(effects))
            else:
                _draw_sides(axes, track.values, GREY, "#c9d1d9")
            axes.set_ylabel(label(track.title), size=9)
        for axes in panels:
            for stretch in stretches:
                span = stretch.start - 0.5, stretch.end + 0.5
                colour = BLUE if stretch.effect > 0 else ORANGE
                axes.axvspan(*span, color=colour, alpha=0.1, linewidth=0, zorder=0)
        margin = 0.5 + len(effects) / 150
        panels[-1].set(xlabel="Residue", xlim=(1 - margin, len(effects) + margin))
        panels[-1].locator_params(axis="x", integer=True)
        figure.align_ylabels()

    caption = (
        f"Blue residues argue for {target}: masking a window that holds them weakens "
        "the call. Orange ones argue against it. The tracks are only for comparison, and short "
        "motifs often match by chance."
    )
    size = width, 1.1 + sum(heights)
    return Plot("explanation", "Along the sequence", caption, size, draw, subject)


def _draw_effects(axes: "Axes", effects: Floats, target: str, unit: str) -> None:
    from matplotlib.patches import Patch

    _draw_sides(axes, effects, BLUE, ORANGE)
    low, high = min(effects.min(), 0), max(effects.max(), _FLAT)
    axes.set_ylim(low - 0.05 * (high - low), high + 0.05 * (high - low))
    axes.set_ylabel(f"Effect ({unit})", size=9)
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
    for lane, (name, text) in enumerate(zip(lanes, labels(lanes, 32), strict=True)):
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
        axes.annotate(text, (place, lane), (shift, 0), textcoords="offset points", **style)
    axes.set(yticks=[], ylim=(len(lanes) - 0.4, -0.6))
