"""Another recipe for the proteins on which one abstains."""

from collections.abc import Sequence

import attrs
import numpy as np

from protloc import (
    Choices,
    Context,
    Ensemble,
    Fitted,
    Ints,
    Learner,
    Proteins,
    Scores,
    Training,
    UserError,
    merge_notes,
    param,
    stored,
)


@attrs.frozen
class Fallback(Ensemble):
    """Asks learners in order, passing on only the proteins that are still `unknown`.

    The note names the learner that answered, if it was not the first. Scores are probabilities if
    all the learners give them; otherwise probabilities become log-odds.
    """

    learners: tuple[Learner, ...] = param(doc="Recipes: names, paths or inline tables.")

    def check(self, inner: Learner) -> None:
        if len(self.learners) + (not inner.empty) < 2:
            raise UserError("'fallback' needs two learners, or a classifier and one learner.")

    def combine(self, learners: Sequence[Learner], training: Training, context: Context) -> Fitted:
        members = tuple(learner.fit(training, context) for learner in learners)
        # A prediction may never reach the later members, yet its columns depend on them all.
        kinds = (one.predict(training.proteins[:1], context).probabilities for one in members)
        names = [
            one.recipe.document.get("name", f"learner {n}") for n, one in enumerate(learners, 1)
        ]
        return FirstAnswer(members, tuple(map(str, names)), all(kinds))


@stored("fallback.first-answer")
@attrs.frozen(eq=False)
class FirstAnswer(Fitted):
    """The answer of the first member that has one."""

    members: tuple[Fitted, ...]
    names: tuple[str, ...]
    probabilities: bool

    def predict(self, proteins: Proteins, context: Context) -> Scores:
        rows: Ints = np.arange(len(proteins))
        parts: list[tuple[Ints, Scores]] = []
        for member, name in zip(self.members, self.names, strict=True):
            scores = member.predict(proteins[rows], context)
            if scores.probabilities and not self.probabilities:
                scores = _as_log_odds(scores)
            if parts:
                answered = np.flatnonzero(scores.answered).tolist()
                notes = dict.fromkeys(answered, f"predicted by {name}")
                scores = attrs.evolve(scores, notes=merge_notes(scores.notes, notes))
            parts.append((rows, scores))
            if not len(rows := rows[~scores.answered]):
                break
        return attrs.evolve(Scores.gather(parts, len(proteins)), probabilities=self.probabilities)

    def choices(self) -> Choices:
        return Choices(parts={str(n): one.choices() for n, one in enumerate(self.members, 1)})


def _as_log_odds(scores: Scores) -> Scores:
    values, thresholds = (
        None if one is None else Scores(one, True).margins(multilabel=True, least=1e-12)
        for one in (scores.values, scores.thresholds)
    )
    assert values is not None
    return attrs.evolve(scores, values=values, probabilities=False, thresholds=thresholds)
