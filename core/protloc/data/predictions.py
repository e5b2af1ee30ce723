"""A model's answers for proteins."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import attrs
import numpy as np

from protloc.data.arrays import Bools, Floats, Rows
from protloc.data.columns import Column, Columns, objects, select_columns
from protloc.data.errors import UserError, suggest
from protloc.data.labels import SEPARATOR, Labels, label_key
from protloc.data.notes import Notes, select_notes
from protloc.data.proteins import Proteins
from protloc.data.scores import Scores
from protloc.data.spans import Spans

if TYPE_CHECKING:
    import pandas

UNKNOWN_LABEL = "unknown"


@attrs.frozen(eq=False, repr=False)
class Predictions:
    """One row a protein. `scores` and `called` have one column for each of `classes`.

    A row's scores are NaN where the model abstains, and where there was no sequence to predict.
    For an output by residue, they are the probability that the protein has a span of the class.
    """

    ids: Sequence[str]
    classes: tuple[str, ...]
    scores: Floats
    called: Bools
    probabilities: bool
    notes: Notes
    proteins: Proteins | None = None
    extras: Columns = attrs.field(factory=dict)
    """The table's further columns: evidence, and those that the recipe's outputs declare."""
    own_spans: Column | None = None
    """If this output is by residue, each protein's spans."""
    residues: Column | None = None
    """If this output is by residue, and they were kept: each protein's scores by residue."""
    outputs: Mapping[str, "Predictions"] = attrs.field(factory=dict)
    """The model's further outputs, by name."""
    tabled: bool = True
    """Whether the table has `prediction`, `confidence` and a column for each class."""
    options: Mapping[str, Any] = attrs.field(factory=dict)
    """The input files and the options that shaped the rows, for a report."""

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
        if scores.spans is not None:
            if threshold is not None:
                raise UserError("A threshold does not apply to a model that labels residues.")
            found = [{span.name for span in spans} for spans in scores.spans]
            called = np.array([[c in names for c in classes] for names in found], dtype=bool)
        elif threshold is not None and not multilabel:
            column = positive_column(classes, positive)
            called[:, column] = scores.values[:, column] >= threshold
            called[:, 1 - column] = scores.values[:, column] < threshold
        return cls(
            *(list(ids), classes, scores.values, called.reshape(scores.values.shape)),
            *(scores.probabilities, scores.notes, None, scores.columns),
            *(scores.spans, scores.residues),
        )

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Predictions: {len(self):,} proteins, {len(self.classes)} classes>"

    def __getitem__(self, rows: Rows) -> Self:
        def part(whole: Any) -> Any:
            return None if whole is None else whole[rows]

        return attrs.evolve(
            self,
            ids=objects(self.ids)[rows].tolist(),
            scores=self.scores[rows],
            called=self.called[rows],
            notes=select_notes(self.notes, rows, len(self)),
            proteins=part(self.proteins),
            extras=select_columns(self.extras, rows),
            own_spans=part(self.own_spans),
            residues=part(self.residues),
            outputs={name: output[rows] for name, output in self.outputs.items()},
        )

    @property
    def labels(self) -> list[str]:
        """The classes called, likeliest first, joined by ';'.

        'unknown' abstains, and '' had no sequence.
        """
        best = np.where(self.called, self.scores, -np.inf)
        single = self.called & (np.arange(len(self.classes)) == best.argmax(axis=1)[:, None])
        names = Labels(self.classes, single).names(UNKNOWN_LABEL)
        counts = self.called.sum(axis=1)
        several = np.flatnonzero(counts > 1)
        orders = np.argsort(-best[several], axis=1, kind="stable").tolist()
        for row, order in zip(several.tolist(), orders, strict=True):
            names[row] = SEPARATOR.join(self.classes[c] for c in order[: counts[row]])
        if self.proteins is not None:
            for row in np.flatnonzero(~self.proteins.has_known_residue()).tolist():
                names[row] = ""
        return names

    @property
    def confidence(self) -> Floats:
        """The probability of the class called (of the likeliest, if several), or NaN."""
        best = np.where(self.called, self.scores, 0).max(axis=1)
        return np.where(self.called.any(axis=1) & self.probabilities, best, np.nan)

    @property
    def spans(self) -> list[Spans]:
        """For each protein, the spans of all outputs by residue, output by output."""
        found = [one.own_spans for one in (self, *self.outputs.values())]
        given = [spans for spans in found if spans is not None]
        return [sum(row, ()) for row in zip(*given, strict=True)] if given else [()] * len(self)

    def select(
        self, keep: str | Iterable[str] | None = None, min_confidence: float | None = None
    ) -> Self:
        """The proteins called one of the classes to `keep`, and at least this sure of it."""
        chosen = self.called.copy()
        if keep is not None:
            keep = keep.split(",") if isinstance(keep, str) else list(keep)
            wanted = [class_column(self.classes, name.strip(), "to keep") for name in keep]
            chosen &= np.isin(np.arange(len(self.classes)), wanted)
        if min_confidence is not None:
            if not 0 <= min_confidence <= 1:
                raise UserError(f"min_confidence is a fraction from 0 to 1, not {min_confidence}.")
            if not self.probabilities:
                raise UserError(
                    "This model gives margins, so it has no confidence to select by. "
                    "Add the calibrate combiner to its recipe."
                )
            chosen &= self.scores >= min_confidence
        if keep is None and min_confidence is None:
            return self
        options = {**self.options, "keep": keep, "min_confidence": min_confidence}
        return attrs.evolve(self[np.flatnonzero(chosen.any(axis=1))], options=options)

    def columns(self) -> dict[str, Any]:
        """The table that `protloc predict` writes, by column."""
        table: dict[str, Any] = {"id": self.ids}
        if self.tabled:
            prefix = "p" if self.probabilities else "score"
            table |= {"prediction": self.labels, "confidence": self.confidence}
            table |= {f"{prefix}_{name}": self.scores[:, i] for i, name in enumerate(self.classes)}
        table |= {**self.extras, "note": [self.notes.get(row, "") for row in range(len(self))]}
        if self.proteins is not None:
            table["description"] = self.proteins.trait("description")
            if "source" in self.proteins.traits:
                table["source"] = self.proteins.trait("source")
        return table

    def to_pandas(self) -> "pandas.DataFrame":
        """A DataFrame with the index of the frame that was predicted, or else by id."""
        import pandas

        frame = pandas.DataFrame(self.columns())
        if self.proteins is None or "index" not in self.proteins.traits:
            return frame.set_index("id")
        return frame.set_axis(self.proteins.pandas_index())


def class_column(classes: Sequence[str], name: str, purpose: str) -> int:
    """The place of the class of this name, however it is spelled."""
    keys = [label_key(one) for one in classes]
    if label_key(name) not in keys:
        raise UserError(f"No class '{name}' {purpose}. {suggest(name, classes)}")
    return keys.index(label_key(name))


def positive_column(classes: Sequence[str], positive: str | None) -> int:
    """Which of two classes is the positive one: by default, the later in the alphabet."""
    if len(classes) != 2:
        raise UserError(
            f"A threshold or positive class needs two classes or several labels a protein; "
            f"this model has {len(classes)} classes and gives one."
        )
    return 1 if positive is None else class_column(classes, positive, "to call positive")
