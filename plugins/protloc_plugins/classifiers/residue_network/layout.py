"""Proteins laid end to end as cells of a few residues, the same for training and predicting."""

from typing import Self

import attrs
import numpy as np

from protloc import UNKNOWN, Bools, Codes, Ints, Proteins, stored
from protloc.toolbox import DOMAINS, ORGANISMS

TAPS = 9
"""The residues that one filter of the first layer spans."""

OUTSIDE = UNKNOWN + 1
"""The code of a place past a protein's true end. Past a missing end, residues are unknown."""

DISTANCES = 48
"""The kinds of distance from an end. The last stands for an end that is far away or missing."""

_NUMBERS = {name: number for number, name in enumerate(("", *ORGANISMS))}
_DOMAIN_OF = {kind: domain for domain, kinds in DOMAINS.items() for kind in kinds}

WIDER = np.array([_NUMBERS[_DOMAIN_OF.get(name, "")] for name in _NUMBERS])
"""For each organism's number, that of the wider one. 0 is an organism that is not known."""

MARKS = 2 * DISTANCES + len(_NUMBERS)
_MARGIN = TAPS // 2


@attrs.frozen(eq=False)
class Stretches:
    """Spans of `codes` to be read, and what is known of each."""

    codes: Codes
    starts: Ints
    ends: Ints
    missing_start: Bools
    missing_end: Bools
    organisms: Ints

    @classmethod
    def of(cls, proteins: Proteins) -> Self:
        organisms = np.array([_NUMBERS[name] for name in proteins.trait("organism")], dtype=int)
        missing = proteins.trait("missing_start"), proteins.trait("missing_end")
        return cls(proteins.codes, proteins.starts, proteins.ends, *missing, organisms)

    def __getitem__(self, rows: Ints | slice) -> Self:
        return type(self)(self.codes, *(c[rows] for c in attrs.astuple(self, recurse=False)[1:]))


@attrs.frozen(eq=False)
class Layout:
    """The cells of some proteins, one protein after another."""

    codes: Codes
    """What is read of each protein, with a margin on both sides."""
    windows: Ints
    """(cells, cell + TAPS - 1): where in `codes` the residues lie that a cell's filters see."""
    places: Ints
    """(cells * cell,): where each residue lies among the proteins' codes, or -1 past the end."""
    marks: Ints
    """(cells, 3): the distance from the start, that from the end, and the organism."""
    counts: Ints
    """The cells of each protein."""


@stored("residue-network.reading")
@attrs.frozen
class Reading:
    """The `first` and `last` residues of a protein, or all if both are 0, in cells of `cell`."""

    first: int
    last: int
    cell: int

    def lengths(self, stretches: Stretches) -> Ints:
        """How many residues of each are read."""
        lengths, most = stretches.ends - stretches.starts, self.first + self.last
        return np.minimum(lengths, most) if most else lengths

    def lay_out(self, stretches: Stretches) -> Layout:
        read, lengths = self.lengths(stretches), stretches.ends - stretches.starts
        skipped, counts = lengths - read, np.maximum(-(-read // self.cell), 1)
        no_start = stretches.missing_start | ((skipped > 0) & (self.first == 0))
        no_end = stretches.missing_end | ((skipped > 0) & (self.last == 0))

        owner, step = numbered(counts * self.cell + 2 * _MARGIN)
        step -= _MARGIN
        inside = (step >= 0) & (step < read[owner])
        position = step + (step >= self.first) * skipped[owner]
        places = np.where(inside, stretches.starts[owner] + position, -1)
        unseen = np.where(step < 0, no_start[owner], no_end[owner])
        codes = np.where(unseen, UNKNOWN, OUTSIDE).astype(np.uint8)
        codes[inside] = stretches.codes[places[inside]]

        owner, _ = numbered(counts)
        heads = np.arange(len(owner)) * self.cell + (2 * owner + 1) * _MARGIN
        from_start, from_end = position[heads], np.maximum(lengths[owner] - 1 - position[heads], 0)
        marks = [
            np.where(no_start[owner], DISTANCES - 1, _kind(from_start // self.cell)),
            np.where(no_end[owner], DISTANCES - 1, _kind(from_end // self.cell)) + DISTANCES,
            stretches.organisms[owner] + 2 * DISTANCES,
        ]
        windows = heads[:, None] + np.arange(-_MARGIN, self.cell + _MARGIN)
        places = places[windows[:, _MARGIN:-_MARGIN]].ravel()
        return Layout(codes, windows, places, np.column_stack(marks), counts)


def numbered(counts: Ints) -> tuple[Ints, Ints]:
    """For runs of these sizes end to end: each item's run, and its number within it."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]


def neighbours(counts: Ints, dilations: tuple[int, ...]) -> list[Ints]:
    """For each dilation, (rows, 3): the row that far before, the row, and the row that far after.

    Where that lies in another protein, it is one past the last row, where the caller keeps zeros.
    """
    owner, before = numbered(counts)
    rows, after = np.arange(len(owner)), counts[owner] - 1 - before
    return [
        np.column_stack(
            [
                np.where(before >= step, rows - step, len(rows)),
                rows,
                np.where(after >= step, rows + step, len(rows)),
            ]
        )
        for step in dilations
    ]


def _kind(cells: Ints) -> Ints:
    """Exact up to 16 cells, then six kinds for each doubling."""
    far = 16 + (6 * np.log2(np.maximum(cells, 16) / 16) + 1e-9).astype(int)
    kinds: Ints = np.minimum(np.minimum(cells, far), DISTANCES - 1)
    return kinds
