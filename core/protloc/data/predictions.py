"""A model's answers for proteins."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from protloc.data.arrays import Bools, Floats
from protloc.data.errors import UserError, suggest
from protloc.data.labels import Labels, label_key
from protloc.data.notes import Notes
from protloc.data.scores import Scores

if TYPE_CHECKING:
    import pandas

UNKNOWN_LABEL = "unknown"
UNUSABLE_NOTE = "empty, or no known residue"


@attrs.frozen(eq=False, repr=False)
class Predictions:
    """One row a protein. `scores` and `called` have one column for each of `classes`.

    A row's scores are NaN where the model abstains, and where there was no sequence to predict.
    """

    ids: Sequence[str]
    classes: tuple[str, ...]
    scores: Floats
    called: Bools
    probabilities: bool
    notes: Notes

    @classmethod
    def from_scores(
        cls,
        ids: Sequence[str],
        classes: tuple[str, ...],
        scores: Scores,
        multilabel: bool,
        threshold: float | None = None,
        positive: str | None = None,
    ) -> "Predictions":
        called = scores.decide(multilabel, threshold)
        if positive is not None:
            positive_column(classes, positive)
        if threshold is not None and not multilabel:
            column = positive_column(classes, positive)
            called[:, column] = scores.values[:, column] >= threshold
            called[:, 1 - column] = scores.values[:, column] < threshold
        return cls(list(ids), classes, scores.values, called, scores.probabilities, scores.notes)

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Predictions: {len(self):,} proteins, {len(self.classes)} classes>"

    @property
    def labels(self) -> list[str]:
        """The classes called, joined by ';'. 'unknown' abstains, and '' had no sequence."""
        names = Labels(self.classes, self.called).names(UNKNOWN_LABEL)
        for row, note in self.notes.items():
            if note == UNUSABLE_NOTE:
                names[row] = ""
        return names

    @property
    def confidence(self) -> Floats:
        """The probability of the class called (of the likeliest, if several), or NaN."""
        best = np.where(self.called, self.scores, 0).max(axis=1)
        return np.where(self.called.any(axis=1) & self.probabilities, best, np.nan)

    def columns(self) -> dict[str, Any]:
        """The table that `protloc predict` writes, by column."""
        prefix = "p" if self.probabilities else "score"
        return {
            "id": self.ids,
            "prediction": self.labels,
            "confidence": self.confidence,
            **{f"{prefix}_{name}": self.scores[:, i] for i, name in enumerate(self.classes)},
            "note": [self.notes.get(row, "") for row in range(len(self))],
        }

    def to_pandas(self) -> "pandas.DataFrame":
        """A DataFrame indexed by id. Needs pandas."""
        import pandas

        return pandas.DataFrame(self.columns()).set_index("id")


def positive_column(classes: Sequence[str], positive: str | None) -> int:
    """Which of two classes is the positive one: by default, the later in the alphabet."""
    if len(classes) != 2:
        raise UserError(
            f"A threshold or positive class needs two classes or several labels a protein; "
            f"this model has {len(classes)} classes and gives one."
        )
    keys = [label_key(name) for name in classes]
    if positive is not None and label_key(positive) not in keys:
        raise UserError(f"No class '{positive}' to call positive. {suggest(positive, classes)}")
    return 1 if positive is None else keys.index(label_key(positive))
