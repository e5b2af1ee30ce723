"""One class against the rest, over all thresholds."""

from typing import Any, Self

import attrs
import numpy as np

from protloc.data.arrays import Bools, Floats
from protloc.data.labels import Labels
from protloc.data.ranking import roc_area
from protloc.evaluation.metrics import measure


@attrs.frozen(eq=False)
class Curve:
    """The points of the ROC and precision-recall curves, from the highest threshold down."""

    false_positive_rate: Floats
    recall: Floats
    precision: Floats
    roc_area: float

    @classmethod
    def of(cls, positive: Bools, scores: Floats) -> Self:
        """There must be positives and negatives. An abstention ranks last."""
        _, ranks = np.unique(-np.nan_to_num(scores, nan=-np.inf), return_inverse=True)
        hits, calls = np.bincount(ranks, positive).cumsum(), np.bincount(ranks).cumsum()
        false = calls - hits
        return cls(
            np.append(0, false / false[-1]),
            np.append(0, hits / hits[-1]),
            np.append(1, hits / calls),
            roc_area(positive, scores),
        )

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall) @ self.precision[1:])

    def sensitivity_at(self, false_positive_rate: float) -> float:
        return float(self.recall[self.false_positive_rate <= false_positive_rate].max())


def binary_figures(positive: Bools, scores: Floats, probabilities: bool) -> dict[str, Any]:
    """Areas, and a table of thresholds on the positive class's `scores`."""
    curve, truth = Curve.of(positive, scores), Labels.from_codes(("no", "yes"), positive)
    table = []
    for threshold in np.arange(1, 10) / 10 if probabilities else np.arange(-5, 6) / 5:
        figures = measure(truth, np.column_stack([scores < threshold, scores >= threshold]))
        table.append(
            {
                "threshold": float(threshold),
                "sensitivity": figures["classes"]["yes"]["recall"],
                "specificity": figures["classes"]["no"]["recall"],
                "accuracy": figures["accuracy"],
                "mcc": figures["mcc"],
            }
        )
    return {
        "roc_auc": curve.roc_area,
        "pr_auc": curve.average_precision,
        "sensitivity_at_5_percent_fpr": curve.sensitivity_at(0.05),
        "thresholds": table,
    }
