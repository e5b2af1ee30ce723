"""The contracts of classifiers, combiners and groupers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self

import attrs

from protloc.contracts.encoders import Encoder
from protloc.contracts.plugin import Plugin
from protloc.data.arrays import Bools, Ints
from protloc.data.features import Features
from protloc.data.proteins import Proteins
from protloc.data.scores import Scores
from protloc.data.training import Training
from protloc.running.context import Context


class FittedClassifier(ABC):
    """A `stored` attrs class that scores features."""

    @abstractmethod
    def score(self, features: Features, context: Context) -> Scores:
        """One column for each training class."""


class Classifier(Plugin, ABC):
    """Maps a matrix to class scores."""

    kind: ClassVar[str] = "classifier"

    multilabel: ClassVar[bool] = False
    """Whether it takes `multilabel` labels, answering for each class apart from the others."""

    classes_apart: ClassVar[bool] = False
    """Whether one fit on `multilabel` labels equals a separate fit for each class."""

    reads_proteins: ClassVar[bool] = False
    """Whether it reads `features.proteins`, so that a recipe needs no encoder."""

    weighs_rows: ClassVar[bool] = False
    """Whether it honours `training.weights`."""

    several_outputs: ClassVar[bool] = False
    """Whether one fit on whole proteins learns `training.labels` and all of `training.outputs`.

    Each may be by protein or by residue, and `missing` for some proteins. It scores the further
    ones in `Scores.outputs`, and those by residue as `Scores.by_residue`.
    """

    @property
    def gives_probabilities(self) -> bool:
        """Whether its scores are probabilities, for callers that must know before fitting."""
        return False

    @abstractmethod
    def fit(self, features: Features, training: Training, context: Context) -> FittedClassifier:
        """Learn from the rows. Every class has members and, if `multilabel`, non-members."""

    def score_grid(
        self,
        points: Sequence[Self],
        features: Features,
        training: Training,
        folds: Sequence[tuple[Ints, Ints]],
        context: Context,
    ) -> list[Scores] | None:
        """The out-of-fold scores of each of these variants of itself, or None.

        Optional: for a classifier that has a faster way than fitting each.
        """
        return None


@attrs.frozen
class Choices:
    """What fitting chose: `settings` here, with their inner `score`, and more in named `parts`."""

    settings: Mapping[str, Any] = attrs.field(factory=dict)
    score: float | None = None
    parts: Mapping[str, "Choices"] = attrs.field(factory=dict)

    def __bool__(self) -> bool:
        return bool(self.settings) or any(self.parts.values())


class Fitted(ABC):
    """A fitted learner: a `stored` attrs class that scores proteins."""

    @abstractmethod
    def predict(self, proteins: Proteins, context: Context) -> Scores:
        """One column for each training class. There is at least one protein."""

    def choices(self) -> Choices:
        """What was chosen, with the choices of each `inner.part(name)` under that name."""
        return Choices()


class RecipeParts(Protocol):
    """What a learner shows of its recipe."""

    @property
    def document(self) -> Mapping[str, Any]: ...
    @property
    def encoders(self) -> tuple[Encoder, ...]: ...
    @property
    def classifier(self) -> Classifier | None: ...
    @property
    def combiners(self) -> "tuple[Combiner, ...]": ...
    @property
    def trim_initial_met(self) -> bool | str: ...
    def trim(self, proteins: Proteins) -> Proteins: ...
    def override(self, settings: Mapping[str, Any], depth: int | None = None) -> Self: ...
    def resolved(self) -> dict[str, Any]: ...


@attrs.frozen(eq=False)
class Learner(ABC):
    """The encoders and classifier of `recipe`, inside its first `depth` combiners."""

    recipe: RecipeParts
    depth: int
    pinned: Choices | None = None
    """Choices to use in place of a search."""

    @property
    def empty(self) -> bool:
        """Whether there is nothing to fit: the inside of an ensemble without a classifier."""
        return self.depth == 0 and self.recipe.classifier is None

    @property
    def gives_probabilities(self) -> bool:
        if self.depth:
            inner = attrs.evolve(self, depth=self.depth - 1)
            return self.recipe.combiners[inner.depth].gives_probabilities(inner)
        return self.recipe.classifier is not None and self.recipe.classifier.gives_probabilities

    @property
    def fits_classes_apart(self) -> bool:
        """Whether one fit on `multilabel` labels equals a separate fit for each class."""
        classifier = self.recipe.classifier
        learns = any(encoder.learns for encoder in self.recipe.encoders)
        return (
            self.depth == 0 and classifier is not None and classifier.classes_apart and not learns
        )

    def override(self, settings: Mapping[str, Any]) -> Self:
        """The learner with other values for variables or paths such as 'classifier.C'."""
        whole = self.depth == len(self.recipe.combiners)
        recipe = self.recipe.override(settings, depth=None if whole else self.depth)
        return attrs.evolve(self, recipe=recipe)

    def pin(self, choices: Choices | None) -> Self:
        """The learner that repeats `choices` when fitted."""
        return attrs.evolve(self, pinned=choices)

    def part(self, name: str) -> Self:
        """The learner for the part of a combiner's work whose choices go under `name`."""
        return self if self.pinned is None else self.pin(self.pinned.parts.get(name))

    @abstractmethod
    def fit(self, training: Training, context: Context) -> Fitted:
        """Fit on `training`. A class without members keeps its column, and never wins."""

    def out_of_fold(
        self, training: Training, folds: int, context: Context, held_out: int | None = None
    ) -> Scores:
        """Each protein's scores from a fit that saw neither it nor its similarity group.

        With `held_out`, only that many of the folds are scored, and the other rows abstain.
        """

        def score(rows: tuple[Any, Any], context: Context) -> tuple[Any, Scores]:
            fitted = self.fit(training[rows[0]], context)
            return rows[1], fitted.predict(training.proteins[rows[1]], context)

        parts = context.map(score, training.folds(folds, context)[:held_out], "Inner folds")
        return Scores.gather(parts, len(training))


class Combiner(Plugin, ABC):
    """Wraps a learner (encoders and classifier, or another combiner), and is one itself."""

    kind: ClassVar[str] = "combiner"

    @abstractmethod
    def fit(self, inner: Learner, training: Training, context: Context) -> Fitted:
        """Fit `inner` as often as needed, on any subsets, labels and settings."""

    def check(self, inner: Learner) -> None:
        """Raise UserError before any work starts, if this cannot wrap `inner`."""

    def gives_probabilities(self, inner: Learner) -> bool:
        """Whether its scores are probabilities, for callers that must know before fitting."""
        return inner.gives_probabilities

    @property
    def overrides(self) -> tuple[str, ...]:
        """The variables and paths that it sets in `inner`, whatever the recipe says."""
        return ()

    def strata(self, proteins: Proteins) -> Mapping[str, Bools]:
        """Named sets of proteins that an evaluation should also report one by one."""
        return {}


class Ensemble(Combiner):
    """A combiner over several recipes, with the field `learners: tuple[Learner, ...]`.

    If its own recipe has a classifier, that learner comes first.
    """

    if TYPE_CHECKING:
        learners: tuple[Learner, ...]

    @abstractmethod
    def combine(self, learners: Sequence[Learner], training: Training, context: Context) -> Fitted:
        """Fit the learners. The parts of its choices are named '1', '2' and so on."""

    def members(self, inner: Learner) -> tuple[Learner, ...]:
        return self.learners if inner.empty else (inner, *self.learners)

    def gives_probabilities(self, inner: Learner) -> bool:
        return all(member.gives_probabilities for member in self.members(inner))

    def fit(self, inner: Learner, training: Training, context: Context) -> Fitted:
        members = self.members(inner)
        pinned = [
            member.pin(inner.part(str(number)).pinned) for number, member in enumerate(members, 1)
        ]
        return self.combine(pinned, training, context)


class Grouper(Plugin, ABC):
    """Finds similar proteins. The core uses the one registered as `similarity`."""

    kind: ClassVar[str] = "grouper"

    @abstractmethod
    def groups(self, proteins: Proteins, identity: float, context: Context) -> Ints:
        """A number for each protein, shared by those that a chain of similar pairs links."""

    @abstractmethod
    def related(
        self, queries: Proteins, targets: Proteins, identity: float, context: Context
    ) -> Bools:
        """Which queries are similar to some target."""
