"""One learner for eukaryotes and another for prokaryotes."""

import attrs
import numpy as np

from protloc.contracts.learners import Fitted
from protloc.contracts.storage import stored
from protloc.data.arrays import Ints
from protloc.data.proteins import Proteins
from protloc.data.scores import Scores
from protloc.running.context import Context


@stored("core.by-domain")
@attrs.frozen(eq=False)
class ByDomain(Fitted):
    """Each member's classes are its `places` among `width`, and it gives the others 0.

    A protein whose organism is not known counts as a eukaryote's.
    """

    members: tuple[Fitted, ...]
    places: tuple[Ints, ...]
    multilabel: tuple[bool, ...]
    width: int

    def predict(self, proteins: Proteins, context: Context) -> Scores:
        eukaryote = proteins.may_be("organism", ["eukaryote"])
        parts = []
        for number, chosen in enumerate((eukaryote, ~eukaryote)):
            if not len(rows := np.flatnonzero(chosen)):
                continue
            scores = self.members[number].predict(proteins[rows], context)
            if not self.multilabel[number]:
                scores = attrs.evolve(scores, thresholds=np.full(scores.values.shape[1], np.inf))
            zeros = np.zeros((len(rows), self.width))
            parts.append((rows, scores.widened(zeros, self.places[number])))
        return Scores.gather(parts, len(proteins))
