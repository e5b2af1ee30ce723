"""Running recipes and models on one plan, beside a baseline."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any

import attrs
import numpy as np

from protloc.data.columns import objects
from protloc.data.errors import UserError, suggest
from protloc.data.labels import label_key
from protloc.data.predictions import Predictions
from protloc.data.scores import Scores
from protloc.data.spans import Span
from protloc.data.training import Training
from protloc.evaluation.comparison import (
    BASELINE,
    METRICS,
    MULTILABEL_METRICS,
    RESIDUE_METRICS,
    Comparison,
    metrics_for,
)
from protloc.evaluation.matching import targets_of
from protloc.evaluation.outcomes import likeliest, true_residues
from protloc.evaluation.plan import Plan
from protloc.evaluation.protocol import Protocol
from protloc.evaluation.provenance import recording
from protloc.evaluation.result import Evaluation
from protloc.evaluation.segments import Tolerance
from protloc.evaluation.subjects import Subject, kind_of, open_subject
from protloc.evaluation.trials import Calling, by_output, cross_validate, try_model
from protloc.io.labelled import Labelled
from protloc.learning.recipe import Recipe
from protloc.model.model import Model
from protloc.running.context import Context, open_context


def compare(
    recipes: Iterable[Any],
    proteins: Any,
    labels: Any = None,
    *,
    metric: str = "accuracy",
    settings: Mapping[str, Any] | None = None,
    **keywords: Any,
) -> Comparison:
    """Run `recipes` on the same folds, with shared encodings, and rank them by `metric`.

    A trained model among them is tested as it is, on the same proteins. `settings` apply to every
    recipe or, if there is none, to every model. The other keywords are those of `evaluate`.
    """
    given = {"labels": labels, "metric": metric, **keywords}
    protocol, calling = Protocol.take(keywords), Calling.take(keywords)
    alone = isinstance(recipes, str | PathLike | Mapping | Recipe | Model)
    sources = [(one, kind_of(one, "recipe")) for one in ([recipes] if alone else recipes)]
    if not sources:
        raise UserError("Name at least one recipe or model to compare.")
    _check_metric(metric, METRICS + MULTILABEL_METRICS + RESIDUE_METRICS)
    settable = max(kind for _, kind in sources)
    with recording(sources, proteins, given, settings) as call:
        subjects = [open_subject(s, k, settings if k == settable else None) for s, k in sources]
        with open_context(**keywords) as context:
            plans = _plans(subjects, protocol, proteins, labels, context)
            _check_metric(metric, metrics_for(plans[0].tested.labels))
            results = [_run(*pair, calling, context) for pair in zip(subjects, plans, strict=True)]
            results.append(_majority(plans[0], calling, context))
            signed = [call.signed(result, context) for result in results]
    named = zip([*_distinct_names(results[:-1]), BASELINE], signed, strict=True)
    return Comparison(dict(sorted(named, key=lambda item: -item[1][metric])), metric)


def _check_metric(metric: str, known: Sequence[str]) -> None:
    if metric not in known:
        raise UserError(f"These labels have no metric '{metric}'. {suggest(metric, known)}")


def _plans(
    subjects: Sequence[Subject], protocol: Protocol, proteins: Any, labels: Any, context: Context
) -> list[Plan]:
    """The same folds for each subject, with the labels as its outputs read them."""
    wanted = [one.targets if isinstance(one, Recipe) else targets_of(one)[:1] for one in subjects]
    plans = [protocol.plan(*protocol.read(proteins, labels, wanted[0]), context)]
    for subject, targets in zip(subjects[1:], wanted[1:], strict=True):
        if (earlier := wanted.index(targets)) < len(plans):
            plans.append(plans[earlier])
            continue
        data = protocol.read(proteins, labels, targets)[0]
        if _first_labels(data) != _first_labels(plans[0].data):
            raise UserError(
                f"'{subjects[0].name}' and '{subject.name}' do not read the same proteins and "
                "classes from the labels, so their figures cannot be compared. Evaluate each."
            )
        plans.append(plans[0].with_data(data))
    return plans


def _first_labels(data: Labelled) -> Any:
    """What is the same for two readings of one task, whatever the order of their classes."""
    keys = np.array([*map(label_key, data.labels.classes), ""])
    order = np.argsort(keys[:-1])
    residues = data.labels.residues
    ranks = None if residues is None else np.append(np.argsort(order), -1)[residues].tobytes()
    return (
        data.proteins.ids.tolist(),
        keys[order].tolist(),
        data.labels.matrix[:, order].tobytes(),
        ranks,
    )


def _run(subject: Subject, plan: Plan, calling: Calling, context: Context) -> Evaluation:
    if isinstance(subject, Recipe):
        return cross_validate(subject, plan, calling, context)
    result = try_model(subject, plan, calling, context)
    if result.tested.labels.multilabel == plan.tested.labels.multilabel:
        return result
    context.warn(
        f"Each protein has one label, so only the likeliest call of {subject.name} counts."
    )
    return attrs.evolve(
        result,
        tested=result.tested.with_labels(attrs.evolve(result.tested.labels, multilabel=False)),
        predictions=attrs.evolve(result.predictions, called=likeliest(result.predictions)),
    )


def _distinct_names(results: Sequence[Evaluation]) -> list[str]:
    kinds = {(one.name, one.kind) for one in results}
    taken, names = {BASELINE}, []
    repeats: Counter[str] = Counter()
    for one in results:
        both = {(one.name, "model"), (one.name, "recipe")} <= kinds
        name = stem = f"{one.kind}:{one.name}" if both else one.name
        while name in taken:
            repeats[stem] += 1
            name = f"{stem} #{repeats[stem] + 1}"
        taken.add(name)
        names.append(name)
    return names


def _majority(plan: Plan, calling: Calling, context: Context) -> Evaluation:
    """Always calls the largest class of each fold's training proteins, or of their residues."""
    tested, labels = plan.tested, plan.tested.labels
    values = np.zeros(labels.matrix.shape)
    for fold in np.unique(plan.folds):
        values[plan.folds == fold, _largest(plan.training_for(fold))] = 1
    scores = Scores(values)
    if labels.residues is not None:
        calls = zip(values.argmax(axis=1), tested.proteins.lengths.tolist(), strict=True)
        spans = objects([(Span(labels.classes[column], 1, end),) for column, end in calls])
        scores = attrs.evolve(scores, spans=spans)
    ids = tested.proteins.ids.tolist()
    found = Predictions.from_scores(ids, labels.classes, scores, multilabel=False)
    whole = Evaluation(
        *(BASELINE, plan.description, tested, plan.folds, found, {}),
        {"recipe": {}, "seed": context.seed}
        | {"data": (tested if plan.trained is None else plan.trained).summary()},
        exposure=plan.exposure,
        positive=calling.positive,
        kind="baseline",
        optimistic=plan.at_random,
        tolerance=Tolerance(calling.tolerance, calling.site_tolerance),
    )
    return by_output(whole, {}, {})


def _largest(training: Training) -> int:
    if training.labels.residues is None:
        return int(training.labels.counts.argmax())
    codes = np.concatenate(true_residues(training))
    return int(np.bincount(codes[codes >= 0]).argmax())
