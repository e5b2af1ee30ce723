"""A trained predictor."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

import attrs
import numpy as np

from protloc.contracts.learners import Choices, Fitted
from protloc.contracts.storage import needs_outside
from protloc.data.organisms import impossible_classes, rule_out
from protloc.data.predictions import Predictions
from protloc.data.proteins import UNUSABLE_NOTE, Proteins
from protloc.data.scores import Scores
from protloc.io.sequences import read
from protloc.running.batches import BATCH, SEARCH_BATCH, cut_batches, in_own_cache
from protloc.running.context import Context, open_context


@attrs.frozen(eq=False, repr=False)
class Model:
    """A fitted recipe. `protloc.train` makes one and `protloc.load` opens one."""

    fitted: Fitted
    classes: tuple[str, ...]
    multilabel: bool
    probabilities: bool
    recipe: Mapping[str, Any]
    """The resolved recipe."""
    training: Mapping[str, Any]
    """The number of proteins, their count by class, their fingerprint, and the seed."""
    seen: Any
    """`Proteins.hashes` of the training proteins, by which an evaluation recognises them."""
    card: Mapping[str, str] = attrs.field(factory=dict)
    """What its authors say of it: `summary`, `organisms` and more."""

    def __repr__(self) -> str:
        return f"<Model {self.name}: {', '.join(self.classes)}>"

    @property
    def name(self) -> str:
        return str(self.recipe.get("name", "model"))

    @property
    def choices(self) -> Choices:
        """What the searches in its recipe chose."""
        return self.fitted.choices()

    @property
    def batch_size(self) -> int:
        return SEARCH_BATCH if needs_outside(self.fitted) else BATCH

    def predict(
        self,
        proteins: Any,
        *,
        organism: str | None = None,
        threshold: float | None = None,
        positive: str | None = None,
        **running: Any,
    ) -> Predictions:
        """Predict anything that `protloc.read` takes.

        `organism` (animal, fungi or plant) rules out locations. `threshold` is the score from
        which the `positive` one of two classes is called or, with several labels, any class.
        """
        self.no_predictions(organism, threshold, positive)
        proteins = read(proteins)
        with open_context(**running) as context:
            scores = self.score_batches(proteins, context)
        return self.decide(proteins, scores, organism, threshold, positive)

    def score_batches(self, proteins: Proteins, context: Context) -> Scores:
        """As `score`, in parallel."""
        size = self.batch_size
        batches = list(cut_batches([proteins], size)) or [proteins]
        parts = context.map(in_own_cache(self.score), batches, "Predicting")
        rows = (np.arange(len(part)) + number * size for number, part in enumerate(parts))
        return Scores.gather(list(zip(rows, parts, strict=True)), len(proteins))

    def score(self, proteins: Proteins, context: Context) -> Scores:
        """Scores for one batch. A protein without a known residue gets none, and a note."""
        usable = proteins.has_known_residue()
        if len(proteins) and usable.all():
            return self.fitted.predict(proteins, context)
        rows, others = np.flatnonzero(usable), np.flatnonzero(~usable)
        notes = dict.fromkeys(range(len(others)), UNUSABLE_NOTE)
        blank = Scores(np.full((len(others), len(self.classes)), np.nan), self.probabilities, notes)
        scored = [(rows, self.fitted.predict(proteins[rows], context))] if len(rows) else []
        return Scores.gather([(others, blank), *scored], len(proteins))

    def decide(
        self,
        proteins: Proteins,
        scores: Scores,
        organism: str | None = None,
        threshold: float | None = None,
        positive: str | None = None,
    ) -> Predictions:
        """Predictions from `scores`, under the options of `predict`."""
        scores = attrs.evolve(scores, probabilities=self.probabilities)
        if organism is not None:
            scores = rule_out(scores, impossible_classes(self.classes, organism), self.multilabel)
        ids = proteins.ids.tolist()
        found = Predictions.from_scores(
            ids, self.classes, scores, self.multilabel, threshold, positive
        )
        return attrs.evolve(found, proteins=proteins)

    def no_predictions(self, *options: Any) -> Predictions:
        """The predictions for no protein, which checks the options before any work."""
        nothing = read([])
        return self.decide(nothing, self.score(nothing, Context()), *options)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a model file."""
        from protloc.model.file import write_model

        write_model(self, path)
