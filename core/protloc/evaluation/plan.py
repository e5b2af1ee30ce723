"""Which proteins are tested, and on which others each test's predictor is trained."""

from collections.abc import Iterable
from functools import partial
from numbers import Integral
from typing import Any, Literal, Self

import attrs
import numpy as np

from protloc.data.arrays import Bools, Ints
from protloc.data.errors import UserError, counted, some
from protloc.data.labels import Labels, label_key
from protloc.data.proteins import Proteins
from protloc.data.training import Training, assign_folds
from protloc.io.labelled import Labelled, read_labelled
from protloc.learning.grouping import (
    DEFAULT_IDENTITY,
    check_identity,
    have_relatives,
    similarity_groups,
)
from protloc.running.context import Context


@attrs.frozen(kw_only=True)
class Protocol:
    """The keywords of `evaluate` and `compare` that say what is trained on and what is tested."""

    folds: int | Literal["loo"] | None = None
    identity: float = DEFAULT_IDENTITY
    random_folds: bool = False
    split: Any = None
    """A column of the labels, or one value a protein."""
    fold_column: Any = None
    """Likewise."""
    test: Any = None
    test_labels: Any = None
    only: str | Iterable[str] | None = None
    label_field: str | None = None

    @classmethod
    def take(cls, keywords: dict[str, Any]) -> Self:
        """Remove the protocol's keywords from `keywords`."""
        return cls(**{key: keywords.pop(key) for key in attrs.fields_dict(cls) if key in keywords})

    def __attrs_post_init__(self) -> None:
        check_identity(self.identity)
        if self.folds not in (None, "loo") and not (
            isinstance(self.folds, Integral) and self.folds > 1
        ):
            raise UserError(f"folds must be a number from 2 up, or loo; not {self.folds}.")
        if len(self.chosen) > 1:
            raise UserError(f"{' and '.join(self.chosen)} are different protocols. Choose one.")
        if self.test is None and self.test_labels is not None:
            raise UserError("--test-labels needs --test, with the proteins that they label.")

    @property
    def chosen(self) -> list[str]:
        """The protocols asked for, by their options."""
        asked = {
            "--random-folds" if self.random_folds else "--folds": self.random_folds or self.folds,
            "--split": self.split,
            "--fold-column": self.fold_column,
            "--test": self.test,
        }
        return [option for option, value in asked.items() if value is not None]

    def read(self, proteins: Any, labels: Any) -> Labelled:
        given = {"split": self.split, "fold": self.fold_column}
        columns = {k: v for k, v in given.items() if v is not None and not isinstance(v, str)}
        return read_labelled(
            proteins, labels, label_field=self.label_field, only=self.only, columns=columns
        )

    @property
    def split_column(self) -> str:
        return self.split if isinstance(self.split, str) else "split"

    def plan(self, proteins: Any, labels: Any, context: Context) -> "Plan":
        """Read the data and assign its folds."""
        data = self.read(proteins, labels)
        if self.test is not None:
            return self._independent(data, labels, context)
        grouping = partial(similarity_groups, data.proteins, self.identity, context)
        training = Training.of(data.proteins, data.labels, None if self.random_folds else grouping)
        if self.split is not None:
            marked = data.marked_test(self.split_column)
            words = f"the rows marked test in the column '{self.split_column}'"
            return self._held_out(data.proteins, data.labels, marked, words, context)
        if self.fold_column is not None:
            name = self.fold_column if isinstance(self.fold_column, str) else "fold"
            values, folds = np.unique([*map(label_key, data.column(name))], return_inverse=True)
            if len(values) < 2 or "" in values:
                raise UserError(f"The column '{name}' must give every row one of several folds.")
            first = data.proteins.identical()
            words = f"{len(values)} folds from the column '{name}'"
            words += overlap_warning(np.isin(first, first[folds != folds[first]]), context)
            return Plan(training, folds + 1, words)
        return self._cross_validation(training, context)

    def _cross_validation(self, training: Training, context: Context) -> "Plan":
        if self.random_folds:
            groups: Ints = np.arange(len(training))
            how = "at random (optimistic: relatives of a test protein may be in training)"
        else:
            groups = training.groups
            similar = f"proteins of {self.identity:.0%} identity or more"
            how = f"keeping {'identical sequences' if self.identity == 1 else similar} together"
        if self.folds == "loo":
            return Plan(training, groups + 1, f"leave-one-out, {how}")
        count = self.folds or 5
        folds = stratified_folds(training.labels, groups, count, context)
        return Plan(training, folds, f"{count} stratified folds, {how}")

    def _independent(self, data: Labelled, labels: Any, context: Context) -> "Plan":
        by_id = isinstance(labels, str | dict) or hasattr(labels, "__fspath__")
        test_labels = labels if self.test_labels is None and by_id else self.test_labels
        test = read_labelled(self.test, test_labels, label_field=self.label_field)
        if self.only:
            test = test.only(self.only, strict=False)
        both = Labels.from_names([*data.labels.names(), *test.labels.names()])
        proteins = Proteins.concatenate([data.proteins, test.proteins])
        marked = np.arange(len(proteins)) >= len(data.proteins)
        plan = self._held_out(proteins, both, marked, "an independent set", context)
        related = have_relatives(test.proteins, data.proteins, self.identity, context)
        context.warn(
            f"{related.sum():,} of the {len(related):,} test proteins have a close relative "
            f"({self.identity:.0%} identity or more) in training."
        )
        return attrs.evolve(plan, relatives=int(related.sum()))

    def _held_out(
        self, proteins: Proteins, labels: Labels, marked: Any, words: str, context: Context
    ) -> "Plan":
        """The two sides are grouped apart, so that no test protein shapes the inner folds."""
        trained, tested = (
            Training.of(
                proteins[rows],
                labels[rows],
                partial(similarity_groups, proteins[rows], self.identity, context),
            )
            for rows in (~marked, marked)
        )
        unseen = np.array(labels.classes)[trained.labels.counts == 0].tolist()
        if unseen:
            context.warn(f"No training protein is in {some(unseen)}, so those tests all fail.")
        words = f"trained on {len(trained):,} proteins, tested on {words}"
        words += overlap_warning(
            np.isin(tested.proteins.hashes(), trained.proteins.hashes()), context
        )
        return Plan(tested, np.ones(len(tested), dtype=np.int64), words, trained)


@attrs.frozen(eq=False)
class Plan:
    """Each of the `tested` proteins has a fold. The others train, unless `trained` is given."""

    tested: Training
    folds: Ints
    description: str
    trained: Training | None = None
    relatives: int | None = None

    def training_for(self, fold: int) -> Training:
        return self.tested[self.folds != fold] if self.trained is None else self.trained


def overlap_warning(in_training: Bools, context: Context) -> str:
    """Warn if test proteins are in training too, and return words to add to the protocol."""
    if not in_training.any():
        return ""
    words = f"{in_training.sum():,} of the {len(in_training):,} test proteins are also in training"
    context.warn(f"{words}, so the figures are optimistic.")
    return f" (optimistic: {words})"


def stratified_folds(labels: Labels, groups: Ints, count: int, context: Context) -> Ints:
    """Folds numbered from 1, naming the classes that cannot be in all of them."""
    if (distinct := len(np.unique(groups))) < count:
        raise UserError(
            f"{counted(len(groups), 'protein')} in {counted(distinct, 'similarity group')} cannot "
            f"fill {count} folds. Ask for fewer --folds, or a higher --identity."
        )
    scarce = [
        f"{name} ({counted(int(members.sum()), 'protein')} in {counted(spread, 'group')})"
        for name, members in zip(labels.classes, labels.matrix.T, strict=True)
        if (spread := len(np.unique(groups[members]))) < count
    ]
    if scarce:
        context.warn(f"Too small to be in all {count} folds, but kept: {some(scarce, 20)}.")
    return assign_folds(labels.matrix, groups, count, context.random("folds")) + 1
