"""The outcome of an evaluation."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from protloc.data.arrays import Bools, Floats, Ints
from protloc.data.predictions import Predictions, positive_column
from protloc.data.spans import Spans
from protloc.data.training import Training
from protloc.evaluation.curves import binary_figures
from protloc.evaluation.exposure import Exposure
from protloc.evaluation.metrics import calibration_error
from protloc.evaluation.outcomes import ProteinOutcomes, ResidueOutcomes, runs, true_residues
from protloc.evaluation.segments import Tolerance


@attrs.frozen(eq=False, repr=False, slots=False)
class Evaluation:
    """Predictions for the `tested` proteins, each made without it, and the figures that follow.

    Each figure is an attribute and a key: `result.accuracy`, `result["mcc"]`.
    """

    name: str
    protocol: str
    tested: Training
    folds: Ints
    """The fold, from 1, in which each protein was tested."""
    predictions: Predictions
    strata: Mapping[str, Bools]
    provenance: Mapping[str, Any]
    """The resolved `recipe`, `protloc`'s version, the `seed`, a summary of the `data`, the `date`,
    the `inputs` and `options` of the call, and its `warnings`."""
    exposure: Exposure | None = None
    """Which test proteins have a relative in training, unless the folds rule that out."""
    _positive: str | None = None
    kind: str = "recipe"
    """Whether a `recipe` was trained for the test, or a `model` was tested as it is."""
    optimistic: bool = False
    tolerance: Tolerance = attrs.field(factory=Tolerance)
    output: str = ""
    """The name of the output that it measures, if the recipe names its outputs."""
    outputs: Mapping[str, "Evaluation"] = attrs.field(factory=dict)
    """The evaluations of further outputs, each on the proteins that have its label."""

    def __repr__(self) -> str:
        return f"<Evaluation of {self.name}: accuracy {self['accuracy']:.4f}; {self.protocol}>"

    def __getitem__(self, figure: str) -> Any:
        return self.figures[figure]

    def __getattr__(self, figure: str) -> Any:
        if figure.startswith("_") or hasattr(Evaluation, figure) or figure not in self.figures:
            raise AttributeError(figure)
        return self.figures[figure]

    @property
    def by_residue(self) -> bool:
        return self.tested.labels.residues is not None

    @property
    def relatives(self) -> int | None:
        """How many test proteins have a close relative in training, where that was counted."""
        return None if self.unrelated is None else int((~self.unrelated).sum())

    @property
    def unrelated(self) -> Bools | None:
        """The test proteins without a close relative in training, where they were looked for."""
        return None if self.exposure is None or self.exposure.doubts else ~self.exposure.related

    @cached_property
    def outcomes(self) -> ProteinOutcomes | ResidueOutcomes:
        if self.by_residue:
            return ResidueOutcomes.of(self.tested, self.predictions, self.tolerance, self._positive)
        return ProteinOutcomes.of(self.tested.labels, self.predictions)

    def measure(self, rows: Bools) -> dict[str, Any]:
        """The main figures for some of the tested proteins."""
        return self.outcomes.measure(rows.astype(np.float64)) if rows.any() else {"n": 0}

    @cached_property
    def figures(self) -> dict[str, Any]:
        """What `protloc evaluate --json` prints."""
        everyone = np.ones(len(self.tested))
        figures: dict[str, Any] = {"name": self.name, "kind": self.kind}
        if self.output:
            figures["output"] = self.output
        figures |= {"protocol": self.protocol, "optimistic": self.optimistic}
        figures |= self.outcomes.measure(everyone)
        figures["confusion"] = self.outcomes.confusion(everyone)
        if isinstance(self.outcomes, ResidueOutcomes):
            pooled = [self.tested.labels.classes[column] for column in self.outcomes.pooled]
            figures["segment_classes"] = ";".join(pooled)
            figures |= {"tolerance": self.tolerance.segment, "site_tolerance": self.tolerance.site}
        else:
            self._add_figures_of_scores(figures, self.predictions.scores)
        if self.unrelated is not None:
            figures["test_proteins_with_relative"] = self.relatives
            figures["without_relative"] = self.measure(self.unrelated)
        if strata := {name: self.measure(rows) for name, rows in self.strata.items() if rows.any()}:
            figures["strata"] = strata
        if self.outputs:
            figures["outputs"] = {name: one.figures for name, one in self.outputs.items()}
        return figures

    def prediction_columns(self) -> dict[str, Any]:
        """The first output's predictions as a table, with each protein's true label and fold."""
        found, labels = self.predictions, self.tested.labels
        table = {"id": found.ids, "label": labels.names(), "fold": self.folds.tolist()}
        if found.own_spans is not None:
            true = (runs(codes, labels.classes) for codes in true_residues(self.tested))
            table |= {"label": [*map(_text, true)], "prediction": [*map(_text, found.own_spans)]}
        table |= {name: cells for name, cells in found.columns().items() if name not in table}
        if self.unrelated is not None:
            table["relative_in_training"] = np.where(self.unrelated, "no", "yes").tolist()
        return table

    def _add_figures_of_scores(self, figures: dict[str, Any], scores: Floats) -> None:
        truth, probabilities = self.tested.labels, self.predictions.probabilities
        if probabilities:
            figures["calibration_error"] = calibration_error(truth, scores)
        for column, name in enumerate(truth.classes if probabilities and truth.multilabel else ()):
            own = np.array([column])
            error = calibration_error(truth.select(own), scores[:, own])
            figures["classes"][name]["calibration_error"] = error
        if len(truth.classes) == 2 and not truth.multilabel and truth.counts.all():
            column = positive_column(truth.classes, self._positive)
            figures["positive"] = truth.classes[column]
            figures |= binary_figures(truth.matrix[:, column], scores[:, column], probabilities)


def _text(spans: Spans) -> str:
    return ";".join(f"{span.name}:{span.start}-{span.end}" for span in spans)
