"""One number for how strongly a model favours a class."""

import attrs
import numpy as np

from protloc.contracts.engines import Engine
from protloc.contracts.storage import needs_outside, parts_of
from protloc.data.arrays import Codes, Floats, Ints
from protloc.data.predictions import Predictions
from protloc.data.proteins import Proteins
from protloc.data.scores import Scores
from protloc.model.model import Model
from protloc.running.context import Context

_SUREST = 1e-9


def is_slow(model: Model) -> bool:
    """Whether each protein costs it a search or a pass through a language model."""
    return needs_outside(model.fitted) or any(isinstance(p, Engine) for p in parts_of(model.fitted))


def in_place_of(protein: Proteins, codes: Codes, lengths: Ints) -> Proteins:
    """Other sequences, each with the id and the traits of this one protein."""
    copies = protein[np.zeros(len(lengths), dtype=np.int64)]
    others = Proteins.from_lengths(codes, lengths, copies.ids.tolist())
    return attrs.evolve(others, traits=copies.traits)


@attrs.frozen(eq=False)
class Evidence:
    """Measures the class in `column`: in log-odds, or as its margin over the best other class.

    A probability near 1 hardly moves when half the evidence is gone. Its log-odds do.
    """

    model: Model
    context: Context
    column: int

    def predict(self, proteins: Proteins) -> Predictions:
        return self.model.predict_batch(proteins, self.context)

    def of(self, proteins: Proteins) -> Floats:
        return self.strength(self.predict(proteins))

    def strength(self, predictions: Predictions) -> Floats:
        """The evidence in each row: 0 where the model abstains."""
        scores = predictions.scores.astype(np.float64)
        own = Scores(scores, self.model.probabilities).margins(True, _SUREST)[:, self.column]
        if not (self.model.probabilities or self.model.multilabel):
            own = own - np.delete(scores, self.column, axis=1).max(axis=1)
        return np.nan_to_num(own)
