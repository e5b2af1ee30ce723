"""A classifier that learns from the scores of several learners."""

from collections.abc import Sequence

import attrs
import numpy as np

from protloc import (
    Choices,
    Classifier,
    Context,
    Ensemble,
    Features,
    Fitted,
    FittedClassifier,
    Learner,
    Proteins,
    Scores,
    Training,
    param,
    stored,
)
from protloc_plugins.classifiers.logistic import Logistic
from protloc_plugins.combiners.average import (
    LEARNERS_DOC,
    count_learners,
    numbered_choices,
)


@attrs.frozen
class Stack(Ensemble):
    """A classifier over the out-of-fold scores of several recipes.

    Each learner scores every training protein from a fit that saw neither it nor a similar one.
    `classifier` learns from those scores, and the learners are then fitted on all the proteins.
    Probabilities enter as logarithms, and a learner's abstaining is a feature of its own. A
    protein is `unknown` only if every learner abstains.
    """

    learners: tuple[Learner, ...] = param(doc=LEARNERS_DOC)
    classifier: Classifier = param(Logistic(), "What learns from the scores.")
    folds: int = param(5, "Inner folds.", at_least=2, at_most=1000)

    def check(self, inner: Learner) -> None:
        count_learners(self, inner)

    def gives_probabilities(self, inner: Learner) -> bool:
        return self.classifier.gives_probabilities

    def combine(self, learners: Sequence[Learner], training: Training, context: Context) -> Fitted:
        multilabel = training.labels.multilabel
        held_out = [learner.out_of_fold(training, self.folds, context) for learner in learners]
        features = _as_features(held_out, training.proteins, multilabel)
        head = self.classifier.fit(features, training, context)
        members = context.map(lambda one, context: one.fit(training, context), learners, "Learners")
        return Stacked(tuple(members), head, multilabel)


@stored("stack.stacked")
@attrs.frozen(eq=False)
class Stacked(Fitted):
    """Fitted learners, and the classifier that reads their scores."""

    members: tuple[Fitted, ...]
    head: FittedClassifier
    multilabel: bool

    def predict(self, proteins: Proteins, context: Context) -> Scores:
        found = [member.predict(proteins, context) for member in self.members]
        scores = self.head.score(_as_features(found, proteins, self.multilabel), context)
        answered = np.any([one.answered for one in found], axis=0)
        values = np.where(answered[:, None], scores.values, np.nan)
        return Scores.combined(values, scores.probabilities, [*found, scores])

    def choices(self) -> Choices:
        return numbered_choices(self.members)


def _as_features(found: Sequence[Scores], proteins: Proteins, multilabel: bool) -> Features:
    """One block a learner: its margin for each class, and whether it abstained."""
    parts = []
    for number, scores in enumerate(found, 1):
        values = np.column_stack([np.nan_to_num(scores.margins(multilabel)), ~scores.answered])
        names = [f"{number}.{column}" for column in range(values.shape[1])]
        parts.append(Features(values, names, blocks=((f"learner {number}", len(names)),)))
    return attrs.evolve(Features.join(parts, len(proteins)), proteins=proteins)
