"""Confidence intervals, from drawing whole similarity groups with replacement.

Relatives are right or wrong together, so drawing single proteins would overstate the certainty.
"""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

from protloc.data.arrays import Floats, Ints
from protloc.evaluation.metrics import measure
from protloc.evaluation.result import Evaluation
from protloc.running.context import Context

RESAMPLES = 1000

Figure: TypeAlias = str | tuple[str, str]
"""'accuracy', or a class and its figure: ('Nucleus', 'recall')."""


def intervals(evaluation: Evaluation) -> dict[Figure, tuple[float, float]]:
    """The 95% interval of each figure."""
    return {figure: interval(values) for figure, values in resample(evaluation).items()}


def interval(values: Floats) -> tuple[float, float]:
    """The middle 95% of the resampled values that are defined."""
    if np.isnan(values).all():
        return np.nan, np.nan
    low, high = np.nanquantile(values, [0.025, 0.975])
    return float(low), float(high)


def resample(evaluation: Evaluation) -> dict[Figure, Floats]:
    """Each figure in each resample.

    The draws depend on the groups and the seed alone, so evaluations of one plan are paired.
    """
    truth, called = evaluation.tested.labels, evaluation.predictions.called
    # Proteins with the same label and call count alike, and there are few such outcomes.
    _, firsts, outcomes = np.unique(
        np.hstack([truth.matrix, called]), axis=0, return_index=True, return_inverse=True
    )
    truth, called = truth[firsts], called[firsts]
    draws = []
    for counts in _draw(evaluation.tested.groups, evaluation.provenance["seed"]):
        weights = np.bincount(outcomes.ravel(), counts).astype(np.float64)
        draws.append(_flat(measure(truth, called, weights), weights @ called))
    return {figure: np.array([draw[figure] for draw in draws]) for figure in draws[0]}


def _draw(groups: Ints, seed: int) -> Iterator[Ints]:
    """How often each protein is in each resample."""
    distinct, group_of = np.unique(groups, return_inverse=True)
    random, count = Context(seed).random("bootstrap"), len(distinct)
    for _ in range(RESAMPLES):
        yield np.bincount(random.integers(count, size=count), minlength=count)[group_of]


def _flat(figures: Mapping[str, Any], calls: Floats) -> dict[Figure, float]:
    """A resample that holds no member of a class, or no call of it, says nothing of that rate."""
    flat: dict[Figure, float] = {k: v for k, v in figures.items() if isinstance(v, float)}
    for (name, rates), called in zip(figures["classes"].items(), calls, strict=True):
        flat[name, "precision"] = rates["precision"] if called else np.nan
        flat[name, "recall"] = rates["recall"] if rates["support"] else np.nan
        flat[name, "mcc"] = rates["mcc"] if rates["support"] else np.nan
    return flat
