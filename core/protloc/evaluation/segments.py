"""Called spans against true ones: by segment, by site and by protein."""

from collections.abc import Iterable, Sequence
from typing import Any

import attrs
import numpy as np

from protloc.data.arrays import Bools, Floats
from protloc.data.errors import UserError
from protloc.data.spans import Span
from protloc.evaluation.metrics import ratio

LEVELS = ("segments", "sites", "proteins")


@attrs.frozen
class Tolerance:
    """How many residues each end of a `segment`, and a `site`, may be off."""

    segment: int = 5
    site: int = 0

    def __attrs_post_init__(self) -> None:
        if (least := min(self.segment, self.site)) < 0:
            raise UserError(f"A tolerance is a number of residues, from 0 up; not {least}.")


def measure_spans(
    true: Sequence[Iterable[Span]],
    called: Sequence[Iterable[Span]],
    known: Sequence[Bools],
    tolerance: int = 5,
    site_tolerance: int = 0,
) -> dict[str, dict[str, dict[str, Any]]]:
    """`figures[name][level]` for each name of a span: `true`, `called`, `right`, and their rates.

    Each sequence has one item a protein, and `known` says which of its residues have a label. A
    call that lies mostly in the others is not counted. The levels are:

    - `segments`: a call is right if both ends are within `tolerance` residues of a true span's,
      and half of their union is shared. Each true span is found at most once.
    - `sites`: a span's start or end, unless the protein or its known part stops there. One is
      right within `site_tolerance` residues. A signal peptide has one: its cleavage site.
    - `proteins`: whether the protein has such a span at all.
    """
    true, called = [*map(list, true)], [*map(list, called)]
    names = sorted({span.name for spans in (*true, *called) for span in spans})
    counts = count_spans(names, true, called, known, Tolerance(tolerance, site_tolerance))
    return {
        name: {level: rates(*row) for level, row in zip(LEVELS, totals, strict=True)}
        for name, totals in zip(names, counts.sum(axis=0), strict=True)
    }


def count_spans(
    names: Sequence[str],
    true: Sequence[Iterable[Span]],
    called: Sequence[Iterable[Span]],
    known: Sequence[Bools],
    tolerance: Tolerance,
) -> Floats:
    """The true, called and right, in an array of shape (proteins, names, levels, 3)."""
    counts = np.zeros((len(known), len(names), len(LEVELS), 3))
    for row, (wanted, calls, mask) in enumerate(zip(true, called, known, strict=True)):
        calls = [span for span in calls if 2 * mask[span.start - 1 : span.end].sum() >= _size(span)]
        for column, name in enumerate(names):
            ours, theirs = (_named(name, spans) for spans in (wanted, calls))
            if ours or theirs:
                counts[row, column] = (
                    (len(ours), len(theirs), _right_segments(ours, theirs, tolerance.segment)),
                    _count_sites(ours, theirs, mask, tolerance.site),
                    (bool(ours), bool(theirs), bool(ours and theirs)),
                )
    return counts


def rates(true: float, called: float, right: float) -> dict[str, Any]:
    """The counts, with recall, precision and their harmonic mean."""
    return {
        "true": round(true),
        "called": round(called),
        "right": round(right),
        "recall": float(ratio(right, true)),
        "precision": float(ratio(right, called)),
        "f1": float(ratio(2 * right, true + called)),
    }


def _named(name: str, spans: Iterable[Span]) -> list[Span]:
    return sorted((span for span in spans if span.name == name), key=lambda span: span.start)


def _size(span: Span) -> int:
    return span.end - span.start + 1


def _right_segments(true: list[Span], called: list[Span], tolerance: int) -> int:
    def agree(one: Span, other: Span) -> bool:
        shared = min(one.end, other.end) - max(one.start, other.start) + 1
        off = max(abs(one.start - other.start), abs(one.end - other.end))
        return off <= tolerance and 2 * shared >= _size(one) + _size(other) - shared

    right, place = 0, 0
    for span in true:
        while place < len(called) and called[place].end < span.start:
            place += 1
        for other in range(place, len(called)):
            if called[other].start > span.end:
                break
            if agree(span, called[other]):
                right, place = right + 1, other + 1
                break
    return right


def _count_sites(true: list[Span], called: list[Span], known: Bools, tolerance: int) -> Floats:
    """A site is the bond after residue `n`, and counts if the residues on both sides are known."""
    counts = np.zeros(3)
    for bond in (lambda span: span.start - 1, lambda span: span.end):
        ours, theirs = (
            [n for n in map(bond, spans) if 0 < n < len(known) and known[n - 1] and known[n]]
            for spans in (true, called)
        )
        right = place = 0
        for site in ours:
            while place < len(theirs) and theirs[place] < site - tolerance:
                place += 1
            if place < len(theirs) and theirs[place] <= site + tolerance:
                right, place = right + 1, place + 1
        counts += len(ours), len(theirs), right
    return counts
