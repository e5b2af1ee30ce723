"""Labelled proteins, with their similarity groups and the folds that respect them."""

import hashlib
import threading
from collections.abc import Callable
from typing import Any, Self

import attrs
import numpy as np

from protloc.data.arrays import Bools, Ints, Rows
from protloc.data.errors import UserError, counted, some
from protloc.data.labels import Labels
from protloc.data.proteins import Proteins
from protloc.running.context import Context


class _Grouping:
    """Groups found on first use: a recipe without inner folds never pays for them."""

    def __init__(self, groups: Ints | Callable[[], Ints]) -> None:
        self._groups = groups
        self._lock = threading.Lock()

    def __call__(self) -> Ints:
        with self._lock:
            if callable(self._groups):
                self._groups = self._groups()
            return self._groups

    def __reduce__(self) -> tuple[Any, ...]:
        return _Grouping, (self(),)


@attrs.frozen(eq=False)
class Training:
    """What a plugin is fitted on. `training[rows]` is a subset."""

    proteins: Proteins
    labels: Labels
    _grouping: _Grouping
    _rows: Ints

    @classmethod
    def of(
        cls, proteins: Proteins, labels: Labels, groups: Ints | Callable[[], Ints] | None = None
    ) -> Self:
        """Without `groups`, only identical sequences share one."""
        grouping = _Grouping(proteins.identical if groups is None else groups)
        return cls(proteins, labels, grouping, np.arange(len(proteins)))

    def __len__(self) -> int:
        return len(self.proteins)

    def __getitem__(self, rows: Rows) -> Self:
        return type(self)(self.proteins[rows], self.labels[rows], self._grouping, self._rows[rows])

    @property
    def groups(self) -> Ints:
        """A number for each protein, shared by similar ones."""
        return self._grouping()[self._rows]

    def with_labels(self, labels: Labels) -> Self:
        """The same proteins and groups under other labels."""
        return attrs.evolve(self, labels=labels)

    def summary(self) -> dict[str, Any]:
        """What a model or report records of its data, without the sequences."""
        content = "\n".join([self.proteins.fingerprint(), *self.labels.names()])
        return {
            "proteins": len(self),
            "classes": dict(zip(self.labels.classes, self.labels.counts.tolist(), strict=True)),
            "fingerprint": hashlib.sha256(content.encode()).hexdigest(),
        }

    def folds(self, count: int, context: Context) -> list[tuple[Ints, Ints]]:
        """Rows to train on and rows to test, for each of `count` inner folds.

        Groups stay whole and classes balanced, and every class is in every training part.
        """
        groups, matrix = self.groups, self.labels.matrix
        scarce = [
            f"{name} ({counted(int(members.sum()), 'protein')})"
            for name, members in zip(self.labels.classes, matrix.T, strict=True)
            if len(np.unique(groups[members])) == 1
        ]
        if scarce:
            raise UserError(
                f"Too few proteins for the inner folds in {some(scarce)}: a class needs at least "
                "two unrelated training proteins, besides any held out for testing. Add some, or "
                "leave the class out with --only."
            )
        return fold_rows(assign_folds(matrix, groups, count, context.random("inner folds")))


def assign_folds(matrix: Bools, groups: Ints, count: int, random: np.random.Generator) -> Ints:
    """A fold from 0 for each protein, keeping groups whole and spreading each class evenly.

    Groups are placed from the largest down, each in the fold that holds least of its classes.
    """
    _, group_of = np.unique(groups, return_inverse=True)
    sizes = np.bincount(group_of)
    members = np.zeros((len(sizes), matrix.shape[1]))
    np.add.at(members, group_of, matrix)
    members /= np.maximum(matrix.sum(axis=0), 1)
    held = np.zeros((count, matrix.shape[1]))
    fullness = np.zeros(count)
    fold_of = np.zeros(len(sizes), dtype=np.int64)
    order = random.permutation(len(sizes))
    for group in order[np.argsort(-sizes[order], kind="stable")]:
        fold = fold_of[group] = (held @ members[group] + fullness).argmin()
        held[fold] += members[group]
        fullness[fold] += sizes[group] * 1e-6 / len(groups) ** 3  # breaks ties, and no more
    return fold_of[group_of]


def fold_rows(folds: Ints) -> list[tuple[Ints, Ints]]:
    """Rows outside and inside each fold."""
    return [(np.flatnonzero(folds != n), np.flatnonzero(folds == n)) for n in np.unique(folds)]
