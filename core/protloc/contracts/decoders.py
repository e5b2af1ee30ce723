"""The contract of a decoder, which turns scores by residue into spans."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from protloc.contracts.plugin import Plugin
from protloc.data.proteins import Proteins
from protloc.data.scores import Scores
from protloc.running.context import Context


class Decoder(Plugin, ABC):
    """Finds the segments of each protein."""

    kind: ClassVar[str] = "decoder"

    def check(self, classes: Sequence[str]) -> None:
        """Raise UserError before any work starts, if it cannot decode these classes."""

    @abstractmethod
    def decode(
        self, proteins: Proteins, scores: Scores, classes: Sequence[str], context: Context
    ) -> Scores:
        """From `scores.residues`, which are margins or probabilities, to `spans` named by class.

        The result's `values` are the probability that a protein has a span of each class.
        Spans are in order and inside the protein, which may be empty. The proteins' traits hold
        the calls of the model's earlier outputs, under their names: a class, or a tuple of spans
        ('' where that output is absent or abstains).
        """
