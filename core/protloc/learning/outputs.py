"""Several outputs, decided in order, so that each can agree with those before it."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from protloc.contracts.decoders import Decoder
from protloc.contracts.learners import Choices, Fitted
from protloc.contracts.storage import stored
from protloc.data.arrays import Ints
from protloc.data.columns import Column, Columns, objects
from protloc.data.errors import UserError
from protloc.data.notes import merge_notes
from protloc.data.organisms import rule_out
from protloc.data.predictions import Predictions, class_column
from protloc.data.proteins import BUILT_IN_TRAITS, Proteins
from protloc.data.scores import Scores
from protloc.data.spans import shift_spans
from protloc.learning.domains import MIXED, Verdict
from protloc.learning.output_columns import Content, default_columns, make_column, parse_content
from protloc.running.context import Context


@stored("core.output")
@attrs.frozen(eq=False)
class Output:
    """What one output calls, and what the table shows of it. With a decoder, it is by residue."""

    name: str
    classes: tuple[str, ...]
    multilabel: bool = False
    decoder: Decoder | None = None
    only: Mapping[str, tuple[Mapping[str, tuple[Any, ...]], ...]] = attrs.field(factory=dict)
    """For some classes, sets of the values that traits must have, of which one must hold."""
    columns: Mapping[str, Content] | None = None

    def check(self) -> None:
        """Refuse a decoder, rule or column that does not fit the classes."""
        if self.decoder:
            self.decoder.check(self.classes)
        for name in self.only:
            class_column(self.classes, name, f"in the labels of '{self.name}'")
        for content in (self.columns or {}).values():
            parse_content(content, self.classes, self.decoder is not None)

    def contents(self, first: bool) -> Mapping[str, Content]:
        """Its columns, beside the usual ones of a model's `first` output."""
        if self.columns is not None or (first and not self.decoder):
            return self.columns or {}
        return default_columns(self.name, self.decoder is not None)

    def settle(self, scores: Scores, proteins: Proteins, context: Context) -> Scores:
        """The scores with their spans or, by protein, without the classes that cannot be."""
        if self.decoder and scores.spans is None:
            found = self.decoder.decode(proteins, scores, self.classes, context)
            return attrs.evolve(
                scores, values=found.values, probabilities=found.probabilities, spans=found.spans
            )
        impossible = np.zeros(scores.values.shape, dtype=bool)
        for name, alternatives in self.only.items():
            allowed = np.zeros(len(proteins), dtype=bool)
            for traits in alternatives:
                allowed |= np.all([proteins.may_be(*pair) for pair in traits.items()], axis=0)
            impossible[:, class_column(self.classes, name, "")] = ~allowed
        if (nothing := (~impossible).sum(axis=1) == 0).any():
            notes = dict.fromkeys(np.flatnonzero(nothing).tolist(), f"no {self.name} is possible")
            values = np.where(nothing[:, None], np.nan, scores.values)
            scores = attrs.evolve(scores, values=values, notes=merge_notes(scores.notes, notes))
        return rule_out(scores, impossible, self.multilabel)

    def predictions(self, scores: Scores, proteins: Proteins, *options: Any) -> Predictions:
        ids = proteins.ids.tolist()
        found = Predictions.from_scores(ids, self.classes, scores, self.multilabel, *options)
        return attrs.evolve(found, proteins=proteins)


@stored("core.step")
@attrs.frozen(eq=False)
class Step:
    """A fitted learner and the outputs that it scores. `trim` is the recipe's trim_initial_met."""

    fitted: Fitted
    outputs: tuple[Output, ...]
    trim: bool | str = False

    def run(
        self, proteins: Proteins, context: Context, earlier: Columns | None = None
    ) -> dict[str, Scores]:
        """Each output's scores, with positions counted in the proteins as given.

        The `earlier` outputs' calls are traits for rules and decoders. The learner, which was
        trained without them, does not see them.
        """
        seen = proteins.without_initial_met(self.trim == "all") if self.trim else proteins
        taken = seen.starts - proteins.starts
        scores = self.fitted.predict(seen, context)
        seen = seen.with_traits(
            **{name: _shifted(call, -taken) for name, call in (earlier or {}).items()}
        )
        given = {**scores.outputs, self.outputs[0].name: attrs.evolve(scores, outputs={})}
        settled = {}
        for output in self.outputs:
            blank = Scores(np.full((len(seen), len(output.classes)), np.nan), True)
            found = output.settle(given.get(output.name, blank), seen, context)
            seen = seen.with_traits(**{output.name: _call(output, found, seen)})
            settled[output.name] = _restored(found, taken)
        return settled


@stored("core.outputs")
@attrs.frozen(eq=False)
class Outputs(Fitted):
    """Scores the first output, with the others in `Scores.outputs` and all their columns."""

    steps: tuple[Step, ...]
    judge: "Outputs | None" = None
    """What tells the organism of a protein that lacks that trait: its domain first."""
    kinds: Mapping[str, str] = attrs.field(factory=dict)
    """The numpy kind of each of its columns, for a table without rows."""

    @property
    def outputs(self) -> tuple[Output, ...]:
        return tuple(output for step in self.steps for output in step.outputs)

    def predict(self, proteins: Proteins, context: Context) -> Scores:
        columns: dict[str, Column] = {}
        if self.judge:
            proteins = proteins.with_traits(organism=self._organisms(proteins, context))
            columns["organism"] = proteins.trait("organism")
        found: dict[str, Scores] = {}
        earlier: dict[str, Column] = {}
        for step in self.steps:
            found |= step.run(proteins, context, earlier)
            for output in step.outputs:
                scores = found[output.name]
                if contents := output.contents(first=output is self.outputs[0]):
                    calls = output.predictions(scores, proteins)
                    columns |= {name: make_column(one, calls) for name, one in contents.items()}
                earlier[output.name] = _call(output, scores, proteins)
        columns |= {
            n: c for one in found.values() for n, c in one.columns.items() if n not in columns
        }
        notes = merge_notes(*(scores.notes for scores in found.values()))
        first = found.pop(self.outputs[0].name)
        return attrs.evolve(first, notes=notes, columns=columns, outputs=found)

    def choices(self) -> Choices:
        if len(self.steps) == 1:
            return self.steps[0].fitted.choices()
        return Choices(parts={step.outputs[0].name: step.fitted.choices() for step in self.steps})

    def _organisms(self, proteins: Proteins, context: Context) -> Column:
        assert self.judge is not None
        organisms = proteins.trait("organism").copy()
        if len(rows := np.flatnonzero((organisms == "") | (organisms == MIXED))):
            domain = self.judge.outputs[0]
            scores = self.judge.steps[0].run(proteins[rows].with_traits(organism=""), context)
            verdict = Verdict.of(self.judge, domain.classes, scores[domain.name])
            organisms[rows] = verdict.domains(organisms[rows] == MIXED)
        return organisms


def check_columns(outputs: Sequence[Output]) -> None:
    """Refuse outputs whose names or columns are taken."""
    first, taken = outputs[0], {"id", "note", "description", "source"}
    if first.columns is None and not first.decoder:
        taken |= {"prediction", "confidence"}
        taken |= {f"{prefix}_{name}" for prefix in ("p", "score") for name in first.classes}
    for output in outputs:
        if output.name in BUILT_IN_TRAITS:
            raise UserError(f"'{output.name}' is the name of a trait. Rename that output.")
        for column in output.contents(output is first):
            if column in taken or column == "organism":
                raise UserError(
                    f"The table already has a column '{column}'. Give the output '{output.name}' "
                    "other 'columns'."
                )
            taken.add(column)


def _call(output: Output, scores: Scores, proteins: Proteins) -> Column:
    """The output as a trait: its spans or its class, and '' where it abstains."""
    if scores.spans is not None:
        return scores.spans
    return make_column("call", output.predictions(scores, proteins))


def _shifted(cells: Column, by: Ints) -> Column:
    """A trait whose spans, if it holds any, have moved."""
    if not by.any() or tuple not in map(type, cells):
        return cells
    pairs = zip(cells, by.tolist(), strict=True)
    return objects([cell and shift_spans(cell, shift) for cell, shift in pairs])


def _restored(scores: Scores, taken: Ints) -> Scores:
    """Scores by residue for the proteins before their first residues were `taken` off."""
    if scores.spans is None or not taken.any():
        return scores
    residues = scores.residues
    if residues is not None:
        residues = objects(
            [
                np.concatenate([one[:1] if len(one) else np.zeros((1, one.shape[1]))] * n + [one])
                for one, n in zip(residues, taken.tolist(), strict=True)
            ]
        )
    return attrs.evolve(scores, spans=_shifted(scores.spans, taken), residues=residues)
