"""The network in models of the first release: both ends of a protein in a row of one size."""

import attrs
import numpy as np

from protloc import (
    Codes,
    Context,
    Features,
    FittedClassifier,
    Floats,
    Proteins,
    Scores,
    kernel,
    stored,
)
from protloc_plugins.classifiers.residue_network.layout import OUTSIDE
from protloc_plugins.kernels.probabilities import softmax

CELL = 4
"""Residues that are pooled into one position after the first layer."""

_ROWS = 16  # proteins whose layers stay in a core's cache


def lay_out(proteins: Proteins, first: int, last: int) -> Codes:
    """A row for each protein: its `first` residues, then its `last`, which may repeat them."""
    starts, ends = proteins.starts[:, None], proteins.ends[:, None]
    places = np.hstack([starts + np.arange(first), ends + np.arange(-last, 0)])
    inside = (places >= starts) & (places < ends)
    codes = np.full(places.shape, OUTSIDE, dtype=np.uint8)
    codes[inside] = proteins.codes[places[inside]]
    return codes


@stored("residue-network.layer")
@attrs.frozen(eq=False)
class Layer:
    """x @ weights + bias, with any normalisation folded in."""

    weights: Floats
    bias: Floats

    def __call__(self, x: Floats) -> Floats:
        result: Floats = x.reshape(-1, x.shape[-1]) @ self.weights
        result = result.reshape(*x.shape[:-1], -1)
        result += self.bias
        return result


@stored("residue-network.network")
@attrs.frozen(eq=False)
class FixedLengthNetwork(FittedClassifier):
    """The greatest sum of `filters[tap, code, channel]` in each cell gets `filter_bias`."""

    first: int
    last: int
    filters: Floats
    filter_bias: Floats
    positions: Floats
    dilations: tuple[int, ...]
    convolutions: tuple[Layer, ...]
    attention: Layer
    hidden: Layer
    output: Layer

    def score(self, features: Features, context: Context) -> Scores:
        assert features.proteins is not None
        codes = lay_out(features.proteins, self.first, self.last)
        summaries = np.empty((len(codes), len(self.hidden.weights)))
        for row in range(0, len(codes), _ROWS):
            summaries[row : row + _ROWS] = self._summarise(codes[row : row + _ROWS])
        return Scores(self.output(np.maximum(self.hidden(summaries), 0)))

    def _summarise(self, codes: Codes) -> Floats:
        cells = np.maximum(_strongest_in_cells(codes, self.filters) + self.filter_bias, 0)
        cells += self.positions
        taps = np.empty((*cells.shape[:2], 3, cells.shape[2]), dtype=np.float32)
        for step, convolution in zip(self.dilations, self.convolutions, strict=True):
            taps[:, :step, 0], taps[:, -step:, 2] = 0, 0
            taps[:, step:, 0], taps[:, :-step, 2] = cells[:, :-step], cells[:, step:]
            taps[:, :, 1] = cells
            change = convolution(taps.reshape(*cells.shape[:2], -1))
            cells += np.maximum(change, 0, out=change)
        attended = softmax(self.attention(cells).transpose(0, 2, 1).copy()) @ cells
        return np.hstack([attended.reshape(len(codes), -1), cells.max(axis=1)])


@kernel
def _strongest_in_cells(codes: Codes, filters: Floats) -> Floats:
    """A convolution of one-hot residues is a sum of table rows, with nothing to multiply."""
    taps, _, channels = filters.shape
    count, length = codes.shape
    strongest = np.full((count, length // CELL, channels), -np.inf, dtype=np.float32)
    total = np.empty(channels, dtype=np.float32)
    for row in range(count):
        for place in range(length):
            total[:] = 0
            for tap in range(max(0, taps // 2 - place), min(taps, length - place + taps // 2)):
                code = codes[row, place + tap - taps // 2]
                for channel in range(channels):
                    total[channel] += filters[tap, code, channel]
            cell = strongest[row, place // CELL]
            for channel in range(channels):
                cell[channel] = max(cell[channel], total[channel])
    return strongest
