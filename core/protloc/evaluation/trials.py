"""One predictor on one plan: a recipe is trained for each fold, and a model is taken as it is."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import attrs
import numpy as np

from protloc.contracts.learners import Combiner
from protloc.contracts.storage import needs_outside, parts_of
from protloc.data.arrays import Bools, Ints
from protloc.data.errors import UserError
from protloc.data.labels import Labels
from protloc.data.predictions import Predictions, class_column
from protloc.data.proteins import Proteins
from protloc.data.scores import Scores
from protloc.data.training import Training
from protloc.evaluation.exposure import Exposure
from protloc.evaluation.matching import in_classes_of, with_classes
from protloc.evaluation.plan import Plan
from protloc.evaluation.result import Evaluation
from protloc.evaluation.segments import Tolerance
from protloc.learning.encoding import run_encoders
from protloc.learning.learner import WithoutInitialMet
from protloc.learning.recipe import Recipe
from protloc.model.fitting import check_training
from protloc.model.model import Model, with_organism
from protloc.running.context import Context

_NOTHING: Any = None


@attrs.frozen(kw_only=True)
class Calling:
    """The keywords of `evaluate` and `compare` that say how classes are called, and judged."""

    organism: str | None = None
    max_identity: float | None = None
    threshold: float | None = None
    positive: str | None = None
    tolerance: int = 5
    site_tolerance: int = 0

    def __attrs_post_init__(self) -> None:
        Tolerance(self.tolerance, self.site_tolerance)  # refuses a negative one before any work

    @classmethod
    def take(cls, keywords: dict[str, Any]) -> Self:
        """Remove these keywords from `keywords`."""
        given = {key: keywords.pop(key) for key in attrs.fields_dict(cls) if key in keywords}
        return cls(**{key: value for key, value in given.items() if value is not None})

    def checked(self, model: Model, by_residue: bool) -> tuple[float | None, str | None]:
        """The threshold and positive class of the model's calls, once all options are possible."""
        if by_residue and self.threshold is not None:
            raise UserError("A threshold is for labels by protein: a decoder calls the spans.")
        if by_residue and self.positive is not None:
            class_column(model.classes, self.positive, "to call positive")
        options = (None, None) if by_residue else (self.threshold, self.positive)
        model.with_max_identity(self.max_identity).no_predictions(self.organism, *options)
        return options


def cross_validate(recipe: Recipe, plan: Plan, calling: Calling, context: Context) -> Evaluation:
    """Run a plan. Recipes run in one context share their encodings."""
    learner, plan = recipe.learner(), plan.with_data(plan.data, recipe)
    tested, labels = plan.tested, plan.tested.labels
    data = tested if plan.trained is None else plan.trained
    check_training(recipe, data)
    # Without what a saved model records of its training, which each fold would pay for.
    unfitted = Model(_NOTHING, labels.classes, labels.multilabel, True, {}, {}, None)
    options = calling.checked(unfitted, labels.residues is not None)
    if tested.weights is not None:
        context.warn("Weights shape the training only: in the figures, each protein counts as one.")
    proteins = with_organism(tested.proteins, calling.organism)

    def run(fold: int, context: Context) -> tuple[Ints, Scores, Model | None]:
        rows = np.flatnonzero(plan.folds == fold)
        model = attrs.evolve(unfitted, fitted=learner.fit(plan.training_for(fold), context))
        scores = model.with_max_identity(calling.max_identity).score(proteins[rows], context)
        return rows, scores, model if rows[0] == 0 else None  # any one knows the outputs

    with context.progress.task(f"Evaluating {recipe.name}", None):
        # Searches and language models get all the cores, not one fold's share while others wait.
        slow = [e for e in recipe.encoders if needs_outside(e) and not (e.learns or e.by_residue)]
        run_encoders(slow, recipe.trim(proteins), context)
        parts = context.map(run, np.unique(plan.folds).tolist(), "Folds")
    scores = Scores.gather([part[:2] for part in parts], len(tested))
    model = attrs.evolve(next(p[2] for p in parts if p[2]), probabilities=scores.probabilities)
    found = model.decide(proteins, scores, None, *options)
    exposure = Exposure.join(
        plan.exposure,
        Exposure.to_models(recipe, proteins, plan.data.proteins, plan.identity, context),
        Exposure.to_reference(found, plan.identity) if needs_outside(recipe) else None,
    )
    whole = Evaluation(
        *(recipe.name, plan.description, tested, plan.folds, found),
        _strata(recipe.combiners, recipe.trim(proteins)),
        {"recipe": recipe.resolved(), "seed": context.seed, "data": data.summary()},
        exposure=None if plan.at_random else exposure,
        positive=calling.positive,
        optimistic=plan.at_random,
        tolerance=Tolerance(calling.tolerance, calling.site_tolerance),
        output=recipe.targets[0].name if recipe.targets else "",
    )
    return _warned(by_output(whole, tested.outputs, found.outputs), context)


def try_model(model: Model, plan: Plan, calling: Calling, context: Context) -> Evaluation:
    """Predict the plan's test proteins as `predict` would."""
    first, *others = model.outputs
    options, tested = calling.checked(model, first.decoder is not None), plan.tested
    truth = in_classes_of(model, first, tested.labels, context)
    truth = attrs.evolve(truth, multilabel=truth.multilabel or model.multilabel)
    further = {
        one.name: in_classes_of(model, one, tested.outputs[one.name], context)
        for one in others
        if one.name in tested.outputs and tested.outputs[one.name].known.any()
    }
    used = (model if further else model.first_output()).with_max_identity(calling.max_identity)
    proteins = used.settle_organism(tested.proteins, calling.organism, context)
    found = used.decide(proteins, used.score_batches(proteins, context), None, *options)
    exposure = Exposure.join(
        Exposure.to_models(model, proteins, plan.data.proteins, plan.identity, context),
        Exposure.to_reference(found, plan.identity),
    )
    outer, seen = model.fitted, proteins
    if isinstance(outer, WithoutInitialMet):
        seen = seen.without_initial_met(outer.run)
    whole = Evaluation(
        *(model.name, plan.description_for_model, tested.with_labels(truth), plan.folds),
        with_classes(found, truth.classes),
        _strata([part for part in parts_of(outer) if isinstance(part, Combiner)], seen),
        {"recipe": model.recipe, "seed": context.seed, "data": tested.with_labels(truth).summary()}
        | {"training": model.training},
        exposure=exposure,
        positive=calling.positive,
        kind="model",
        tolerance=Tolerance(calling.tolerance, calling.site_tolerance),
        output=first.name if others or first.decoder else "",
    )
    calls = {name: with_classes(found.outputs[name], one.classes) for name, one in further.items()}
    return _warned(by_output(whole, further, calls), context)


def by_output(
    whole: Evaluation, labels: Mapping[str, Labels], found: Mapping[str, Predictions]
) -> Evaluation:
    """Each output on the proteins that have its label, and called optimistic if it is."""

    def own(evaluation: Evaluation) -> Evaluation:
        rows = evaluation.tested.labels.known
        exposure = evaluation.exposure and evaluation.exposure[rows]
        return attrs.evolve(
            evaluation,
            protocol=evaluation.protocol + (exposure.remark() if exposure else ""),
            tested=evaluation.tested[rows],
            folds=evaluation.folds[rows],
            predictions=evaluation.predictions[rows],
            strata={name: members[rows] for name, members in evaluation.strata.items()},
            exposure=exposure,
            optimistic=evaluation.optimistic or bool(exposure and exposure.optimistic),
        )

    def further(name: str) -> Evaluation:
        tested: Training = whole.tested.with_labels(labels[name])
        changes: dict[str, Any] = {"strata": {}, "positive": None, "output": name}
        return own(attrs.evolve(whole, tested=tested, predictions=found[name], **changes))

    if not whole.tested.labels.known.any():
        raise UserError(f"No test protein has a label for the first output, '{whole.output}'.")
    outputs = {name: further(name) for name in labels if labels[name].known.any()}
    return attrs.evolve(own(whole), outputs=outputs)


def _warned(result: Evaluation, context: Context) -> Evaluation:
    if result.exposure and result.exposure.optimistic:
        context.warn(result.exposure.warning(result.name))
    return result


def _strata(combiners: Sequence[Combiner], proteins: Proteins) -> dict[str, Bools]:
    return {name: rows for one in combiners for name, rows in one.strata(proteins).items()}
