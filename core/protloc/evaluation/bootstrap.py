"""Confidence intervals, from drawing whole similarity groups with replacement.

Relatives are right or wrong together, so drawing single proteins would overstate the certainty.
"""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

from protloc.data.arrays import Bools, Floats, Ints
from protloc.evaluation.result import Evaluation
from protloc.evaluation.segments import LEVELS
from protloc.running.context import Context

RESAMPLES = 1000

Figure: TypeAlias = str | tuple[str, ...]
"""'accuracy'; a class and its figure, ('Nucleus', 'recall'); or ('segments', 'helix', 'recall')."""


def intervals(
    evaluation: Evaluation, rows: Bools | None = None
) -> dict[Figure, tuple[float, float]]:
    """The 95% interval of each figure, for all the tested proteins or for some `rows`."""
    return {figure: interval(values) for figure, values in resample(evaluation, rows).items()}


def interval(values: Floats) -> tuple[float, float]:
    """The middle 95% of the resampled values that are defined."""
    if np.isnan(values).all():
        return np.nan, np.nan
    low, high = np.nanquantile(values, [0.025, 0.975])
    return float(low), float(high)


def resample(evaluation: Evaluation, rows: Bools | None = None) -> dict[Figure, Floats]:
    """Each figure in each resample.

    The draws depend on the groups and the seed alone, so evaluations of one plan are paired.
    """
    outcomes, groups = evaluation.outcomes, evaluation.tested.groups
    chosen, weights = slice(None) if rows is None else rows, np.zeros(len(groups))
    draws = []
    for counts in _draw(groups[chosen], evaluation.provenance["seed"]):
        weights[chosen] = counts
        draws.append(_flat(outcomes.measure(weights), outcomes.calls(weights)))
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
        for rate in {"recall", "mcc", "f1"}.intersection(rates):
            flat[name, rate] = rates[rate] if rates["support"] else np.nan
    for level in set(LEVELS).intersection(figures):
        for name, rates in figures[level].items():
            flat[level, name, "recall"] = rates["recall"] if rates["true"] else np.nan
            flat[level, name, "precision"] = rates["precision"] if rates["called"] else np.nan
    return flat
