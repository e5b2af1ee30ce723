"""The network in PyTorch, with what only training needs, and its export to plain arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from protloc import UNKNOWN, Floats, Ints
from protloc_plugins.classifiers.residue_network import network
from protloc_plugins.classifiers.residue_network.layout import (
    DISTANCES,
    MARKS,
    OUTSIDE,
    TAPS,
    WIDER,
    Layout,
    neighbours,
    numbered,
)
from protloc_plugins.classifiers.residue_network.network import Affine
from protloc_plugins.classifiers.residue_network.settings import Settings
from protloc_plugins.constants import by_residue

EMBEDDING, HEADS = 20, 4

Drop = Callable[[tuple[int, ...], float], Any]
"""Gives a mask of a shape, which zeroes a share of what it multiplies and keeps the mean."""


class Trainee(nn.Module):  # type: ignore[misc]
    """A `network.Member`. `widths` are those of the features, and of the three kinds of output."""

    def __init__(self, plan: Settings, features: int, widths: tuple[int, int, int]) -> None:
        super().__init__()
        self.plan, width, (by_protein, by_residue, taught) = plan, plan.channels, widths
        self.register_buffer("embedding", torch.tensor(_blosum_embedding(), dtype=torch.float32))
        self.register_buffer("lineages", torch.tensor(_lineages(), dtype=torch.float32))
        self.filters = nn.Linear(TAPS * EMBEDDING, width, bias=False)
        self.norm = nn.BatchNorm1d(width)
        self.marks = nn.Parameter(torch.zeros(MARKS, width))
        self.convolutions = Convolutions(width, plan.dilations, plan.channel_dropout)
        self.by_protein = ProteinHead(plan, features, by_protein) if by_protein else None
        self.by_residue = ResidueHead(plan, by_residue) if by_residue else None
        self.recital = nn.Linear(width, taught) if taught else None

    def forward(self, layout: Layout, features: Any, weak: Any, drop: Drop) -> tuple[Any, Any, Any]:
        """The logits of the proteins that have `features`, those of all places, and the recital."""
        device, cell, count = features.device, self.plan.cell, len(layout.windows)
        kind = self.filters(self.embedding.new_zeros(0, TAPS * EMBEDDING)).dtype
        codes = torch.from_numpy(layout.codes[layout.windows].astype(np.int64)).to(device)
        embedded = functional.embedding(codes, self.embedding.to(kind))
        windows = embedded.flatten(1).unfold(1, TAPS * EMBEDDING, EMBEDDING).flatten(0, 1)
        x = self.filters(windows)
        if cell > 1:
            x = x.view(1, count, cell, -1).permute(0, 3, 1, 2)
            x = functional.max_pool2d(x, (1, cell)).permute(0, 2, 3, 1).reshape(count, -1)
        marks = torch.from_numpy(layout.marks).to(device)
        marked = x.new_zeros(count, MARKS).scatter_(1, marks, 1)
        x = torch.addmm(self.norm(x).relu(), marked, self.lineages @ self.marks)
        cells = self.convolutions(x, layout.counts, drop)
        return (
            self.by_protein and self.by_protein(cells, layout.counts, features, weak, drop),
            self.by_residue and self.by_residue(cells, windows, layout.counts * cell, drop),
            self.recital and self.recital(cells),
        )

    def export(self) -> network.Member:
        """The same function without torch."""
        # A negative scale would turn the cell's greatest into its least, so training allows none.
        return network.Member(
            self._table(self.filters, self.norm),
            _affine(self.lineages @ self.marks, torch.zeros(0)),
            self.convolutions.export(),
            self.by_protein and self.by_protein.export(),
            self.by_residue
            and self.by_residue.export(self._table(self.by_residue.filters, self.by_residue.norm)),
        )

    def _table(self, filters: Any, norm: Any) -> Affine:
        factor, bias = _folded(norm)
        weights = filters.weight.T.reshape(TAPS, EMBEDDING, -1)
        return _affine(self.embedding @ weights * factor, bias)


class Convolutions(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int, dilations: tuple[int, ...], dropout: float) -> None:
        super().__init__()
        self.dilations, self.dropout = dilations, dropout
        self.layers = nn.ModuleList(nn.Linear(3 * width, width, bias=False) for _ in dilations)
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for _ in dilations)

    def forward(self, x: Any, counts: Ints, drop: Drop) -> Any:
        owner = torch.from_numpy(numbered(counts)[0]).to(x.device)
        all_taps = neighbours(counts, self.dilations)
        for taps, layer, norm in zip(all_taps, self.layers, self.norms, strict=True):
            places = torch.from_numpy(taps.ravel()).to(x.device)
            change = norm(_Convolve.apply(x, layer.weight.to(x.dtype), places)).relu_()
            if self.dropout:
                kept = drop((len(counts), x.shape[1]), self.dropout).to(x.dtype)
                change = change * kept.index_select(0, owner)
            x = x + change
        return x

    def export(self) -> network.Convolutions:
        layers = []
        for layer, norm in zip(self.layers, self.norms, strict=True):
            factor, bias = _folded(norm)
            layers.append(_affine(layer.weight.T * factor, bias))
        return network.Convolutions(self.dilations, tuple(layers))


class _Convolve(torch.autograd.Function):  # type: ignore[misc]
    """Being neighbours is mutual, so the gradient is gathered too: scattering is far slower."""

    @staticmethod
    def forward(saved: Any, x: Any, weights: Any, places: Any) -> Any:
        saved.save_for_backward(x, weights, places)
        return _taps(x, places) @ weights.T

    @staticmethod
    def backward(saved: Any, gradient: Any) -> tuple[Any, Any, None]:
        x, weights, places = saved.saved_tensors
        width, taps = x.shape[1], _taps(gradient, places)
        mirrored = weights.view(width, 3, width).transpose(0, 1).flip(0).reshape(-1, width)
        by_weight = (taps.T @ x).view(3, width, width).flip(0).transpose(0, 1)
        return taps @ mirrored, by_weight.reshape(width, -1), None


def _taps(x: Any, places: Any) -> Any:
    return torch.cat([x, x.new_zeros(1, x.shape[1])]).index_select(0, places).view(len(x), -1)


class ProteinHead(nn.Module):  # type: ignore[misc]
    def __init__(self, plan: Settings, features: int, outputs: int) -> None:
        super().__init__()
        self.dropout, pooled = plan.dropout, plan.channels * (HEADS + 1)
        self.attention = nn.Linear(plan.channels, HEADS, bias=False)
        self.norm = nn.BatchNorm1d(pooled)
        self.hidden = nn.Linear(pooled + features, plan.hidden)
        self.output = nn.Linear(plan.hidden, outputs)
        self.correction = nn.Linear(plan.hidden, outputs)
        nn.init.zeros_(self.correction.weight)

    def forward(self, cells: Any, counts: Ints, features: Any, weak: Any, drop: Drop) -> Any:
        owner = torch.from_numpy(numbered(counts)[0]).to(cells.device)
        owns = cells.new_zeros(len(counts), len(cells)).scatter_(0, owner[None], 1)[: len(features)]
        weights = _exp(self.attention(cells)).T.contiguous()
        means = ((owns[:, None] * weights).flatten(0, 1) @ cells).view(len(owns), HEADS, -1)
        means = means.float() / (owns @ weights.T)[..., None]
        greatest = (owns @ _exp(network.SHARPNESS * cells)).float().log()
        summary = torch.cat([self.norm(torch.cat([means.flatten(1), greatest], 1)), features], 1)
        hidden = self.hidden(summary * drop(summary.shape, self.dropout)).relu()
        hidden = hidden * drop(hidden.shape, self.dropout)
        return self.output(hidden).float() + weak[:, None] * self.correction(hidden)

    def export(self) -> network.ProteinHead:
        (factor, bias), hidden = _folded(self.norm), self.hidden.weight.T.clone()
        bias = bias @ hidden[: len(bias)] + self.hidden.bias
        hidden[: len(factor)] *= factor[:, None]
        return network.ProteinHead(
            _affine(self.attention.weight.T, torch.zeros(HEADS)),
            _affine(hidden, bias),
            _affine(self.output.weight.T, self.output.bias),
        )


class ResidueHead(nn.Module):  # type: ignore[misc]
    def __init__(self, plan: Settings, outputs: int) -> None:
        super().__init__()
        width = plan.residue_channels
        self.filters = nn.Linear(TAPS * EMBEDDING, width, bias=False)
        self.spread = nn.Linear(plan.channels, plan.cell * width, bias=False)
        self.norm = nn.BatchNorm1d(width)
        self.convolutions = Convolutions(width, plan.residue_dilations, plan.channel_dropout)
        self.output = nn.Linear(width, outputs)

    def forward(self, cells: Any, windows: Any, counts: Ints, drop: Drop) -> Any:
        x = self.norm(self.filters(windows) + self.spread(cells).view(len(windows), -1)).relu()
        return self.output(self.convolutions(x, counts, drop)).float()

    def export(self, filters: Affine) -> network.ResidueHead:
        factor = _folded(self.norm)[0].repeat(self.spread.out_features // self.norm.num_features)
        return network.ResidueHead(
            filters,
            _affine(self.spread.weight.T * factor, 0 * factor),
            self.convolutions.export(),
            _affine(self.output.weight.T, self.output.bias),
        )


def _exp(x: Any) -> Any:
    return functional.hardtanh(x, -network.GREATEST_EXPONENT, network.GREATEST_EXPONENT).exp()


def _affine(weights: Any, bias: Any) -> Affine:
    return Affine(weights.detach().half().contiguous().cpu().numpy(), bias.detach().cpu().numpy())


def _folded(norm: Any) -> tuple[Any, Any]:
    """The factor and the bias that a trained batch normalisation amounts to."""
    factor = norm.weight / (norm.running_var + norm.eps).sqrt()
    return factor, norm.bias - factor * norm.running_mean


def _lineages() -> Floats:
    """Sums of marks in which an organism adds to the wider one, so an unseen one falls back."""
    sums, organisms = np.eye(MARKS), np.arange(1, len(WIDER))
    sums[2 * DISTANCES + organisms, 2 * DISTANCES + WIDER[organisms]] = 1
    sums[:, 2 * DISTANCES] = 0
    return sums


def _blosum_embedding() -> Floats:
    """Vectors that put similar residues close together, and the outside far from all."""
    scores = by_residue("residue_vectors", "blosum62")
    centred = scores - scores.mean(axis=0) - scores.mean(axis=1)[:, None] + scores.mean()
    values, vectors = np.linalg.eigh(centred)
    embedding = np.zeros((OUTSIDE + 1, EMBEDDING))
    embedding[:UNKNOWN, 1:] = vectors[:, 1 - EMBEDDING :] * np.sqrt(values[1 - EMBEDDING :])
    embedding[OUTSIDE, 0] = 3
    return embedding
