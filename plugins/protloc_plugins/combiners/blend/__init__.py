"""Calibrated probabilities from learners and annotated relatives together."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import attrs
import numpy as np

from protloc import (
    Context,
    Ensemble,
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
from protloc_plugins.combiners.average import LEARNERS_DOC
from protloc_plugins.combiners.blend.judge import HeldOut, Judge
from protloc_plugins.combiners.calibrate import fit_link
from protloc_plugins.combiners.fragments import Fragments
from protloc_plugins.encoders.relatives import Relatives
from protloc_plugins.kernels.probabilities import sigmoid, softmax


@attrs.frozen
class Blend(Ensemble):
    """Weighs learners and annotated relatives for each protein, and gives calibrated probabilities.

    The learners are fitted `held_out` times, each time without another fold, and all those fits
    are kept and averaged. What they say of the proteins that they did not see trains a small gate,
    which sets the weight of each learner and of the relatives' vote from the identity, coverage and
    ends of the alignment, from how far they disagree, and from how complete the protein is. It
    meets each protein under every one of the relatives' `ceilings`. With several labels a protein,
    each class gets a threshold that suits its F1. Further outputs are calibrated too.

    Rows of less than the greatest weight are taken as weakly labelled: the learners get them, but
    nothing is calibrated on them.
    """

    by_residue: ClassVar[bool | None] = False
    example: ClassVar[dict[str, Any]] = {"folds": 3, "relatives": "relatives"}

    learners: tuple[Learner, ...] = param((), LEARNERS_DOC)
    relatives: Relatives | None = param(None, "A `relatives` encoder.")
    fragments: Fragments | None = param(None, "A `fragments` combiner, for the held-out proteins.")
    folds: int = param(5, "Inner folds.", at_least=2, at_most=1000)
    held_out: int | None = param(None, "Leave out only this many of the folds.", at_least=1)

    def gives_probabilities(self, inner: Learner) -> bool:
        return True

    def check(self, inner: Learner) -> None:
        if inner.empty and not self.learners:
            raise UserError("There is nothing to blend. Add a [classifier], or name 'learners'.")
        if (self.held_out or 0) > self.folds:
            raise UserError(f"'held_out' ({self.held_out}) must not pass folds ({self.folds}).")

    def combine(self, learners: Sequence[Learner], training: Training, context: Context) -> Fitted:
        sure = training.row_weights == training.row_weights.max()
        multilabel = training.labels.multilabel

        def fit(rows: tuple[Ints, Ints], context: Context) -> tuple[Fitted, ...]:
            return tuple(learner.fit(training[rows[0]], context) for learner in learners)

        # The last folds are the most typical: the first may be little but one vast family.
        folds = [rows for rows in training.folds(self.folds, context)[::-1] if sure[rows[1]].any()]
        fits = context.map(fit, folds[: self.held_out], "Inner folds")
        parts, whole, said = [], [], []
        for fitted, (_, rows) in zip(fits, folds, strict=False):
            unseen = training[rows[sure[rows]]]
            added = self.fragments.made_of(unseen, context) if self.fragments else []
            parts.append(part := Training.concatenate([unseen, *added]))
            whole.append(np.arange(len(part)) < len(unseen))
            said.append([one.predict(part.proteins, context) for one in fitted])
        held = Training.concatenate(parts)
        margins = np.vstack([_margins(scores, multilabel) for scores in said])
        judge = Judge.fit(
            HeldOut(held, margins, np.concatenate(whole)), self.relatives, training, context
        )
        links = {}
        for name, labels in held.outputs.items():
            if name in said[0][0].outputs and labels.residues is None and labels.known.any():
                given = np.vstack([one[0].outputs[name].margins(labels.multilabel) for one in said])
                link = fit_link(given[labels.known], labels.matrix[labels.known], labels.multilabel)
                links[name] = *link, labels.multilabel
        return Blended(tuple(fits), judge, links)


@stored("blend.blended")
@attrs.frozen(eq=False)
class Blended(Fitted):
    """`fits[fold][learner]`. `links` has the slopes, intercepts and kind of further outputs."""

    fits: tuple[tuple[Fitted, ...], ...]
    judge: Judge
    links: Mapping[str, tuple[Floats, Floats, bool]]

    def predict(self, proteins: Proteins, context: Context) -> Scores:
        said = [[one.predict(proteins, context) for one in fitted] for fitted in self.fits]
        margins = np.mean([_margins(scores, self.judge.multilabel) for scores in said], axis=0)
        judged = self.judge.score(margins, proteins, context)
        scores = Scores.combined(judged.values, True, [judged, *said[0]])
        outputs = dict(scores.outputs)
        for name, (slopes, intercepts, multilabel) in self.links.items():
            mean = np.mean([one[0].outputs[name].margins(multilabel) for one in said], axis=0)
            link = sigmoid if multilabel else softmax
            outputs[name] = Scores(link(mean * slopes + intercepts), probabilities=True)
        return attrs.evolve(scores, thresholds=judged.thresholds, outputs=outputs)


def _margins(each: Sequence[Scores], multilabel: bool) -> Floats:
    """(protein, class, learner). A learner that abstains speaks for no class."""
    return np.nan_to_num(np.dstack([scores.margins(multilabel) for scores in each]))
