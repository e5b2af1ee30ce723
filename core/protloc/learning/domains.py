"""Telling a prokaryote's protein from a eukaryote's, by a model's scores."""

from collections.abc import Sequence
from typing import Self

import attrs
import numpy as np

from protloc.contracts.learners import Fitted
from protloc.contracts.storage import parts_of
from protloc.data.arrays import Bools, Floats
from protloc.data.scores import Scores

MIXED = "mixed"
"""In place of an organism: the protein's file holds both eukaryotes and prokaryotes."""

_SURE = 0.98
_IN_A_MIXTURE = 0.2  # below one half, as a bacterium has many proteins without a relative


@attrs.frozen(eq=False)
class Verdict:
    """Each protein's `chance` of being a prokaryote's, which is NaN where the judge abstains.

    The sequence alone is wrong for one protein in ten, and for designed ones it means nothing. So
    where relatives were sought, only a protein that has one is `backed`.
    """

    chance: Floats
    backed: Bools

    @classmethod
    def of(cls, judge: Fitted, classes: Sequence[str], scores: Scores) -> Self:
        sought = any(getattr(part, "max_identity", 0) for part in parts_of(judge))
        backed = scores.columns["relative"] != "" if sought else np.ones(len(scores), dtype=bool)
        return cls(scores.values[:, classes.index("prokaryote")], backed)

    def sure_shares(self) -> dict[str, float]:
        """The share of the proteins that is surely of each domain."""
        return {
            "eukaryote": float(np.mean(self.chance <= 1 - _SURE)),
            "prokaryote": float(np.mean((self.chance >= _SURE) & self.backed)),
        }

    def domains(self, in_a_mixture: Bools) -> list[str]:
        """The domain of each protein. Outside a mixed file, a doubtful one is a eukaryote's."""
        alone = (self.chance > 0.5) & self.backed
        prokaryote = np.where(in_a_mixture, self.chance > _IN_A_MIXTURE, alone)
        return ["prokaryote" if one else "eukaryote" for one in prokaryote]
