"""What a fitted learner says about proteins."""

from collections.abc import Sequence
from typing import Self

import attrs
import numpy as np

from protloc.data.arrays import Bools, Floats, Ints, Rows
from protloc.data.notes import Notes, merge_notes, place_notes, select_notes


@attrs.frozen(eq=False)
class Scores:
    """`values[protein, class]`, in the order of the training classes. The highest wins.

    They are probabilities, or margins for which 0 divides yes from no. A row of NaN abstains.
    """

    values: Floats
    probabilities: bool = False
    notes: Notes = attrs.field(factory=dict)

    @classmethod
    def gather(cls, parts: Sequence[tuple[Ints, Self]], count: int) -> Self:
        """Scores for `count` proteins, from (rows, scores) pairs. Other rows abstain."""
        values = np.full((count, parts[0][1].values.shape[1]), np.nan)
        for rows, scores in parts:
            values[rows] = scores.values
        notes = merge_notes(*(place_notes(scores.notes, rows) for rows, scores in parts))
        return cls(values, all(scores.probabilities for _, scores in parts), notes)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Rows) -> Self:
        notes = select_notes(self.notes, rows, len(self))
        return type(self)(self.values[rows], self.probabilities, notes)

    @property
    def answered(self) -> Bools:
        """The rows that do not abstain."""
        answered: Bools = ~np.isnan(self.values[:, 0])
        return answered

    def decide(self, multilabel: bool = False, threshold: float | None = None) -> Bools:
        """The classes called for each protein: the highest, and none where it abstains.

        With `multilabel`, so is every other class that reaches `threshold` (by default a
        probability of 0.5, or a margin of 0).
        """
        called: Bools = self.values.argmax(axis=1)[:, None] == np.arange(self.values.shape[1])
        if multilabel:
            called |= self.values >= (0.5 * self.probabilities if threshold is None else threshold)
        called[~self.answered] = False
        return called
