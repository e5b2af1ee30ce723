"""What a language model's states say of each cell, for the network to learn beside the labels."""

from functools import partial

import numpy as np

from protloc import Context, Floats, Proteins
from protloc_plugins.classifiers.residue_network.layout import Reading
from protloc_plugins.encoders.block import principal_axes
from protloc_plugins.encoders.esm2 import Esm2

_COMPONENTS, _SAMPLE = 48, 2000


def recitals(teacher: Esm2, reading: Reading, proteins: Proteins, context: Context) -> Floats:
    """Principal components of the states: (proteins, cells, components), zeros past the end."""
    cells, width = -(-(reading.first + reading.last) // reading.cell), teacher.find(context).width

    def states_of(some: Proteins) -> tuple[Floats, Floats]:
        states = np.zeros((len(some), cells, width), dtype=np.float16)
        name = "cells", reading.first, reading.last, reading.cell
        teacher.summarise(some, partial(cell_means, reading), name, states, context)
        return states.astype(np.float32), np.asarray(states.any(axis=2, keepdims=True), np.float32)

    # The axes of long stretches follow the kind of region, not the residues that spell it.
    sample = context.random("teacher").permutation(len(proteins))[:_SAMPLE]
    states, filled = states_of(proteins[sample])
    spans = slice(None), slice(5), slice(15), slice(-4, None), slice(cells // 3, cells // 3 + 8)
    sums, sizes = (np.vstack([x[:, span].sum(axis=1) for span in spans]) for x in (states, filled))
    stretches = (sums / np.maximum(sizes, 1))[sizes[:, 0] > 0]
    centre = stretches.mean(axis=0)
    axes = principal_axes(stretches - centre, _COMPONENTS)
    axes /= (((stretches - centre) @ axes).std(axis=0) + 1e-6) ** 0.7
    axes /= ((states - centre) @ axes * filled).std() or 1
    parts = (states_of(proteins[row : row + _SAMPLE]) for row in range(0, len(proteins), _SAMPLE))
    return np.vstack([((x - centre) @ axes * some).astype(np.float16) for x, some in parts])


def cell_means(reading: Reading, states: Floats) -> Floats:
    """The mean of the states in each cell that the protein reaches, and zeros elsewhere."""
    first, last, cell = reading.first, reading.last, reading.cell
    read = np.vstack([states[:first], states[max(len(states) - last, first) :]])
    counted = np.pad(read, ((0, 0), (0, 1)), constant_values=1)
    rows = np.pad(counted, ((0, first + last + -(first + last) % cell - len(read)), (0, 0)))
    sums = rows.reshape(-1, cell, rows.shape[1]).sum(axis=1)
    means: Floats = sums[:, :-1] / np.maximum(sums[:, -1:], 1)
    return means
