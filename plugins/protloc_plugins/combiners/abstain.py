"""No call for a protein that gives too little to go on."""

from typing import ClassVar

import attrs
import numpy as np

from protloc import (
    UNKNOWN,
    Choices,
    Combiner,
    Context,
    Fitted,
    Learner,
    Proteins,
    Scores,
    Training,
    merge_notes,
    param,
    stored,
)


@attrs.frozen
class Abstain(Combiner):
    """Answers `unknown`, with a note, for a protein that is too short or mostly unknown."""

    by_residue: ClassVar[bool | None] = False

    shortest: int = param(20, "The fewest known residues that are judged.", at_least=1)
    most_unknown: float = param(
        0.5, "The greatest share of unknown residues that is judged.", at_least=0, at_most=1
    )

    def fit(self, inner: Learner, training: Training, context: Context) -> Fitted:
        return Abstaining(inner.fit(training, context), self)


@stored("abstain.abstaining")
@attrs.frozen(eq=False)
class Abstaining(Fitted):
    """A learner that is asked only about proteins within the `limits`."""

    inner: Fitted
    limits: Abstain

    def predict(self, proteins: Proteins, context: Context) -> Scores:
        unknown = np.array([codes.count(UNKNOWN) for codes in proteins.as_bytes()])
        short = proteins.lengths - unknown < self.limits.shortest
        vague = unknown > self.limits.most_unknown * proteins.lengths
        rows = np.flatnonzero(~short & ~vague)
        # One protein is asked in any case, to learn the kind of score and the further columns.
        asked = self.inner.predict(proteins[rows if len(rows) else [0]], context)
        scores = Scores.gather([(rows, asked[np.arange(len(rows))])], len(proteins))
        notes = dict.fromkeys(np.flatnonzero(short).tolist(), "too short to judge")
        notes |= dict.fromkeys(np.flatnonzero(vague).tolist(), "too many unknown residues to judge")
        return attrs.evolve(scores, notes=merge_notes(scores.notes, notes))

    def choices(self) -> Choices:
        return self.inner.choices()
