"""Cross-validating a recipe, and testing a model as it is."""

import zipfile
from collections.abc import Mapping, Sequence
from functools import partial
from os import PathLike
from typing import Any

import attrs
import numpy as np

from protloc import __version__
from protloc.contracts.learners import Combiner
from protloc.contracts.registry import REGISTRY
from protloc.contracts.storage import needs_outside, parts_of
from protloc.data.arrays import Bools, Ints
from protloc.data.errors import UserError, some
from protloc.data.labels import Labels, label_key
from protloc.data.predictions import Predictions, positive_column
from protloc.data.proteins import Proteins
from protloc.data.scores import Scores
from protloc.data.training import Training
from protloc.evaluation.plan import Plan, Protocol, overlap_warning
from protloc.evaluation.result import Evaluation
from protloc.learning.encoding import run_encoders
from protloc.learning.grouping import similarity_groups
from protloc.learning.learner import WithoutInitialMet
from protloc.learning.recipe import Recipe
from protloc.model.fitting import check_classes
from protloc.model.loading import load
from protloc.model.model import Model
from protloc.running.context import Context, open_context


def evaluate(
    predictor: Any,
    proteins: Any,
    labels: Any = None,
    *,
    settings: Mapping[str, Any] | None = None,
    threshold: float | None = None,
    positive: str | None = None,
    **keywords: Any,
) -> Evaluation:
    """Cross-validate a recipe, or test a model as it is.

    The default is 5 stratified folds that keep similar proteins together. The keywords `folds`,
    `identity`, `random_folds`, `split`, `fold_column`, `test`, `test_labels`, `only` and
    `label_field` mean what the options of `protloc evaluate` do.
    """
    grouped, protocol = "identity" in keywords, Protocol.take(keywords)
    retraining = set(protocol.chosen) - {"--split"}
    is_model = _is_model(predictor, prefer_recipe=grouped or bool(retraining))
    subject = (load if is_model else Recipe.load)(predictor, settings)
    with open_context(**keywords) as context:
        if isinstance(subject, Recipe):
            subject.learner()
            plan = protocol.plan(proteins, labels, context)
            return cross_validate(subject, plan, context, threshold, positive)
        if retraining:
            raise UserError(
                f"A model is tested as it is, so {some(sorted(retraining))} does not apply. "
                "Name its recipe to train it anew."
            )
        return _test_model(subject, proteins, labels, protocol, context, threshold, positive)


def _is_model(predictor: Any, prefer_recipe: bool) -> bool:
    """A bundled model and its recipe share a name."""
    if not isinstance(predictor, str | PathLike):
        return isinstance(predictor, Model)
    name = str(predictor)
    model, recipe = REGISTRY.find("model", name), REGISTRY.find("recipe", name)
    if model or recipe:
        return bool(model) and not (recipe and prefer_recipe)
    return name.endswith(".protloc") or zipfile.is_zipfile(name)


def cross_validate(
    recipe: Recipe,
    plan: Plan,
    context: Context,
    threshold: float | None = None,
    positive: str | None = None,
) -> Evaluation:
    """Run a plan. Recipes run in one context share their encodings."""
    learner, tested, labels = recipe.learner(), plan.tested, plan.tested.labels
    data = tested if plan.trained is None else plan.trained
    check_classes(recipe, data.labels)
    if positive is not None or (threshold is not None and not labels.multilabel):
        positive_column(labels.classes, positive)

    def run(fold: int, context: Context) -> tuple[Ints, Scores]:
        rows = np.flatnonzero(plan.folds == fold)
        fitted = learner.fit(plan.training_for(fold), context)
        return rows, fitted.predict(tested.proteins[rows], context)

    with context.progress.task(f"Evaluating {recipe.name}", None):
        # Searches and language models get all the cores, not one fold's share while others wait.
        slow = [one for one in recipe.encoders if needs_outside(one) and not one.learns]
        run_encoders(slow, recipe.trim(tested.proteins), context)
        scores = Scores.gather(
            context.map(run, np.unique(plan.folds).tolist(), "Folds"), len(tested)
        )
    ids = tested.proteins.ids.tolist()
    return Evaluation(
        recipe.name,
        plan.description,
        tested,
        plan.folds,
        Predictions.from_scores(
            ids, labels.classes, scores, labels.multilabel, threshold, positive
        ),
        _strata(recipe.combiners, recipe.trim(tested.proteins)),
        _provenance(recipe.resolved(), data, context),
        plan.relatives,
        positive,
    )


def _test_model(
    model: Model,
    source: Any,
    labels: Any,
    protocol: Protocol,
    context: Context,
    threshold: float | None,
    positive: str | None,
) -> Evaluation:
    data, words = protocol.read(source, labels), "a trained model, tested as it is"
    if protocol.split is not None:
        data = data[data.marked_test(protocol.split_column)]
        words += f" on the rows marked test in the column '{protocol.split_column}'"
    words += overlap_warning(np.isin(data.proteins.hashes(), model.seen), context)
    truth = _in_classes_of(model, data.labels, context)
    scores = model.score_batches(data.proteins, context)
    found = model.decide(data.proteins, scores, None, threshold, positive)
    padding = (0, 0), (0, len(truth.classes) - len(model.classes))
    lowest = 0 if model.probabilities else np.nan_to_num(found.scores).min() - 1
    found = attrs.evolve(
        found,
        classes=truth.classes,
        scores=np.pad(found.scores, padding, constant_values=lowest),
        called=np.pad(found.called, padding),
    )
    grouping = partial(similarity_groups, data.proteins, protocol.identity, context)
    tested = Training.of(data.proteins, truth, grouping)
    folds, provenance = (
        np.ones(len(tested), dtype=np.int64),
        _provenance(model.recipe, tested, context),
    )
    outer, seen = model.fitted, data.proteins
    if isinstance(outer, WithoutInitialMet):
        seen = seen.without_initial_met(outer.run)
    strata = _strata([part for part in parts_of(outer) if isinstance(part, Combiner)], seen)
    return Evaluation(model.name, words, tested, folds, found, strata, provenance, None, positive)


def _in_classes_of(model: Model, labels: Labels, context: Context) -> Labels:
    """The labels under the model's names and order, followed by the classes that it lacks."""
    keys = [label_key(name) for name in model.classes]
    foreign = [name for name in labels.classes if label_key(name) not in keys]
    if len(foreign) == len(labels.classes):
        raise UserError(
            f"No label ({some(foreign)}) is a class of the model ({some(model.classes, 12)})."
        )
    if foreign:
        context.warn(f"The model has no class {some(foreign)}; those proteins count as errors.")
    keys += map(label_key, foreign)
    matrix = np.zeros((len(labels), len(keys)), dtype=bool)
    matrix[:, [keys.index(label_key(name)) for name in labels.classes]] = labels.matrix
    return Labels((*model.classes, *foreign), matrix, labels.multilabel or model.multilabel)


def _strata(combiners: Sequence[Combiner], proteins: Proteins) -> dict[str, Bools]:
    return {name: rows for one in combiners for name, rows in one.strata(proteins).items()}


def _provenance(recipe: Mapping[str, Any], data: Training, context: Context) -> dict[str, Any]:
    return {"recipe": recipe, "protloc": __version__, "seed": context.seed, "data": data.summary()}
