"""What speaks for each class, and the grounds on which to weigh it."""

from collections.abc import Sequence
from typing import Self

import attrs
import numpy as np

from protloc import Floats, Labels, Proteins, stored
from protloc.toolbox import label_key
from protloc_plugins.kernels.probabilities import sigmoid, softmax

_HALF_SHORT = 60
"""The length at which a protein's shortness is one half."""


@stored("blend.translation")
@attrs.frozen(eq=False)
class Translation:
    """From the reference's classes to the learner's: by name, and as learned. Both may be empty."""

    named: Floats
    learned: Floats

    @classmethod
    def fit(cls, classes: Sequence[str], relatives: Floats, labels: Labels) -> Self:
        theirs, ours = ([*map(label_key, names)] for names in (classes, labels.classes))
        named = np.array([[a == b for b in ours] for a in theirs], float).reshape(-1, len(ours))
        votes = relatives[:, : len(classes)]
        ridge = votes.T @ votes + 5 * np.eye(len(classes))
        return cls(named, named + np.linalg.solve(ridge, votes.T @ (labels.matrix - votes @ named)))


def weigh(
    margins: Floats,
    proteins: Proteins,
    relatives: Floats,
    ceilings: Floats,
    translation: Translation,
    multilabel: bool,
) -> tuple[Floats, Floats]:
    """Grounds (protein, ground) and evidence (protein, class, kind), the learners' `margins` first.

    The ground that tells a fusion or a truncation from a mere relative is disagreement: the
    learners, which read the ends, give little to what the relatives vote for. Finding no
    relative is a ground too, as far as the identity `ceilings` allowed one to be found.
    """
    short = _HALF_SHORT / (_HALF_SHORT + proteins.lengths)
    missing = proteins.trait("missing_start"), proteins.trait("missing_end")
    grounds, kinds = [np.ones(len(proteins)), short, *missing], [np.ones(margins.shape[:2])]
    if relatives.shape[1]:
        votes, start_votes, rest = np.hsplit(relatives, np.r_[1, 2] * len(translation.named))
        learned, found = np.clip(votes @ translation.learned, 0, 1), rest[:, :1]
        votes, start_votes = votes @ translation.named, start_votes @ translation.named
        chances = (sigmoid if multilabel else softmax)(margins.mean(axis=2))
        agreement = (chances * learned).sum(axis=1) / np.maximum(learned.sum(axis=1), 1e-3)
        conflict = (found * chances * (1 - learned)).max(axis=1)
        grounds += [rest, ceilings * (1 - found[:, 0]), agreement, np.sqrt(agreement), conflict]
        kinds += [votes, np.sqrt(votes), start_votes, learned, found * kinds[0]]
    # Doubled, so that a kind from 0 to 1 has about the spread of a margin.
    return np.column_stack(grounds), np.dstack([margins, 2 * np.dstack(kinds)])
