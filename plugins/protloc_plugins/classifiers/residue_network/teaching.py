"""What a language model's states say of each cell, for the network to learn beside the labels."""

from collections.abc import Iterator
from functools import partial
from typing import Self

import attrs
import numpy as np

from protloc import Bools, Context, Floats, Ints, Proteins, Training
from protloc_plugins.classifiers.residue_network.layout import Reading
from protloc_plugins.encoders.block import principal_axes
from protloc_plugins.encoders.esm2 import Esm2

_COMPONENTS, _AT_ONCE = 48, 2000
_RIDGE = 0.1
_TELLING = 1.5
"""The spread of a direction that tells a class, against that of a principal component."""


@attrs.frozen(eq=False)
class Recitals:
    """`values[protein, cell]` sums up the states in a cell of what the teacher read."""

    reading: Reading
    values: Floats
    taught: Bools

    @classmethod
    def of(cls, teacher: Esm2, cell: int, training: Training, context: Context) -> Self:
        """Principal components of the states, and the directions that tell the classes apart.

        The teacher's time is not spent on a row that is seldom met, nor on one that repeats an id,
        which is a fragment of an earlier row.
        """
        reading = Reading(teacher.keep_first, teacher.keep_last, cell)
        taught, weights = np.zeros(len(training), dtype=bool), training.row_weights
        taught[np.unique(training.proteins.ids, return_index=True)[1]] = True
        taught &= weights >= weights.max() / 2
        rows = context.random("teacher").permutation(np.flatnonzero(taught))
        proteins, labels = training.proteins[rows], training.labels[rows]
        batches = partial(_states, teacher, reading, proteins, context)

        states, filled = next(batches())
        centre, axes = _principal(states, filled)
        if labels.residues is None:
            means = np.vstack([x.sum(axis=1) / some.sum(axis=1).clip(1) for x, some in batches()])
            telling = _ridge(means[labels.known], labels.matrix[labels.known])
            telling *= _TELLING / (((states - centre) @ telling * filled).std() or 1)
            axes = np.hstack([axes, telling])
        values = np.zeros((len(training), states.shape[1], axes.shape[1]), dtype=np.float16)
        for number, (states, _) in enumerate(batches()):
            values[rows[number * _AT_ONCE :][:_AT_ONCE]] = (states - centre) @ axes
        return cls(reading, values, taught)

    def at(self, rows: Ints, positions: Ints, lengths: Ints) -> tuple[Ints, Floats]:
        """Which of these residues the teacher read, and what it said of their cells."""
        first, last, cell = attrs.astuple(self.reading)
        skipped = np.maximum(lengths - first - last, 0)
        read = (positions >= 0) & ((positions < first) | (positions >= first + skipped))
        chosen = np.flatnonzero(read & self.taught[rows])
        kept = positions - (positions >= first) * skipped
        return chosen, self.values[rows[chosen], kept[chosen] // cell]


def cell_means(reading: Reading, states: Floats) -> Floats:
    """The mean of the states in each cell that the protein reaches, and zeros elsewhere."""
    cells = -(-(reading.first + reading.last) // reading.cell)
    counted = np.pad(states, ((0, 0), (0, 1)), constant_values=1)
    rows = np.pad(counted, ((0, cells * reading.cell - len(states)), (0, 0)))
    sums = rows.reshape(cells, reading.cell, -1).sum(axis=1)
    means: Floats = sums[:, :-1] / np.maximum(sums[:, -1:], 1)
    return means


def _states(
    teacher: Esm2, reading: Reading, proteins: Proteins, context: Context
) -> Iterator[tuple[Floats, Floats]]:
    """In batches: (protein, cell, state), and 1 for each cell that the protein reaches."""
    shape = -(-(reading.first + reading.last) // reading.cell), teacher.find(context).width
    name = "cells", *attrs.astuple(reading)
    for row in range(0, len(proteins), _AT_ONCE):
        some = proteins[row : row + _AT_ONCE]
        states = np.zeros((len(some), *shape), dtype=np.float16)
        teacher.summarise(some, partial(cell_means, reading), name, states, context)
        single = states.astype(np.float32)
        yield single, np.asarray(single.any(axis=2, keepdims=True), np.float32)


def _principal(states: Floats, filled: Floats) -> tuple[Floats, Floats]:
    """The centre and axes of long stretches, which follow the kind of region, not its spelling."""
    twelfth = max(states.shape[1] // 12, 1)
    ends = slice(twelfth), slice(3 * twelfth), slice(-twelfth, None)
    spans = slice(None), *ends, slice(4 * twelfth, 6 * twelfth)
    sums, sizes = (np.vstack([x[:, span].sum(axis=1) for span in spans]) for x in (states, filled))
    stretches = (sums / np.maximum(sizes, 1))[sizes[:, 0] > 0]
    centre = stretches.mean(axis=0)
    axes = principal_axes(stretches - centre, _COMPONENTS)
    axes /= (((stretches - centre) @ axes).std(axis=0) + 1e-6) ** 0.7
    return centre, axes / (((states - centre) @ axes * filled).std() or 1)


def _ridge(means: Floats, truth: Bools) -> Floats:
    """For each class, the direction in which its proteins' mean states stand out."""
    means, wanted = means - means.mean(axis=0), truth - truth.mean(axis=0)
    products = means.T @ means
    products += np.eye(len(products)) * (_RIDGE * products.diagonal().mean() + 1e-6)
    directions = np.linalg.solve(products, means.T @ (wanted / (wanted.std(axis=0) + 1e-6)))
    return np.asarray(directions, dtype=np.float32)
