"""The weighted mean of several learners."""

from collections.abc import Sequence
from typing import Literal

import attrs
import numpy as np

from protloc import (
    Choices,
    Context,
    Ensemble,
    Fitted,
    Learner,
    Proteins,
    Scores,
    Training,
    UserError,
    param,
    stored,
)
from protloc.toolbox import counted
from protloc_plugins.kernels.probabilities import sigmoid, softmax

LEARNERS_DOC = "Recipes: names, paths or inline tables. The recipe's own classifier comes first."


@attrs.frozen
class Average(Ensemble):
    """The weighted mean of the scores of several recipes.

    A learner that abstains on a protein is left out of its mean, and the protein is `unknown`
    only if all do. The result is a probability if every learner gives one. If only some do,
    `auto` first turns the others' margins into probabilities by softmax (with several labels a
    protein, the logistic function); put `calibrate` in those recipes to have that fitted.
    """

    learners: tuple[Learner, ...] = param(doc=LEARNERS_DOC)
    weights: tuple[float, ...] = param((), "One for each learner; equal if unset.", at_least=0)
    mode: Literal["auto", "raw", "log"] = param(
        "auto",
        "raw: the scores as they are. log: probabilities count as their centred logarithms, and "
        "the result is a margin.",
    )

    def check(self, inner: Learner) -> None:
        count = count_learners(self, inner)
        if self.weights and (len(self.weights) != count or not any(self.weights)):
            raise UserError(f"'weights' needs {counted(count, 'value')}, one a learner, not all 0.")

    def gives_probabilities(self, inner: Learner) -> bool:
        return _probabilities(self.mode, [one.gives_probabilities for one in self.members(inner)])

    def combine(self, learners: Sequence[Learner], training: Training, context: Context) -> Fitted:
        members = context.map(lambda one, context: one.fit(training, context), learners, "Learners")
        weights = self.weights or (1.0,) * len(members)
        return Averaged(tuple(members), weights, self.mode, training.labels.multilabel)


def _probabilities(mode: str, given: Sequence[bool]) -> bool:
    return {"auto": any(given), "raw": all(given), "log": False}[mode]


def count_learners(ensemble: Ensemble, inner: Learner) -> int:
    """How many learners the ensemble has, which must be some."""
    if not ensemble.learners:
        raise UserError("'learners' is empty. Name at least one recipe.")
    return len(ensemble.members(inner))


def numbered_choices(members: Sequence[Fitted]) -> Choices:
    """The choices of an ensemble's learners, under the names that pin them."""
    return Choices(parts={str(n): member.choices() for n, member in enumerate(members, 1)})


@stored("average.averaged")
@attrs.frozen(eq=False)
class Averaged(Fitted):
    """Fitted learners, and the weight of each."""

    members: tuple[Fitted, ...]
    weights: tuple[float, ...]
    mode: str
    multilabel: bool

    def predict(self, proteins: Proteins, context: Context) -> Scores:
        found = [member.predict(proteins, context) for member in self.members]
        given = [scores.probabilities for scores in found]
        probabilities = _probabilities(self.mode, given)
        total, weight_of_row = np.zeros(found[0].values.shape), np.zeros((len(proteins), 1))
        for scores, weight in zip(found, self.weights, strict=True):
            values = scores.margins(self.multilabel) if self.mode == "log" else scores.values
            if probabilities and not scores.probabilities:
                values = (sigmoid if self.multilabel else softmax)(values)
            answered = scores.answered[:, None]
            total += weight * np.where(answered, values, 0)
            weight_of_row += weight * answered
        total /= np.where(weight_of_row > 0, weight_of_row, np.nan)
        return Scores.combined(total, probabilities, found)

    def choices(self) -> Choices:
        return numbered_choices(self.members)
