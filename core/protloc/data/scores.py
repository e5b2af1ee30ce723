"""What a fitted learner says about proteins."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import attrs
import numpy as np

from protloc.data.arrays import Bools, Floats, Ints, Rows
from protloc.data.columns import Column, Columns, gather_columns, objects, select_columns
from protloc.data.notes import Notes, merge_notes, place_notes, select_notes


@attrs.frozen(eq=False)
class Scores:
    """`values[protein, class]`, in the order of the training classes. The highest wins.

    They are probabilities, or margins for which 0 divides yes from no. A row of NaN abstains.
    """

    values: Floats
    probabilities: bool = False
    notes: Notes = attrs.field(factory=dict)
    columns: Columns = attrs.field(factory=dict)
    """Evidence for the table of predictions, such as the relative that a call rests on."""
    thresholds: Floats | None = None
    """With several labels, the value from which a class is called: by class, or by cell."""
    residues: Column | None = None
    """For labels by residue, each protein's scores as an array of shape (length, classes)."""
    spans: Column | None = None
    """For labels by residue, each protein's tuple of spans. A decoder makes them."""
    outputs: Mapping[str, "Scores"] = attrs.field(factory=dict)
    """The scores of further outputs."""

    @classmethod
    def by_residue(cls, values: Floats, lengths: Ints, probabilities: bool = False) -> Self:
        """From a row for each residue of proteins of these `lengths`, to be decoded."""
        ends = np.cumsum(lengths).tolist()
        each = objects([values[start:end] for start, end in zip([0, *ends], ends, strict=False)])
        return cls(np.zeros((len(lengths), values.shape[1])), probabilities, residues=each)

    @classmethod
    def gather(cls, parts: Sequence[tuple[Ints, "Scores"]], count: int) -> Self:
        """Scores for `count` proteins, from (rows, scores) pairs. Other rows abstain."""
        width = parts[0][1].values.shape[1]

        def place(name: str, blank: Any, shape: tuple[int, ...], kind: type) -> Any:
            given = [(rows, getattr(scores, name)) for rows, scores in parts]
            if all(part is None for _, part in given):
                return None
            whole: Any = np.empty(shape, dtype=kind)
            whole.fill(blank)
            for rows, part in given:
                if part is not None:
                    whole[rows] = part
            return whole

        names = dict.fromkeys(name for _, scores in parts for name in scores.outputs)
        return cls(
            place("values", np.nan, (count, width), float),
            all(scores.probabilities for _, scores in parts),
            merge_notes(*(place_notes(scores.notes, rows) for rows, scores in parts)),
            gather_columns([(rows, scores.columns) for rows, scores in parts], count),
            place("thresholds", np.nan, (count, width), float),
            place("residues", np.empty((0, width)), (count,), object),
            place("spans", (), (count,), object),
            {
                name: cls.gather(
                    [(r, s.outputs[name]) for r, s in parts if name in s.outputs], count
                )
                for name in names
            },
        )

    @classmethod
    def combined(cls, values: Floats, probabilities: bool, sources: Sequence["Scores"]) -> Self:
        """New values, with the notes, evidence and further outputs of those they were made from.

        Where two sources have a column or an output of one name, the first one's is kept.
        """
        columns: dict[str, Column] = {}
        outputs: dict[str, Scores] = {}
        for source in sources:
            columns |= {k: v for k, v in source.columns.items() if k not in columns}
            outputs |= {k: v for k, v in source.outputs.items() if k not in outputs}
        notes = merge_notes(*(source.notes for source in sources))
        return cls(values, probabilities, notes, columns, outputs=outputs)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Rows) -> Self:
        thresholds = self.thresholds
        return type(self)(
            self.values[rows],
            self.probabilities,
            select_notes(self.notes, rows, len(self)),
            select_columns(self.columns, rows),
            thresholds if thresholds is None or thresholds.ndim == 1 else thresholds[rows],
            None if self.residues is None else self.residues[rows],
            None if self.spans is None else self.spans[rows],
            {name: scores[rows] for name, scores in self.outputs.items()},
        )

    @property
    def answered(self) -> Bools:
        """The rows that do not abstain."""
        answered: Bools = ~np.isnan(self.values[:, 0])
        return answered

    def margins(self, multilabel: bool, least: float = 1e-6) -> Floats:
        """Margins as they are; probabilities as log-odds or, with one label, centred logarithms.

        No probability counts as nearer to 0 or 1 than `least`.
        """
        if not self.probabilities:
            return self.values
        clipped = np.clip(self.values, least, 1 - least)
        logs: Floats = np.log(clipped)
        logs -= np.log1p(-clipped) if multilabel else logs.mean(axis=1, keepdims=True)
        return logs

    def widened(self, values: Floats, places: Ints) -> Self:
        """These scores as the columns `places` of `values`, whose other classes are not called."""
        values[:, places] = self.values
        values[~self.answered] = np.nan
        thresholds = None
        if self.thresholds is not None:
            thresholds = np.full(values.shape, np.nan)
            thresholds[:, places] = self.thresholds
        return attrs.evolve(self, values=values, thresholds=thresholds)

    def decide(self, multilabel: bool = False, threshold: float | None = None) -> Bools:
        """The classes called for each protein: the highest, and none where it abstains.

        With `multilabel`, so is every other class that reaches `threshold` (by default its own
        one of `thresholds`, or else a probability of 0.5, or a margin of 0).
        """
        called: Bools = self.values.argmax(axis=1)[:, None] == np.arange(self.values.shape[1])
        if multilabel:
            least: Any = 0.5 * self.probabilities if threshold is None else threshold
            if threshold is None and self.thresholds is not None:
                least = np.where(np.isnan(self.thresholds), least, self.thresholds)
            called |= self.values >= least
        called[~self.answered] = False
        return called
