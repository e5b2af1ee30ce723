"""The outcome of an evaluation."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import attrs

from protloc.data.arrays import Bools, Ints
from protloc.data.predictions import Predictions, positive_column
from protloc.data.training import Training
from protloc.evaluation.curves import binary_figures
from protloc.evaluation.metrics import calibration_error, confusion, measure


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
    """The resolved recipe, protloc's version, the seed and a summary of the data."""
    relatives: int | None = None
    """With an independent set: how many of its proteins have a relative in training."""
    _positive: str | None = None

    def __repr__(self) -> str:
        return f"<Evaluation of {self.name}: accuracy {self['accuracy']:.4f}; {self.protocol}>"

    def __getitem__(self, figure: str) -> Any:
        return self.figures[figure]

    def __getattr__(self, figure: str) -> Any:
        if figure.startswith("_") or figure == "figures" or figure not in self.figures:
            raise AttributeError(figure)
        return self.figures[figure]

    @cached_property
    def figures(self) -> dict[str, Any]:
        """What `protloc evaluate --json` prints."""
        truth, found = self.tested.labels, self.predictions
        figures = {"name": self.name, "protocol": self.protocol, **measure(truth, found.called)}
        figures["confusion"] = confusion(truth, found.called)
        if found.probabilities:
            figures["calibration_error"] = calibration_error(truth, found.scores)
        if self.relatives is not None:
            figures["test_proteins_with_relative"] = self.relatives
        if len(truth.classes) == 2 and not truth.multilabel and truth.counts.all():
            column = positive_column(truth.classes, self._positive)
            figures["positive"] = truth.classes[column]
            sides, scores = truth.matrix[:, column], found.scores[:, column]
            figures |= binary_figures(sides, scores, found.probabilities)
        if self.strata:
            figures["strata"] = {
                name: measure(truth[rows], found.called[rows])
                for name, rows in self.strata.items()
                if rows.any()
            }
        return figures

    def prediction_columns(self) -> dict[str, Any]:
        """The predictions as a table, with each protein's true label and fold."""
        truth = {"label": self.tested.labels.names(), "fold": self.folds.tolist()}
        return {"id": self.predictions.ids, **truth, **self.predictions.columns()}
