"""A trained predictor."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, Self, TypeAlias

import attrs
import numpy as np

from protloc.contracts.learners import Choices, Fitted
from protloc.contracts.storage import needs_outside, parts_of, stored
from protloc.data.columns import empty_column, objects
from protloc.data.errors import UserError
from protloc.data.notes import merge_notes
from protloc.data.organisms import (
    AUTO,
    ORGANISMS,
    impossible_cells,
    impossible_classes,
    organism_named,
    rule_out,
)
from protloc.data.predictions import Predictions
from protloc.data.proteins import Proteins
from protloc.data.scores import Scores
from protloc.io.sequences import as_files, read
from protloc.io.sequences.names import possible_names
from protloc.io.text import source_name
from protloc.learning.outputs import Output, Outputs
from protloc.model.file import write_model
from protloc.model.relocation import relocate
from protloc.model.survey import survey
from protloc.running.batches import BATCH, SEARCH_BATCH, cut_batches, map_batches
from protloc.running.context import Context, open_context
from protloc.running.fields import fields_of

Organism: TypeAlias = str | Mapping[str, str] | None
"""A value of --organism, or what `Model.survey` found for each input file."""


@stored("core.model")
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
    sketch: Any = None
    """A sketch of the training proteins, by which an evaluation recognises their relatives."""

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
    def outputs(self) -> tuple[Output, ...]:
        """What it calls. The first is the one that `classes` describes."""
        if isinstance(self.fitted, Outputs):
            return self.fitted.outputs
        return (Output("prediction", self.classes, self.multilabel),)

    @property
    def batch_size(self) -> int:
        return SEARCH_BATCH if needs_outside(self.fitted) else BATCH

    @property
    def judges_organism(self) -> bool:
        return isinstance(self.fitted, Outputs) and self.fitted.judge is not None

    @property
    def organisms(self) -> tuple[str, ...]:
        """The values of `organism` that can change its answers."""
        if self.judges_organism:
            return (AUTO, *ORGANISMS)
        if any("organism" in getattr(part, "traits", ()) for part in parts_of(self.fitted)):
            return ORGANISMS
        lacking = {name: impossible_classes(self.classes, name, strict=False) for name in ORGANISMS}
        return tuple(name for name, absent in lacking.items() if absent.any() and not absent.all())

    def predict(
        self,
        proteins: Any,
        *,
        organism: str | None = None,
        threshold: float | None = None,
        positive: str | None = None,
        max_identity: float | None = None,
        keep: str | Iterable[str] | None = None,
        min_confidence: float | None = None,
        **running: Any,
    ) -> Predictions:
        """Predict anything that `protloc.read` takes.

        `organism` says whose proteins they are; without it, `auto` judges that. `threshold` is the
        score from which the `positive` one of two classes is called or, with several labels, any
        class. Relatives more alike than `max_identity` are ignored. `keep` and `min_confidence`
        are as for `Predictions.select`.
        """
        keep = keep if keep is None or isinstance(keep, str) else list(keep)
        model = self.with_max_identity(max_identity)
        model.no_predictions(organism, threshold, positive).select(keep, min_confidence)
        options = {"input": [*map(source_name, as_files(proteins))], "organism": organism}
        given = {"threshold": threshold, "positive": positive, "max_identity": max_identity}
        proteins = read(proteins)
        with open_context(**running) as context:
            proteins = model.settle_organism(proteins, organism, context)
            scores = model.score_batches(proteins, context, residues=False)
        found = model.decide(proteins, scores, None, threshold, positive)
        return attrs.evolve(found, options=options | given).select(keep, min_confidence)

    def with_max_identity(self, identity: float | None) -> Self:
        """The model that ignores annotated relatives more alike than this. 0 searches none."""
        if identity is None:
            return self
        if not 0 <= identity <= 1:
            raise UserError(f"max_identity is a fraction from 0 to 1, such as 0.7; not {identity}.")
        if not any("max_identity" in getattr(p, "movable", ()) for p in parts_of(self.fitted)):
            return self
        return self.with_settings({"max_identity": identity})

    def with_settings(self, settings: Mapping[str, Any]) -> Self:
        """The model with other values for the parameters that may change after training."""
        moved = {**self.recipe.get("set", {}), **{str(k): str(v) for k, v in settings.items()}}
        fitted = relocate(self.fitted, settings)
        return attrs.evolve(self, fitted=fitted, recipe={**self.recipe, "set": moved})

    def first_output(self) -> Self:
        """The model without the work that only its further outputs need."""
        if not isinstance(self.fitted, Outputs):
            return self
        first = attrs.evolve(self.fitted.steps[0], outputs=self.outputs[:1])
        return attrs.evolve(self, fitted=Outputs((first,), self.fitted.judge))

    def survey(self, batches: Iterable[Proteins], context: Context) -> dict[str, str]:
        """The organism of each `source` file. With 'mixed' or '', each protein is judged alone."""
        if isinstance(self.fitted, Outputs) and self.fitted.judge:
            return survey(self.fitted, batches, context)
        return {}

    def settle_organism(self, proteins: Proteins, organism: Organism, context: Context) -> Proteins:
        """The proteins of a whole input, with the organism that is given or that they show."""
        if organism in (None, AUTO):
            organism = self.survey([proteins], context)
        return with_organism(proteins, organism)

    def predict_batch(
        self, proteins: Proteins, context: Context, organism: Organism = None, *options: Any
    ) -> Predictions:
        """Predictions for a part of an input. `options` are the threshold and positive class."""
        proteins = with_organism(proteins, organism)
        return self.decide(proteins, self.score(proteins, context), None, *options)

    def score_batches(self, proteins: Proteins, context: Context, residues: bool = True) -> Scores:
        """As `score`, in parallel. The scores of single `residues` take much memory to keep."""

        def score(batch: Proteins, context: Context) -> Scores:
            scores = self.score(batch, context)
            return scores if residues else _without_residues(scores)

        size = self.batch_size
        batches = list(cut_batches([proteins], size)) or [proteins]
        parts = map_batches(score, batches, context, "Predicting")
        rows = (np.arange(len(part)) + number * size for number, part in enumerate(parts))
        return Scores.gather(list(zip(rows, parts, strict=True)), len(proteins))

    def score(self, proteins: Proteins, context: Context) -> Scores:
        """Scores for one batch. A protein without a known residue gets none."""
        rows = np.flatnonzero(proteins.has_known_residue())
        parts = [(rows[:0], self._no_scores())]
        if len(rows):
            usable = proteins if len(rows) == len(proteins) else proteins[rows]
            parts.append((rows, self.fitted.predict(usable, context)))
        return Scores.gather(parts, len(proteins))

    def decide(
        self,
        proteins: Proteins,
        scores: Scores,
        organism: Organism = None,
        threshold: float | None = None,
        positive: str | None = None,
    ) -> Predictions:
        """Predictions from `scores`, under the options of `predict`."""
        proteins = with_organism(proteins, organism)
        names = possible_names(proteins, scores.answered)
        notes = merge_notes(proteins.notes(), scores.notes, names)
        scores = attrs.evolve(scores, probabilities=self.probabilities, notes=notes)
        first, *others = self.outputs
        if first.decoder is None:
            organisms = scores.columns.get("organism", proteins.trait("organism"))
            scores = rule_out(scores, impossible_cells(self.classes, organisms), self.multilabel)
        return attrs.evolve(
            first.predictions(scores, proteins, threshold, positive),
            outputs={
                one.name: one.predictions(scores.outputs[one.name], proteins) for one in others
            },
            tabled=first.columns is None and first.decoder is None,
        )

    def no_predictions(self, organism: Organism = None, *options: Any) -> Predictions:
        """The predictions for no protein, which checks the options before any work."""
        if isinstance(organism, str) and organism != AUTO:
            impossible_classes(self.classes, organism)
        return self.predict_batch(read([]), Context(), organism, *options)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a model file."""
        write_model(fields_of(self), path)

    def _no_scores(self) -> Scores:
        """Scores without rows, which have every column and output."""
        first, *others = (
            Scores(
                np.empty((0, len(one.classes))), True, spans=objects([]) if one.decoder else None
            )
            for one in self.outputs
        )
        kinds = self.fitted.kinds if isinstance(self.fitted, Outputs) else {}
        return attrs.evolve(
            first,
            probabilities=self.probabilities,
            columns={name: empty_column(kind, 0) for name, kind in kinds.items()},
            outputs={one.name: none for one, none in zip(self.outputs[1:], others, strict=True)},
        )


def _without_residues(scores: Scores) -> Scores:
    outputs = {name: _without_residues(one) for name, one in scores.outputs.items()}
    return attrs.evolve(scores, residues=None, outputs=outputs)


def with_organism(proteins: Proteins, organism: Organism) -> Proteins:
    """The proteins with that trait. What a survey found yields to a protein's own."""
    if isinstance(organism, str) and organism != AUTO:
        return proteins.with_traits(organism=organism_named(organism))
    if not isinstance(organism, Mapping) or not organism:
        return proteins
    pairs = zip(proteins.trait("organism"), proteins.trait("source"), strict=True)
    return proteins.with_traits(organism=[own or organism.get(file, "") for own, file in pairs])
