"""Cross-validating many candidates on the same inner folds, sharing what they have in common."""

from collections.abc import Sequence
from typing import Literal

import attrs
import numpy as np

from protloc import (
    Cache,
    Context,
    Features,
    Floats,
    Ints,
    Labels,
    Learner,
    Scores,
    Training,
    measure,
    run_encoders,
)
from protloc_plugins.classifiers.svm.folds import score_folds, sharing_svms

Metric = Literal["accuracy", "balanced_accuracy", "mcc", "auc"]

_FEW_ENCODINGS = 16
"""With more sets of encoders than this, keeping their rows would only flush the call's cache."""


def inner_figures(
    learners: Sequence[Learner], training: Training, count: int, metric: Metric, context: Context
) -> list[float]:
    """Each learner's figure over the pooled predictions of `count` inner folds."""
    folds = training.folds(count, context)
    batches: dict[str, list[int]] = {}
    for place, learner in enumerate(learners):
        batches.setdefault(repr(learner.recipe.encoders), []).append(place)
    ends = learners[0].recipe.encoders, learners[-1].recipe.encoders

    def score(batch: list[Learner], context: Context) -> list[float]:
        recipes = [learner.recipe for learner in batch]
        bare = all(learner.depth == 0 for learner in batch)
        svms = sharing_svms([recipe.classifier for recipe in recipes], training.labels)
        if svms and bare and not any(encoder.learns for encoder in recipes[0].encoders):
            passing = context
            if len(batches) > _FEW_ENCODINGS:
                passing = attrs.evolve(context, encodings=Cache())
            parts = [
                run_encoders(
                    [one], training.proteins, context if all(one in e for e in ends) else passing
                )
                for one in recipes[0].encoders
            ]
            features = Features.join(parts, len(training))
            found = score_folds(svms, features, training.labels, folds, context)
        else:
            found = _fit_each(batch, training, folds, context)
        return [_figure(metric, training.labels, scores) for scores in found]

    work = [[learners[place] for place in places] for places in batches.values()]
    figures = np.empty(len(learners))
    figures[np.concatenate([*batches.values()])] = np.concatenate(
        context.map(score, work, "Tuning")
    )
    return [float(figure) for figure in figures]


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
        sides = zip(values.T, labels.matrix.T, strict=True)
        return float(np.mean([_auc(column[side], column[~side]) for column, side in sides]))
    called = scores.decide(labels.multilabel)
    if metric == "accuracy":  # measure would take a tenth of a search over AAindex
        return float((called == labels.matrix).all(axis=1).mean())
    return float(measure(labels, called)[metric])


def _auc(members: Floats, others: Floats) -> float:
    """How often a member outscores a non-member, with a tie counting half."""
    others = np.sort(others)
    beaten = np.searchsorted(others, members, "left") + np.searchsorted(others, members, "right")
    return float(beaten.mean() / (2 * max(len(others), 1)))
