"""Cross-validating many candidates on the same inner folds, sharing what they have in common."""

from collections.abc import Sequence
from typing import Any, Literal

import attrs
import numpy as np

from protloc import (
    Classifier,
    Context,
    Encoder,
    Features,
    Ints,
    Labels,
    Learner,
    Scores,
    Training,
    run_encoders,
)
from protloc.toolbox import Cache, fingerprint, measure, roc_area

Metric = Literal["accuracy", "balanced_accuracy", "mcc", "auc"]

_FEW_ENCODINGS = 16
"""With more sets of encoders than this, keeping their rows would only flush the call's cache."""


def inner_figures(
    learners: Sequence[Learner], training: Training, count: int, metric: Metric, context: Context
) -> list[float]:
    """Each learner's figure over the pooled predictions of `count` inner folds."""
    folds = training.folds(count, context)
    batches: dict[object, list[int]] = {}
    for place, learner in enumerate(learners):
        recipe = learner.recipe
        shared = fingerprint(recipe.encoders), recipe.trim_initial_met, type(recipe.classifier)
        batches.setdefault(shared, []).append(place)
    lasting = None
    if len(batches) > _FEW_ENCODINGS:
        lasting = [
            one for one in learners[0].recipe.encoders if one in learners[-1].recipe.encoders
        ]

    def score(batch: list[Learner], context: Context) -> list[float]:
        found = _score_grid(batch, training, folds, lasting, context)
        found = found or _fit_each(batch, training, folds, context)
        return [_figure(metric, training.labels, scores) for scores in found]

    work = [[learners[place] for place in places] for places in batches.values()]
    figures = np.empty(len(learners))
    figures[np.concatenate([*batches.values()])] = np.concatenate(
        context.map(score, work, "Tuning")
    )
    return [float(figure) for figure in figures]


def _score_grid(
    learners: list[Learner],
    training: Training,
    folds: list[tuple[Ints, Ints]],
    lasting: list[Encoder] | None,
    context: Context,
) -> list[Scores] | None:
    """The classifier's own faster way, where the learners differ in its parameters alone.

    If some encoders are `lasting`, the rows of the others are not kept.
    """
    recipe, matrix = learners[0].recipe, training.labels.matrix
    classifier = recipe.classifier
    if classifier is None or type(classifier).score_grid is Classifier.score_grid:
        return None
    if any(one.depth for one in learners) or any(one.learns for one in recipe.encoders):
        return None
    # Fitting refuses, or works around, what a classifier need not take.
    if (
        (training.labels.multilabel and not classifier.multilabel)
        or (training.weights is not None and not classifier.weighs_rows)
        or not all(np.ptp(matrix[rows].view(np.uint8), axis=0).all() for rows, _ in folds)
    ):
        return None
    if recipe.trim_initial_met and not recipe.combiners:
        training = attrs.evolve(training, proteins=recipe.trim(training.proteins))
    passing = context if lasting is None else attrs.evolve(context, encodings=Cache())
    parts = [
        run_encoders([one], training.proteins, context if one in (lasting or ()) else passing)
        for one in recipe.encoders
    ]
    features = attrs.evolve(Features.join(parts, len(training)), proteins=training.proteins)
    points: list[Any] = [one.recipe.classifier for one in learners]
    return classifier.score_grid(points, features, training, folds, context)


def _fit_each(
    learners: list[Learner], training: Training, folds: list[tuple[Ints, Ints]], context: Context
) -> list[Scores]:
    """Fold by fold, so that what one candidate caches is still there for the next."""

    def run(fold: tuple[Ints, Ints], context: Context) -> list[tuple[Ints, Scores]]:
        trained, tested = training[fold[0]], training.proteins[fold[1]]
        return [(fold[1], one.fit(trained, context).predict(tested, context)) for one in learners]

    by_learner = zip(*context.map(run, folds), strict=True)
    return [Scores.gather(parts, len(training)) for parts in by_learner]


def _figure(metric: Metric, labels: Labels, scores: Scores) -> float:
    if metric == "auc":
        values = np.nan_to_num(scores.values, nan=0.5 * scores.probabilities)
        return float(np.mean([*map(roc_area, labels.matrix.T, values.T)]))
    called = scores.decide(labels.multilabel)
    if metric == "accuracy":  # measure would take a tenth of a search over AAindex
        return float((called == labels.matrix).all(axis=1).mean())
    return float(measure(labels, called)[metric])
