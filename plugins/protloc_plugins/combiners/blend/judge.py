"""From the learners' margins and the relatives to probabilities and thresholds."""

from collections import Counter
from typing import Self

import attrs
import numpy as np

from protloc import Bools, Context, Floats, Proteins, Scores, Training, stored
from protloc_plugins.combiners.blend.evidence import Translation, weigh
from protloc_plugins.combiners.blend.gate import Gate
from protloc_plugins.encoders.relatives import InReference, Relatives
from protloc_plugins.kernels.probabilities import sigmoid, softmax

_LEAST_THRESHOLD = 0.2
"""A class that is hardly ever found would otherwise be called at any probability."""


@attrs.frozen(eq=False)
class HeldOut:
    """Proteins, and `margins[protein, class, learner]` from fits that did not see them."""

    rows: Training
    margins: Floats
    whole: Bools
    """Which are not fragments that were added."""


@stored("blend.judge")
@attrs.frozen(eq=False)
class Judge:
    """Finds a protein's relatives, and passes them through the gate with the margins."""

    searcher: InReference | None
    translation: Translation
    gate: Gate
    thresholds: Floats | None
    multilabel: bool

    @classmethod
    def fit(
        cls, held: HeldOut, relatives: Relatives | None, training: Training, context: Context
    ) -> Self:
        proteins, labels, multilabel = (
            held.rows.proteins,
            held.rows.labels,
            training.labels.multilabel,
        )
        searcher, ceilings, views = None, Counter([0.0]), [np.empty((len(proteins), 0))]
        if relatives:
            # Under the ceiling 0, fitting does not search for the training proteins.
            searcher = attrs.evolve(relatives, ceilings=(0.0,)).fit(training, context)[0]
            assert isinstance(searcher, InReference)
            ceilings, hidden = Counter(relatives.ceilings), proteins.with_traits(held_out=True)
            views = [
                searcher.encode_below(hidden, np.full(len(hidden), ceiling), context).values
                for ceiling in ceilings
            ]
        rows = np.tile(np.arange(len(proteins)), len(views))
        counts = np.repeat([*ceilings.values()], len(proteins)) / ceilings.total()
        found, truth = np.vstack(views), labels.matrix[rows]
        translation = Translation.fit(searcher.classes if searcher else (), found, labels[rows])
        grounds, evidence = weigh(
            held.margins[rows], proteins[rows], found, translation, multilabel
        )
        learners = held.margins.shape[2]
        start = (np.arange(evidence.shape[2]) < learners) / learners
        gate = Gate.fit(grounds, evidence, start, truth, counts, multilabel, context.random("gate"))
        thresholds = None
        if multilabel:
            chances = sigmoid(gate.logits(grounds, evidence))
            thresholds = best_thresholds(chances, truth, counts * held.whole[rows])
        return cls(searcher, translation, gate, thresholds, multilabel)

    def score(self, margins: Floats, proteins: Proteins, context: Context) -> Scores:
        found = self.searcher.encode(proteins, context) if self.searcher else None
        values = np.empty((len(proteins), 0)) if found is None else found.values
        logits = self.gate.logits(
            *weigh(margins, proteins, values, self.translation, self.multilabel)
        )
        return Scores(
            (sigmoid if self.multilabel else softmax)(logits),
            probabilities=True,
            columns={} if found is None else found.columns,
            thresholds=self.thresholds,
        )


def best_thresholds(chances: Floats, truth: Bools, counts: Floats) -> Floats:
    """Half of each class's greatest F1, at which calibrated probabilities reach that F1.

    That is far steadier than the place of the greatest F1 itself (Lipton et al. 2014).
    """
    order = np.argsort(-chances, axis=0)
    right = np.cumsum(np.take_along_axis(truth, order, axis=0) * counts[order], axis=0)
    f1 = 2 * right / np.maximum(np.cumsum(counts[order], axis=0) + right[-1], 1e-9)
    thresholds: Floats = np.maximum(f1.max(axis=0) / 2, _LEAST_THRESHOLD)
    return thresholds
