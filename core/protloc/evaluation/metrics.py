"""Accuracy and its relatives, as fractions."""

from typing import Any

import numpy as np

from protloc.data.arrays import Bools, Floats
from protloc.data.labels import Labels
from protloc.data.predictions import UNKNOWN_LABEL

NO_CLASS = "(no class)"


def measure(truth: Labels, called: Bools, weights: Floats | None = None) -> dict[str, Any]:
    """Figures for the classes `called` (proteins, classes). An abstention is an error.

    With several labels a protein, `accuracy` asks for exactly the right set and `mcc` is the mean
    over the classes that some have and some lack. `weights` count each protein so many times,
    as a bootstrap needs.
    """
    weights = np.ones(len(truth)) if weights is None else weights
    total = weights.sum()
    support, calls = weights @ truth.matrix, weights @ called
    hits = weights @ (truth.matrix & called)
    recall, precision = ratio(hits, support), ratio(hits, calls)
    covariance = total * hits - support * calls
    true_spread, called_spread = support * (total - support), calls * (total - calls)
    mcc = ratio(covariance, np.sqrt(true_spread * called_spread))
    present, silent = support > 0, total - weights @ called.any(axis=1)
    figures: dict[str, Any] = {
        "n": round(total),
        "accuracy": float(weights @ (truth.matrix == called).all(axis=1) / total),
        "balanced_accuracy": float(recall[present].mean()),
        "mcc": float(ratio(mcc[true_spread > 0].sum(), (true_spread > 0).sum())),
        "coverage": float(1 - silent / total),
    }
    f1 = ratio(2 * hits, support + calls)
    if truth.multilabel:
        figures["micro_f1"] = float(ratio(2 * hits.sum(), support.sum() + calls.sum()))
        figures["macro_f1"] = float(f1[present].mean())
    else:  # Gorodkin's form, in which abstaining is one more class
        spread = true_spread.sum() * (called_spread.sum() + silent * (total - silent))
        figures["mcc"] = float(ratio(covariance.sum(), np.sqrt(spread)))
    figures["classes"] = {
        name: {
            "support": round(support[i]),
            "precision": float(precision[i]),
            "recall": float(recall[i]),
            "mcc": float(mcc[i]),
            **({"f1": float(f1[i])} if truth.multilabel else {}),
        }
        for i, name in enumerate(truth.classes)
    }
    return figures


def confusion(
    truth: Labels, called: Bools, weights: Floats | None = None
) -> dict[str, dict[str, int]]:
    """How often each true class (outer key) was called each class (inner key).

    With several labels a protein, a class that was found counts only as itself. One that was
    missed counts against each wrong call, and either goes with `NO_CLASS` if the other is lacking.
    """
    weights = np.ones(len(truth)) if weights is None else weights
    missed, wrong, answered = truth.matrix & ~called, called & ~truth.matrix, called.any(axis=1)
    rows = np.column_stack([missed, ~missed.any(axis=1)]) * weights[:, None]
    counts = rows.T @ np.column_stack([wrong, answered & ~wrong.any(axis=1), ~answered])
    width = len(truth.classes)
    np.fill_diagonal(counts, [*weights @ (truth.matrix & called), 0])
    names = [*truth.classes, NO_CLASS, UNKNOWN_LABEL]
    columns = [n for n, total in enumerate(counts.sum(axis=0)) if n < width or total]
    return {
        names[row]: {names[column]: round(counts[row, column]) for column in columns}
        for row, total in enumerate(counts.sum(axis=1))
        if row < width or total
    }


def calibration_bins(
    truth: Labels, scores: Floats, bins: int = 10
) -> tuple[Floats, Floats, Floats]:
    """For each occupied bin of probability: its mean, the share right, and the count.

    The probability is the likeliest class's or, with several labels a protein, every class's.
    """
    rows = np.flatnonzero(~np.isnan(scores[:, 0]))
    cells = rows if truth.multilabel else (rows, scores[rows].argmax(axis=1))
    stated, right = scores[cells].ravel(), truth.matrix[cells].ravel()
    place = np.clip((stated * bins).astype(int), 0, bins - 1)
    counts = np.bincount(place).astype(np.float64)
    means = (
        np.bincount(place, values)[counts > 0] / counts[counts > 0] for values in (stated, right)
    )
    return next(means), next(means), counts[counts > 0]


def calibration_error(truth: Labels, scores: Floats) -> float:
    """The expected calibration error over ten equal bins."""
    stated, right, counts = calibration_bins(truth, scores)
    return float(ratio(counts @ np.abs(stated - right), counts.sum()))


def ratio(above: Any, below: Any) -> Any:
    return np.where(below > 0, above / np.where(below > 0, below, 1), 0.0)
