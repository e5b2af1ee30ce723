"""Labelled proteins, with their similarity groups and the folds that respect them."""

import hashlib
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol, Self

import attrs
import numpy as np

from protloc.data.arrays import Bools, Floats, Ints, Rows
from protloc.data.errors import UserError, counted, some
from protloc.data.labels import Labels
from protloc.data.proteins import Proteins


class _Seeded(Protocol):
    def random(self, *purpose: str) -> np.random.Generator: ...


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
    weights: Floats | None = None
    """How much each protein counts, if not all count as 1."""
    outputs: Mapping[str, Labels] = attrs.field(factory=dict)
    """The labels of further outputs that the same fit should learn."""

    @classmethod
    def of(
        cls,
        proteins: Proteins,
        labels: Labels,
        groups: Ints | Callable[[], Ints] | None = None,
        weights: Floats | None = None,
        outputs: Mapping[str, Labels] | None = None,
    ) -> Self:
        """Without `groups`, only identical sequences share one."""
        grouping = _Grouping(proteins.identical if groups is None else groups)
        return cls(proteins, labels, grouping, np.arange(len(proteins)), weights, outputs or {})

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """The rows of all `parts`, which were made from one `Training` and keep its groups."""
        weights = None
        if any(part.weights is not None for part in parts):
            weights = np.concatenate([part.row_weights for part in parts])
        return attrs.evolve(
            parts[0],
            proteins=Proteins.concatenate([part.proteins for part in parts]),
            labels=Labels.concatenate([part.labels for part in parts]),
            rows=np.concatenate([part._rows for part in parts]),
            weights=weights,
            outputs={
                n: Labels.concatenate([p.outputs[n] for p in parts]) for n in parts[0].outputs
            },
        )

    def __len__(self) -> int:
        return len(self.proteins)

    def __getitem__(self, rows: Rows) -> Self:
        return type(self)(
            self.proteins[rows],
            self.labels[rows],
            self._grouping,
            self._rows[rows],
            None if self.weights is None else self.weights[rows],
            {name: labels[rows] for name, labels in self.outputs.items()},
        )

    @property
    def row_weights(self) -> Floats:
        """`weights`, or ones."""
        return np.ones(len(self)) if self.weights is None else self.weights

    def by_residue(self) -> Self:
        """A row for each residue whose label is known. It keeps its protein's group and weight."""
        assert self.labels.residues is not None
        residues = self.proteins.residues()
        codes = self.labels.residues[residues.starts]
        known = codes >= 0
        owners = np.repeat(np.arange(len(self)), self.proteins.lengths)[known]
        return type(self)(
            residues[known],
            Labels.from_codes(self.labels.classes, codes[known]),
            self._grouping,
            self._rows[owners],
            None if self.weights is None else self.weights[owners],
        )

    @property
    def groups(self) -> Ints:
        """A number for each protein, shared by similar ones."""
        return self._grouping()[self._rows]

    def with_labels(self, labels: Labels) -> Self:
        """The same proteins and groups under other labels."""
        return attrs.evolve(self, labels=labels)

    def summary(self) -> dict[str, Any]:
        """What a model or report records of its data, without the sequences."""
        digest = hashlib.sha256(self.proteins.fingerprint().encode())
        for labels in (self.labels, *self.outputs.values()):
            digest.update("\n".join(["", *labels.names()]).encode())
            if labels.residues is not None:
                spans = zip(self.proteins.starts, self.proteins.ends, strict=True)
                digest.update(b"".join(labels.residues[a:b].tobytes() for a, b in spans))
        if self.weights is not None:
            digest.update(self.weights.astype("<f8").tobytes())
        return {
            "proteins": len(self),
            "classes": dict(zip(self.labels.classes, self.labels.counts.tolist(), strict=True)),
            "fingerprint": digest.hexdigest(),
        }

    def folds(self, count: int, context: _Seeded) -> list[tuple[Ints, Ints]]:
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
