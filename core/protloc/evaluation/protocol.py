"""From the options that choose a protocol to its plan."""

from collections.abc import Iterable, Sequence
from functools import partial
from numbers import Integral
from os import PathLike
from typing import Any, Literal, Self

import attrs
import numpy as np

from protloc.data.arrays import Bools, Ints
from protloc.data.errors import UserError, some
from protloc.data.labels import label_key
from protloc.data.targets import Target
from protloc.data.training import Training
from protloc.evaluation.exposure import Exposure
from protloc.evaluation.matching import join
from protloc.evaluation.plan import Plan, stratified_folds
from protloc.io.labelled import Labelled, read_labelled
from protloc.learning.grouping import (
    DEFAULT_IDENTITY,
    check_identity,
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
    label_map: Any = None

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

    def read(
        self, proteins: Any, labels: Any, targets: Sequence[Target]
    ) -> tuple[Labelled, Bools | None]:
        """All the data and, if some rows are held out for the test, which."""
        given = {"split": self.split, "fold": self.fold_column}
        columns = {k: v for k, v in given.items() if v is not None and not isinstance(v, str)}
        read = partial(read_labelled, label_field=self.label_field, label_map=self.label_map)
        data = read(proteins, labels, only=self.only, columns=columns, targets=targets)
        if self.test is None:
            return data, None if self.split is None else data.marked_test(self._split_column)
        by_id = isinstance(labels, str | dict | PathLike)
        test_labels = labels if self.test_labels is None and by_id else self.test_labels
        further = [attrs.evolve(target, optional=True) for target in targets[1:]]
        test = read(self.test, test_labels, targets=[*targets[:1], *further])
        both = join(data, test.only(self.only, strict=False) if self.only else test)
        return both, np.arange(len(both.proteins)) >= len(data.proteins)

    def plan(self, data: Labelled, held_out: Bools | None, context: Context) -> Plan:
        """Assign the folds."""
        if held_out is not None:
            return self._held_out(data, held_out, context)
        tested = self._side(data, context)
        folds: Ints
        if self.fold_column is not None:
            name = self.fold_column if isinstance(self.fold_column, str) else "fold"
            values, folds = np.unique([*map(label_key, data.column(name))], return_inverse=True)
            if len(values) < 2 or "" in values:
                raise UserError(f"The column '{name}' must give every row one of several folds.")
            exposure = Exposure.across_folds(tested, folds, self.identity, context)
            words = f"{len(values)} folds from the column '{name}'"
            return Plan(data, tested, folds + 1, words, self.identity, exposure=exposure)
        if self.random_folds:
            groups: Ints = np.arange(len(tested))
            how = "at random (optimistic: relatives of a test protein may be in training)"
        else:
            groups = tested.groups
            similar = f"proteins of {self.identity:.0%} identity or more"
            how = f"keeping {'identical sequences' if self.identity == 1 else similar} together"
        if self.folds == "loo":
            folds, words = groups + 1, f"leave-one-out, {how}"
        else:
            folds = stratified_folds(data.labels, groups, self.folds or 5, context)
            words = f"{self.folds or 5} stratified folds, {how}"
        return Plan(data, tested, folds, words, self.identity, at_random=self.random_folds)

    def plan_for_model(self, data: Labelled, held_out: Bools | None, context: Context) -> Plan:
        """One test, for which nothing is trained."""
        tested = self._side(data if held_out is None else data[held_out], context)
        folds = np.ones(len(tested), dtype=np.int64)
        return Plan(data, tested, folds, "", self.identity, held_out, self._test_words)

    @property
    def _split_column(self) -> str:
        return self.split if isinstance(self.split, str) else "split"

    @property
    def _test_words(self) -> str:
        if self.split is not None:
            return f"the rows marked test in the column '{self._split_column}'"
        return "" if self.test is None else "an independent set"

    def _side(self, data: Labelled, context: Context) -> Training:
        grouping = partial(similarity_groups, data.proteins, self.identity, context)
        groups = None if self.random_folds else grouping
        return Training.of(data.proteins, data.labels, groups, None, data.outputs)

    def _held_out(self, data: Labelled, held_out: Bools, context: Context) -> Plan:
        """The two sides are grouped apart, so that no test protein shapes the inner folds."""
        plan = self.plan_for_model(data, held_out, context)
        trained, tested = self._side(data[~held_out], context), plan.tested
        unseen = np.array(data.labels.classes)[trained.labels.counts == 0].tolist()
        if unseen:
            context.warn(f"No training protein is in {some(unseen)}, so those tests all fail.")
        return attrs.evolve(
            plan,
            description=f"trained on {len(trained):,} proteins, tested on {self._test_words}",
            trained=trained,
            exposure=Exposure.to_training(
                tested.proteins, trained.proteins, self.identity, context
            ),
        )
