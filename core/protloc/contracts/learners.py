"""The contracts that encoders, classifiers, combiners and groupers implement."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import attrs

from protloc.contracts.plugin import Plugin
from protloc.data.arrays import Bools, Ints
from protloc.data.features import Features
from protloc.data.proteins import Proteins
from protloc.data.scores import Scores
from protloc.data.training import Training
from protloc.running.context import Context

if TYPE_CHECKING:
    from protloc.learning.learner import Learner


@attrs.frozen(kw_only=True)
class Promises:
    """What an encoder guarantees beyond the contract. `check_encoder` tests each."""

    sums_to_one: bool = False
    """Each row sums to one, or is all zero where the protein has nothing to count."""
    bounds: tuple[float, float] | None = None
    unchanged_by: tuple[Literal["shuffling", "reversal", "repetition"], ...] = ()


class Encoder(Plugin, ABC):
    """Maps proteins to a matrix with named columns."""

    kind: ClassVar[str] = "encoder"

    worth_keeping: ClassVar[bool] = True
    """Whether its rows are shared within a call. Not so if encoding is as cheap as copying."""

    @abstractmethod
    def encode(self, proteins: Proteins, context: Context) -> Features:
        """One finite row a protein, which depends on that protein alone.

        There may be no proteins, and as segments they may be empty or all unknown.
        """

    def promises(self) -> Promises:
        return Promises()

    @property
    def learns(self) -> bool:
        """Whether it must be fitted. If not, its rows are shared by folds and grid points."""
        return False

    def fit(self, training: Training, context: Context) -> "tuple[Encoder, Features]":
        """The encoder for queries (a plugin or a `stored` class), and the training rows."""
        return self, self.encode(training.proteins, context)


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

    reads_proteins: ClassVar[bool] = False
    """Whether it reads `features.proteins`, so that a recipe needs no encoder."""

    @abstractmethod
    def fit(self, features: Features, training: Training, context: Context) -> FittedClassifier:
        """Learn from the rows. Every class has members and, if `multilabel`, non-members."""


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


class Combiner(Plugin, ABC):
    """Wraps a learner (encoders and classifier, or another combiner), and is one itself."""

    kind: ClassVar[str] = "combiner"

    @abstractmethod
    def fit(self, inner: "Learner", training: Training, context: Context) -> Fitted:
        """Fit `inner` as often as needed, on any subsets, labels and settings."""

    def check(self, inner: "Learner") -> None:
        """Raise UserError before any work starts, if this cannot wrap `inner`."""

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
    def combine(
        self, learners: "Sequence[Learner]", training: Training, context: Context
    ) -> Fitted:
        """Fit the learners. The parts of its choices are named '1', '2' and so on."""

    def fit(self, inner: "Learner", training: Training, context: Context) -> Fitted:
        members = self.learners if inner.empty else (inner, *self.learners)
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
