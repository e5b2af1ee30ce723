"""From the learners' margins and the relatives to probabilities and thresholds."""

from collections import Counter
from typing import Self, cast

import attrs
import numpy as np

from protloc import Bools, Context, Features, Floats, Proteins, Scores, Training, stored
from protloc_plugins.combiners.blend.evidence import Translation, weigh
from protloc_plugins.combiners.blend.gate import Gate
from protloc_plugins.encoders.relatives import InReference, Relatives
from protloc_plugins.kernels.probabilities import sigmoid, softmax

_LEEWAY = 0.03
"""F1 is lower where there are no relatives, and a threshold a little too low costs little."""

_LEAST_THRESHOLD = 0.18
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
        searcher, multilabel, count = None, training.labels.multilabel, len(held.rows)
        shares = Counter(relatives.ceilings if relatives else [0.0])
        rows = np.tile(np.arange(count), len(shares))
        proteins, labels = held.rows.proteins[rows], held.rows.labels[rows]
        ceilings, found = np.repeat([*shares], count), np.empty((len(rows), 0))
        counts = np.repeat([*shares.values()], count) / shares.total()
        if relatives:
            # Under the ceiling 0, fitting does not search for the training proteins.
            fitted, _ = attrs.evolve(relatives, ceilings=(0.0,)).fit(training, context)
            searcher = cast(InReference, fitted)
            ceilings = np.minimum(ceilings, relatives.max_identity)
            hidden = proteins.with_traits(held_out=True)
            found = searcher.encode_below(hidden, ceilings, context).values
        translation = Translation.fit(searcher.classes if searcher else (), found, labels)
        given = weigh(held.margins[rows], proteins, found, ceilings, translation, multilabel)
        learners = held.margins.shape[2]
        start = (np.arange(given[1].shape[2]) < learners) / learners
        gate = Gate.fit(*given, start, labels.matrix, counts, multilabel, context.random("gate"))
        thresholds = None
        if multilabel:
            chances = sigmoid(gate.logits(*given))
            thresholds = best_thresholds(chances, labels.matrix, counts * held.whole[rows])
        return cls(searcher, translation, gate, thresholds, multilabel)

    def score(self, margins: Floats, proteins: Proteins, context: Context) -> Scores:
        found, ceilings = Features(np.empty((len(proteins), 0)), ()), np.zeros(len(proteins))
        if self.searcher:
            found = self.searcher.encode(proteins, context)
            # What it means to have no relative was learned for one reference, and for no other.
            ceilings += 0 if self.searcher.replaced else self.searcher.settings.max_identity
        given = weigh(margins, proteins, found.values, ceilings, self.translation, self.multilabel)
        chances = (sigmoid if self.multilabel else softmax)(self.gate.logits(*given))
        return Scores(chances, True, columns=found.columns, thresholds=self.thresholds)


def best_thresholds(chances: Floats, truth: Bools, counts: Floats) -> Floats:
    """About half of each class's greatest F1, at which calibrated probabilities reach that F1.

    That is far steadier than the place of the greatest F1 itself (Lipton et al. 2014).
    """
    order = np.argsort(-chances, axis=0)
    right = np.cumsum(np.take_along_axis(truth, order, axis=0) * counts[order], axis=0)
    f1 = 2 * right / np.maximum(np.cumsum(counts[order], axis=0) + right[-1], 1e-9)
    thresholds: Floats = np.maximum(f1.max(axis=0) / 2 - _LEEWAY, _LEAST_THRESHOLD)
    return thresholds
