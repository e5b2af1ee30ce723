"""Fitting the outputs of a recipe, each on the proteins that have its label."""

from collections.abc import Mapping, Sequence, Set
from typing import Any

import attrs
import numpy as np

from protloc.contracts.learners import Choices, Fitted, Learner, RecipeParts
from protloc.contracts.storage import stored
from protloc.data.errors import UserError, some, suggest
from protloc.data.labels import Labels
from protloc.data.notes import merge_notes
from protloc.data.organisms import organism_named
from protloc.data.predictions import class_column
from protloc.data.proteins import BUILT_IN_TRAITS, Proteins
from protloc.data.scores import Scores
from protloc.data.targets import Target
from protloc.data.training import Training
from protloc.learning.learner import RecipeLearner
from protloc.learning.outputs import Output, Outputs, Step, check_columns
from protloc.running.context import Context

_RESIDUES_AT_ONCE = 2**15


@attrs.frozen(eq=False)
class OutputPlan:
    """An output before training: it has its own `recipe`, or is learned with its `leader`."""

    target: Target
    output: Output
    recipe: RecipeParts | None
    leader: str | None = None

    def for_labels(self, labels: Labels) -> Output:
        """The output with the classes of these labels, checked against them."""
        name = self.target.name
        if self.target.by_residue != (labels.residues is not None):
            raise UserError(f"The output '{name}' needs one label for each {self.target.per}.")
        if len(present := labels.present) < 2:
            raise UserError(
                f"The labels of '{name}' hold {some(present) or 'no class'} only. "
                "A predictor needs at least two classes."
            )
        output = attrs.evolve(self.output, classes=labels.classes, multilabel=labels.multilabel)
        output.check()
        return output


@attrs.frozen(eq=False)
class OutputsLearner(Learner):
    """The learner of a recipe with outputs. The first one's labels are `training.labels`."""

    plans: tuple[OutputPlan, ...] = ()

    @property
    def empty(self) -> bool:
        return False

    @property
    def fits_classes_apart(self) -> bool:
        return False

    @property
    def gives_probabilities(self) -> bool:
        first = self.plans[0]
        assert first.recipe is not None
        learner = RecipeLearner(first.recipe, len(first.recipe.combiners))
        return first.target.by_residue or learner.gives_probabilities

    def override(self, settings: Mapping[str, Any]) -> Any:
        recipe: Any = self.recipe.override(settings)
        return recipe.learner().pin(self.pinned)

    def fit(self, training: Training, context: Context) -> Fitted:
        labels = {**training.outputs, self.plans[0].target.name: training.labels}
        outputs: dict[str, Output] = {}
        traits = {
            *BUILT_IN_TRAITS,
            *training.proteins.traits,
            *self.recipe.document.get("traits", ()),
        }
        traits |= {plan.target.name for plan in self.plans if plan.target.name not in labels}
        for plan in self.plans:
            if (name := plan.target.name) in labels:
                outputs[name] = _with_exact_rules(plan.for_labels(labels[name]), outputs, traits)
            elif not plan.target.optional:
                raise UserError(f"There are no labels for the output '{name}'.")
        check_columns(list(outputs.values()))
        training = attrs.evolve(training, proteins=self.recipe.trim(training.proteins))
        plans = [plan for plan in self.plans if plan.target.name in outputs]
        leaders = [plan for plan in plans if plan.recipe is not None]

        def fit_step(plan: OutputPlan, context: Context) -> Step:
            name = plan.target.name
            names = [name, *(one.target.name for one in plans if one.leader == name)]
            assert plan.recipe is not None
            pinned = (self.part(name) if len(leaders) > 1 else self).pinned
            learner = RecipeLearner(plan.recipe, len(plan.recipe.combiners), pinned)
            fitted = _fit(learner, training, [(one, labels[one]) for one in names], context)
            return Step(
                fitted, tuple(map(outputs.__getitem__, names)), self.recipe.trim_initial_met
            )

        return Outputs(tuple(context.map(fit_step, leaders, "Outputs")))


def _with_exact_rules(output: Output, earlier: Mapping[str, Output], traits: Set[str]) -> Output:
    """The output with the values in its rules spelled as the traits will have them."""

    def exact(trait: str, values: tuple[Any, ...]) -> tuple[Any, ...]:
        if trait in earlier:
            classes = earlier[trait].classes
            return tuple(classes[class_column(classes, str(v), f"in '{trait}'")] for v in values)
        if trait not in traits:
            raise UserError(
                f"A rule of '{output.name}' needs '{trait}', which is neither a trait nor an "
                f"earlier output. {suggest(trait, [*earlier, *sorted(traits)])}"
            )
        return tuple(organism_named(str(v)) for v in values) if trait == "organism" else values

    only = {
        name: tuple({trait: exact(trait, given) for trait, given in rule.items()} for rule in rules)
        for name, rules in output.only.items()
    }
    return attrs.evolve(output, only=only)


def _fit(
    learner: Learner, training: Training, labels: Sequence[tuple[str, Labels]], context: Context
) -> Fitted:
    (_, first), *others = labels
    training = attrs.evolve(training, labels=first, outputs=dict(others))
    # A combiner knows of the first labels only, so it must get no protein that lacks them.
    known = first.known if learner.depth else np.any([one.known for _, one in labels], axis=0)
    if not known.all():
        training = training[known]
    classifier = learner.recipe.classifier
    if first.residues is None or (classifier is not None and classifier.several_outputs):
        return learner.fit(training, context)
    return ResiduesAsRows(learner.fit(training.by_residue(), context), len(first.classes))


@stored("core.residues-as-rows")
@attrs.frozen(eq=False)
class ResiduesAsRows(Fitted):
    """A learner for which each residue is a row, with `width` classes."""

    inner: Fitted
    width: int

    def predict(self, proteins: Proteins, context: Context) -> Scores:
        lengths = proteins.lengths
        filled = np.flatnonzero(lengths)
        runs = (np.cumsum(lengths) // _RESIDUES_AT_ONCE)[filled]
        values, notes, probabilities = [np.empty((0, self.width))], [], True
        for rows in np.split(filled, np.flatnonzero(np.diff(runs)) + 1) if len(filled) else ():
            scores = self.inner.predict(proteins[rows].residues(), context)
            owners = np.repeat(rows, lengths[rows])
            notes += [{int(owners[row]): note} for row, note in scores.notes.items()]
            probabilities = scores.probabilities
            values.append(np.nan_to_num(scores.values, nan=probabilities / self.width))
        found = Scores.by_residue(np.concatenate(values), lengths, probabilities)
        return attrs.evolve(found, notes=merge_notes(*notes))

    def choices(self) -> Choices:
        return self.inner.choices()
