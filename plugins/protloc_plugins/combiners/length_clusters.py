"""One learner for each range of protein lengths."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from statistics import fmean
from typing import ClassVar, Literal

import attrs
import numpy as np

from protloc import (
    Bools,
    Choices,
    Combiner,
    Context,
    Fitted,
    Ints,
    Learner,
    Proteins,
    Scores,
    Training,
    UserError,
    param,
    stored,
)

VARIABLE = "base_length"


@attrs.frozen
class LengthClusters(Combiner):
    """Fits the learner once for each cluster of protein lengths, and predicts with that one.

    A protein belongs to the largest base length that it reaches, and to the first if it reaches
    none. Where the recipe has the variable `base_length`, it is set to each cluster's. Evaluations
    report each cluster too. From pSLIP: Sarda et al., BMC Bioinformatics 6:152 (2005).
    """

    by_residue: ClassVar[bool | None] = False

    base_lengths: tuple[int, ...] = param((50, 150, 300, 450), "In rising order.", at_least=1)
    min_class: int = param(
        20,
        "A class with fewer training proteins in a cluster borrows those nearest in length, so "
        "that every class can be predicted at every length.",
        at_least=1,
    )
    share_choices: Literal["none", "best"] = param(
        "none",
        "best: all clusters are refitted with what `tune` chose in the cluster with the highest "
        "mean inner score.",
    )

    def __attrs_post_init__(self) -> None:
        if not self.base_lengths or any(a >= b for a, b in pairwise(self.base_lengths)):
            raise UserError("'base_lengths' must be a rising list, such as [50, 150, 300, 450].")

    @property
    def names(self) -> list[str]:
        """What reports and choices call each cluster."""
        firsts = (1, *self.base_lengths[1:])
        closed = [f"length {first} to {after - 1}" for first, after in pairwise(firsts)]
        return [*closed, f"length {firsts[-1]} and over"]

    @property
    def overrides(self) -> tuple[str, ...]:
        return (VARIABLE,)

    def assign(self, proteins: Proteins) -> Ints:
        """The number of each protein's cluster."""
        return np.searchsorted(self.base_lengths[1:], proteins.lengths, side="right")

    def strata(self, proteins: Proteins) -> Mapping[str, Bools]:
        clusters = self.assign(proteins)
        return {name: clusters == number for number, name in enumerate(self.names)}

    def check(self, inner: Learner) -> None:
        self._learners(inner)

    def fit(self, inner: Learner, training: Training, context: Context) -> Fitted:
        def fit_cluster(task: tuple[int, Learner], context: Context) -> Fitted:
            return task[1].fit(training[self.rows(training, task[0], context)], context)

        # One cluster at a time: their sizes differ too much to keep all cores busy side by side.
        tasks = list(enumerate(self._learners(inner)))
        parts = [fit_cluster(task, context) for task in tasks]
        scores = [list(_scores(part.choices())) for part in parts]
        if self.share_choices == "none" or not any(scores):
            return Clusters(self, tuple(parts), None)
        if inner.pinned is not None:
            return Clusters(self, tuple(parts), inner.pinned.settings.get("shared_from"))
        best = int(np.argmax([fmean(found) if found else -np.inf for found in scores]))
        kept = parts[best]
        parts.clear()  # frees the other clusters' models before their successors are built
        for number, learner in tasks:
            task = number, learner.pin(kept.choices())
            parts.append(kept if number == best else fit_cluster(task, context))
        return Clusters(self, tuple(parts), self.names[best])

    def rows(self, training: Training, cluster: int, context: Context) -> Ints:
        """The cluster's own training proteins, and those that its small classes borrow."""
        lengths = training.proteins.lengths
        edges = (0, *self.base_lengths[1:], np.inf)
        away = np.maximum(edges[cluster] - lengths, lengths + 1 - edges[cluster + 1])
        shuffled = context.random("borrowing").permutation(len(training))
        nearest = shuffled[np.argsort(away[shuffled], kind="stable")]
        borrowed = [nearest[side[nearest]][: self.min_class] for side in training.labels.matrix.T]
        return np.union1d(np.flatnonzero(away <= 0), np.concatenate(borrowed))

    def _learners(self, inner: Learner) -> list[Learner]:
        sets = VARIABLE in inner.recipe.document.get("vars", {})
        return [
            inner.part(name).override({VARIABLE: length} if sets else {})
            for name, length in zip(self.names, self.base_lengths, strict=True)
        ]


def _scores(choices: Choices) -> Iterator[float]:
    """The inner scores of the outermost searches."""
    if choices.score is not None:
        yield choices.score
    else:
        for part in choices.parts.values():
            yield from _scores(part)


@stored("length-clusters.clusters")
@attrs.frozen(eq=False)
class Clusters(Fitted):
    """A learner for each cluster of `lengths`, with the choices of `shared_from` if it is named."""

    lengths: LengthClusters
    parts: tuple[Fitted, ...]
    shared_from: str | None

    def predict(self, proteins: Proteins, context: Context) -> Scores:
        clusters = self.lengths.assign(proteins)
        members = {number: np.flatnonzero(clusters == number) for number in np.unique(clusters)}
        found = [(r, self.parts[n].predict(proteins[r], context)) for n, r in members.items()]
        return Scores.gather(found, len(proteins))

    def choices(self) -> Choices:
        parts = dict(zip(self.lengths.names, (part.choices() for part in self.parts), strict=True))
        return Choices({"shared_from": self.shared_from} if self.shared_from else {}, None, parts)
