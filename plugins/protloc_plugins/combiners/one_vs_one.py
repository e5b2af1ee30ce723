"""One learner for each pair of classes, and the decoding of their answers."""

from itertools import combinations
from typing import Literal

import attrs
import numpy as np

from protloc import (
    Bools,
    Choices,
    Combiner,
    Context,
    Fitted,
    Floats,
    Ints,
    Learner,
    Proteins,
    Scores,
    Training,
    UserError,
    param,
    stored,
)
from protloc_plugins.combiners.pair_decoding import Codebook, centred, count_votes

MOST_CLASSES = 100
LEAST_SAMPLE = 5
"""Undersampling stops here, so that a tiny class does not starve the other of inner folds."""


@attrs.frozen
class OneVsOne(Combiner):
    """Fits the learner once for each pair of classes, on the proteins of those two.

    Around `tune`, each pair gets its own settings. With `vote`, the class that wins most pairs is
    predicted, and the sum of margins settles a tie. With `hamming`, the answers of all pairs form a
    code, and a protein takes the class of the training protein whose code is nearest; votes settle
    a tie. A score is a class's lead in votes or bits over the midpoint of the best two classes.
    Hamming decoding is from pSLIP: Sarda et al., BMC Bioinformatics 6:152 (2005).
    """

    balance: Literal["none", "undersample"] = param(
        "none",
        "undersample: the larger class of a pair is cut at random to the size of the smaller, "
        f"but not below {LEAST_SAMPLE}.",
    )
    decode: Literal["vote", "hamming"] = param("vote", "How the pairs' answers become a class.")
    codes: Literal["in-sample", "out-of-fold"] = param(
        "in-sample",
        "For hamming: a training protein's code comes from the final learners, as published, or "
        "from refits with the same settings that did not see it.",
    )
    folds: int = param(3, "For out-of-fold codes.", at_least=2, at_most=1000)

    def gives_probabilities(self, inner: Learner) -> bool:
        return False

    def fit(self, inner: Learner, training: Training, context: Context) -> Fitted:
        classes, truth = training.labels.classes, training.labels.codes
        if len(classes) > MOST_CLASSES:
            raise UserError(
                f"one-vs-one takes up to {MOST_CLASSES} classes, not {len(classes):,}. "
                "Use one-vs-all."
            )
        pairs = self._fit_pairs(inner, training, context)
        if self.decode == "vote":
            return pairs
        if self.codes == "in-sample":
            margins = pairs.margins(training.proteins, context)[0]
        else:
            margins = np.empty((len(training), len(pairs.parts)))
            for trained, tested in training.folds(self.folds, context):
                refit = self._fit_pairs(inner.pin(pairs.choices()), training[trained], context)
                margins[tested] = refit.margins(training.proteins[tested], context)[0]
        return attrs.evolve(pairs, codebook=Codebook.of(margins, truth))

    def _fit_pairs(self, inner: Learner, training: Training, context: Context) -> "Pairs":
        labels = training.labels

        def fit_pair(pair: tuple[int, int], context: Context) -> Fitted:
            name = _pair_name(labels.classes, pair)
            rows = self._rows(labels.matrix[:, pair], context.random("undersample", name))
            both = training[rows].with_labels(labels[rows].select(np.array(pair)))
            return inner.part(name).fit(both, context)

        every = list(combinations(range(len(labels.classes)), 2))
        return Pairs(labels.classes, tuple(context.map(fit_pair, every, "Pairs of classes")), None)

    def _rows(self, sides: Bools, random: np.random.Generator) -> Ints:
        members = [np.flatnonzero(side) for side in sides.T]
        if self.balance == "undersample":
            size = max(min(map(len, members)), LEAST_SAMPLE)
            members = [random.permutation(rows)[:size] for rows in members]
        return np.sort(np.concatenate(members))


def _pair_name(classes: tuple[str, ...], pair: tuple[int, int]) -> str:
    return f"{classes[pair[0]]} vs {classes[pair[1]]}"


@stored("one-vs-one.pairs")
@attrs.frozen(eq=False)
class Pairs(Fitted):
    """A learner for each pair of classes: (1, 2), (1, 3) ... (2, 3). No `codebook` means voting."""

    classes: tuple[str, ...]
    parts: tuple[Fitted, ...]
    codebook: Codebook | None

    def margins(self, proteins: Proteins, context: Context) -> tuple[Floats, list[Scores]]:
        """How far each pair prefers its later class, or NaN, as (proteins, pairs); and why."""
        found = context.map(lambda part, context: part.predict(proteins, context), self.parts)
        margins = np.column_stack([one.values[:, 1] - one.values[:, 0] for one in found])
        return margins, found

    def predict(self, proteins: Proteins, context: Context) -> Scores:
        margins, found = self.margins(proteins, context)
        values = count_votes(margins, len(self.classes))
        if self.codebook is not None:
            # All the votes together weigh less than one bit.
            values = values / (len(self.classes) + 1) - self.codebook.distances(margins)
        values[np.isnan(margins).all(axis=1)] = np.nan
        return Scores.combined(centred(values), False, found)

    def choices(self) -> Choices:
        pairs = zip(combinations(range(len(self.classes)), 2), self.parts, strict=True)
        return Choices(parts={_pair_name(self.classes, p): part.choices() for p, part in pairs})
