"""Stretches of residues."""

from typing import TypeAlias

import attrs


@attrs.frozen
class Span:
    """Named residues from `start` to `end`, counted from 1 with both included."""

    name: str
    start: int
    end: int
    probability: float | None = None


Spans: TypeAlias = tuple[Span, ...]
"""The spans of one protein."""


def shift_spans(spans: Spans, by: int) -> Spans:
    """The spans once `by` residues are put before the protein or, if negative, taken off it.

    A span that began with the protein still does.
    """
    if not by:
        return spans
    return tuple(
        Span(one.name, max(one.start + by, 1) if one.start > 1 else 1, end, one.probability)
        for one in spans
        if (end := one.end + by) > 0
    )
