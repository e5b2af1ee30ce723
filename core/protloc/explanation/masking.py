"""What each stretch of a protein adds to a call: mask it, and ask the model again."""

from collections.abc import Sequence

import attrs
import numpy as np

from protloc.contracts.storage import parts_of
from protloc.data.arrays import Floats, Ints
from protloc.data.proteins import UNKNOWN, Proteins
from protloc.explanation.evidence import Evidence, in_place_of, is_slow
from protloc.learning.learner import WithoutInitialMet
from protloc.learning.outputs import Step

OVERLAP = 5
"""The windows that cover each residue. A slow model gets one."""
END_CELLS, MIDDLE_CELLS = 75, 150
"""Bounds on the work. Sorting signals are mostly at the ends, so only the middle gets coarser."""
STRETCHES = 5
NEGLIGIBLE = 1e-3
"""An effect that rounding could have made."""


@attrs.frozen
class Stretch:
    """Residues `start` to `end`, counted from 1, and what masking all of them at once does."""

    start: int
    end: int
    effect: float
    """The evidence lost. If negative, the stretch argues against the class."""
    score_without: float
    prediction_without: str


def residue_effects(protein: Proteins, window: int, evidence: Evidence) -> Floats:
    """For each residue, the mean evidence lost when a window that holds it is masked.

    Windows slide off both ends, so that a terminal residue is in as many as any other.
    """
    first, length = _first_seen(protein, evidence), len(protein.codes)
    effects = np.zeros(length)
    if first == length:
        return effects
    window = max(1, min(window, (length - first) // 2))
    overlap = 1 if is_slow(evidence.model) else min(OVERLAP, window)
    edges = first + _cell_edges(length - first, round(window / overlap), overlap)
    padded = np.pad(edges, overlap - 1, mode="edge")
    windows = np.column_stack([padded[:-overlap], padded[overlap:]])
    found = evidence.of(_masked(protein, [(0, 0), *windows.tolist()]))
    by_cell = np.convolve(found[0] - found[1:], np.full(overlap, 1 / overlap), mode="valid")
    effects[first:] = np.repeat(by_cell, np.diff(edges))
    return effects


def find_stretches(protein: Proteins, effects: Floats, evidence: Evidence) -> tuple[Stretch, ...]:
    """The runs of residues with at least a quarter of the top effect, the largest effect first."""
    cut = max(np.abs(effects).max() / 4, NEGLIGIBLE)
    runs = [
        (start, stop)
        for strong in (effects >= cut, effects <= -cut)
        for start, stop in np.flatnonzero(np.diff(strong, prepend=0, append=0)).reshape(-1, 2)
    ]
    runs = sorted(runs, key=lambda run: -np.abs(effects[slice(*run)]).max())[:STRETCHES]
    variants = _masked(protein, [(0, 0), *runs])
    found = evidence.predict(variants)
    strength = evidence.strength(found)
    stretches = (
        Stretch(
            int(start) + 1,
            int(stop),
            float(strength[0] - strength[row]),
            float(found.scores[row, evidence.column]),
            found.labels[row],
        )
        for row, (start, stop) in enumerate(runs, 1)
    )
    return tuple(sorted(stretches, key=lambda stretch: -abs(stretch.effect)))


def _first_seen(protein: Proteins, evidence: Evidence) -> int:
    """Masking a methionine that the model drops would put a residue in, not take one out."""
    parts = list(parts_of(evidence.model.fitted))
    trims = [part.run for part in parts if isinstance(part, WithoutInitialMet)]
    trims += [part.trim == "all" for part in parts if isinstance(part, Step) and part.trim]
    return int(protein.without_initial_met(any(trims)).starts[0]) if trims else 0


def _cell_edges(length: int, width: int, overlap: int) -> Ints:
    """The places at which windows start and stop, from 0 to `length`."""
    ends, middle = (count * overlap // OVERLAP for count in (END_CELLS, MIDDLE_CELLS))
    cells = -(-length // width)
    if cells <= 2 * ends + middle:
        return np.linspace(0, length, cells + 1).round().astype(np.int64)
    head = np.arange(ends) * width
    between = np.linspace(ends * width, length - ends * width, middle + 1).round()
    return np.concatenate([head, between, length - head[::-1]]).astype(np.int64)


def _masked(protein: Proteins, spans: Sequence[Sequence[int]]) -> Proteins:
    """A copy of the protein for each span, with that span's residues unknown."""
    codes = np.tile(protein.codes, (len(spans), 1))
    for copy, (start, stop) in zip(codes, spans, strict=True):
        copy[start:stop] = UNKNOWN
    return in_place_of(protein, codes.ravel(), np.repeat(protein.lengths, len(spans)))
