"""The contract of a track: what is known of a protein, drawn beside an explanation."""

from abc import ABC, abstractmethod
from typing import ClassVar

import attrs

from protloc.contracts.plugin import Plugin
from protloc.data.arrays import Floats
from protloc.data.proteins import Proteins
from protloc.data.spans import Span
from protloc.running.context import Context


@attrs.frozen(eq=False)
class Annotation:
    """A curve with one of `values` a residue, or `spans`."""

    title: str
    values: Floats | None = None
    spans: tuple[Span, ...] = ()


class Track(Plugin, ABC):
    """Describes one protein along its sequence. It has no part in any prediction."""

    kind: ClassVar[str] = "track"

    @abstractmethod
    def annotate(self, protein: Proteins, context: Context) -> Annotation:
        """`protein` holds exactly one, which has a known residue."""
