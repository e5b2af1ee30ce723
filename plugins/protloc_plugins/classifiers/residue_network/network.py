"""One trained network, which computes with numpy."""

from functools import cached_property

import attrs
import numpy as np

from protloc import Codes, Floats, Ints, kernel, stored
from protloc_plugins.classifiers.residue_network.layout import Layout, neighbours

SHARPNESS = 2.0
"""How nearly the smooth maximum over a protein's cells is the greatest of them."""

GREATEST_EXPONENT = 40.0
"""Exponents are clipped to this, so that sums over a protein neither overflow nor vanish."""


@stored("residue-network.affine")
@attrs.frozen(eq=False)
class Affine:
    """x @ weights + bias, with any normalisation folded in. The weights have half precision."""

    weights: Floats
    bias: Floats

    @cached_property
    def single(self) -> Floats:
        return self.weights.astype(np.float32)

    def __call__(self, x: Floats) -> Floats:
        result: Floats = x @ self.single
        result += self.bias
        return result


@stored("residue-network.convolutions")
@attrs.frozen(eq=False)
class Convolutions:
    """Residual layers of three taps, `dilations` rows apart."""

    dilations: tuple[int, ...]
    layers: tuple[Affine, ...]

    def __call__(self, x: Floats, counts: Ints) -> Floats:
        padded = np.pad(x, ((0, 1), (0, 0)))
        for taps, layer in zip(neighbours(counts, self.dilations), self.layers, strict=True):
            change = layer(padded.take(taps, axis=0).reshape(len(x), -1))
            padded[:-1] += np.maximum(change, 0, out=change)
        return padded[:-1]


@stored("residue-network.protein-head")
@attrs.frozen(eq=False)
class ProteinHead:
    """Cells and features to the logits of all outputs by protein, side by side."""

    attention: Affine
    hidden: Affine
    output: Affine

    def __call__(self, cells: Floats, counts: Ints, features: Floats) -> Floats:
        weights, powers = _exp(self.attention(cells)), _exp(SHARPNESS * cells)
        means, sums = _pooled(cells, weights, powers, counts)
        summary = np.hstack([means.reshape(len(counts), -1), np.log(sums), features])
        return self.output(np.maximum(self.hidden(summary), 0))


@stored("residue-network.residue-head")
@attrs.frozen(eq=False)
class ResidueHead:
    """Cells, and the residues once more, to the logits of all outputs by residue."""

    filters: Affine
    spread: Affine
    convolutions: Convolutions
    output: Affine

    def __call__(self, cells: Floats, layout: Layout) -> Floats:
        filters = self.filters.single
        windows = np.lib.stride_tricks.sliding_window_view(layout.windows, len(filters), axis=1)
        x = _strongest(layout.codes, windows[:, :, 0].flatten(), 1, filters)
        x += self.spread(cells).reshape(x.shape)
        np.maximum(x + self.filters.bias, 0, out=x)
        return self.output(self.convolutions(x, layout.counts * windows.shape[1]))


@stored("residue-network.member")
@attrs.frozen(eq=False)
class Member:
    """`filters` has the shape (tap, code, channel), and `marks` a row for each mark of a cell."""

    filters: Affine
    marks: Affine
    convolutions: Convolutions
    by_protein: ProteinHead | None
    by_residue: ResidueHead | None

    def __call__(self, layout: Layout, features: Floats) -> tuple[Floats, Floats]:
        """The logits of each protein, and of each of the layout's places."""
        cell = len(layout.places) // len(layout.windows)
        x = _strongest(layout.codes, layout.windows[:, 0].copy(), cell, self.filters.single)
        np.maximum(x + self.filters.bias, 0, out=x)
        for marks in layout.marks.T:
            x += self.marks.single[marks]
        cells = self.convolutions(x, layout.counts)
        proteins = np.empty((len(layout.counts), 0), dtype=np.float32)
        residues = np.empty((len(layout.places), 0), dtype=np.float32)
        return (
            self.by_protein(cells, layout.counts, features) if self.by_protein else proteins,
            self.by_residue(cells, layout) if self.by_residue else residues,
        )


def _exp(x: Floats) -> Floats:
    powers: Floats = np.clip(x, -GREATEST_EXPONENT, GREATEST_EXPONENT)
    np.exp(powers, out=powers)
    return powers


@kernel(fastmath=True)
def _strongest(codes: Codes, firsts: Ints, cell: int, filters: Floats) -> Floats:
    """Each filter's greatest response in `cell` windows from each of `firsts`.

    A convolution of one-hot residues is a sum of table rows, with nothing to multiply.
    """
    channels = filters.shape[2]
    strongest = np.full((len(firsts), channels), -1e30, dtype=np.float32)
    for row in range(len(firsts)):
        best = strongest[row]
        for place in range(firsts[row], firsts[row] + cell):
            # The nine taps are written out, so that the sum stays in registers.
            c = codes[place : place + 9]
            f0, f1, f2 = filters[0, c[0]], filters[1, c[1]], filters[2, c[2]]
            f3, f4, f5 = filters[3, c[3]], filters[4, c[4]], filters[5, c[5]]
            f6, f7, f8 = filters[6, c[6]], filters[7, c[7]], filters[8, c[8]]
            for n in range(channels):
                total = f0[n] + f1[n] + f2[n] + f3[n] + f4[n] + f5[n] + f6[n] + f7[n] + f8[n]
                best[n] = max(best[n], total)
    return strongest


@kernel
def _pooled(cells: Floats, weights: Floats, powers: Floats, counts: Ints) -> tuple[Floats, Floats]:
    """For each protein: the mean of its cells under each head's weights, and the sum of powers."""
    heads, channels = weights.shape[1], cells.shape[1]
    means = np.zeros((len(counts), heads, channels), dtype=np.float32)
    sums = np.zeros((len(counts), channels), dtype=np.float32)
    first = 0
    for protein, count in enumerate(counts):
        for head in range(heads):
            mean, total = means[protein, head], weights[first : first + count, head].sum()
            for row in range(first, first + count):
                share = weights[row, head] / total
                for channel in range(channels):
                    mean[channel] += share * cells[row, channel]
        for row in range(first, first + count):
            for channel in range(channels):
                sums[protein, channel] += powers[row, channel]
        first += count
    return means, sums
