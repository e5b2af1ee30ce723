"""What a network is to learn, and the batches in which it meets that."""

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from protloc import UNKNOWN, Bools, Floats, Ints, Labels
from protloc_plugins.classifiers.residue_network.layout import OUTSIDE, WIDER, Layout, Stretches
from protloc_plugins.classifiers.residue_network.settings import Settings
from protloc_plugins.classifiers.residue_network.teaching import Recitals
from protloc_plugins.constants import by_residue

_KEPT_END = 4
"""Last residues that are never substituted: SKL and KDEL bear no change."""

_ROUND = 128
"""Batches are filled to a multiple of this many cells, since torch compiles code for each shape."""


@attrs.frozen(eq=False)
class Lesson:
    """One output: `truth` is (proteins, classes) or, by residue, a class or -1 for each code."""

    truth: NDArray[Any]
    known: Bools
    multilabel: bool
    class_weights: Floats
    """The weight of each class's loss, times that of the output."""
    sites: Ints
    """The classes that mark one residue of a protein."""

    @classmethod
    def of(cls, labels: Labels, weight: float, plan: Settings) -> "Lesson":
        weights = weight * np.array([plan.class_weights.get(name, 1) for name in labels.classes])
        truth = labels.matrix if labels.residues is None else labels.residues
        sites = np.flatnonzero([name in plan.sites for name in labels.classes])
        return cls(truth, labels.known, labels.multilabel, weights.astype(np.float32), sites)

    @property
    def by_residue(self) -> bool:
        return self.truth.ndim == 1


@attrs.frozen(eq=False)
class Course:
    """Proteins with their standardised `features`."""

    stretches: Stretches
    features: Floats
    weights: Floats
    lessons: tuple[Lesson, ...]
    recitals: Recitals | None = None

    @property
    def widths(self) -> tuple[int, int, int]:
        """The outputs by protein, by residue, and for the teacher."""
        sizes = [(lesson.by_residue, len(lesson.class_weights)) for lesson in self.lessons]
        by_residue = sum(size for kind, size in sizes if kind)
        taught = 0 if self.recitals is None else self.recitals.values.shape[2]
        return sum(size for _, size in sizes) - by_residue, by_residue, taught

    def passes(self, plan: Settings, random: np.random.Generator) -> Iterator[list[Ints]]:
        """The batches of each pass. A row of half the greatest weight is in every second pass."""
        shares, owed = self.weights / self.weights.max(), random.random(len(self.weights))
        for _ in range(plan.epochs):
            owed += shares
            rows = random.permutation(np.flatnonzero(owed >= 1))
            owed[rows] -= 1
            rows = np.resize(rows, max(len(rows), 2))  # normalising takes two
            yield np.array_split(rows, max(round(len(rows) / plan.batch), 1))

    def vary(self, rows: Ints, plan: Settings, random: np.random.Generator) -> Layout:
        """The rows as one step sees them, and after them one more protein, which is filling."""
        stretches = _less_known(self.stretches[rows], plan.hiding, random)
        if plan.crop:
            stretches = _cropped(stretches, plan.crop, random)
        layout = plan.reading.lay_out(stretches)
        codes = layout.codes
        mutated = random.random(len(codes), dtype=np.float32) < plan.mutation
        mutated[:-_KEPT_END] &= codes[_KEPT_END:] != OUTSIDE
        draws = random.integers(_SUBSTITUTES.shape[1], size=mutated.sum())
        codes[mutated] = _SUBSTITUTES[codes[mutated], draws]
        # The filling repeats real cells, so that it leaves the batch's statistics alone.
        count = len(layout.windows)
        filling = _ROUND - count % _ROUND
        cells = np.arange(count + filling) % count
        places = np.pad(layout.places, (0, filling * plan.cell), constant_values=-1)
        counts = np.append(layout.counts, filling)
        return Layout(codes, layout.windows[cells], places, layout.marks[cells], counts)


def _less_known(known: Stretches, share: float, random: np.random.Generator) -> Stretches:
    draws = random.random(len(known.organisms))
    widened = np.where(draws < share, WIDER[known.organisms], known.organisms)
    return attrs.evolve(known, organisms=np.where(draws < share / 2, 0, widened))


def _cropped(whole: Stretches, length: int, random: np.random.Generator) -> Stretches:
    """Stretches that often reach an end, which would otherwise hardly ever be seen."""
    spare = np.maximum(whole.ends - whole.starts - length, 0)
    shift = np.clip(random.integers(-length // 2, spare + length // 2), 0, spare)
    return attrs.evolve(
        whole,
        starts=whole.starts + shift,
        ends=whole.ends - spare + shift,
        missing_start=whole.missing_start | (shift > 0),
        missing_end=whole.missing_end | (shift < spare),
    )


def _substitutes() -> Ints:
    """128 replacements for each code: other residues by their BLOSUM62 odds, a quarter unknown."""
    odds = 2 ** (by_residue("residue_vectors", "blosum62") / 2) * (1 - np.eye(UNKNOWN))
    shares = np.cumsum(odds / odds.sum(axis=1, keepdims=True), axis=1) * 0.75
    residues = [np.searchsorted(row, (np.arange(128) + 0.5) / 128) for row in shares]
    return np.vstack([residues, np.full(128, UNKNOWN), np.full(128, OUTSIDE)])


_SUBSTITUTES = _substitutes()
