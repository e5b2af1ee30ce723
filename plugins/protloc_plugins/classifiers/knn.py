"""Nearest neighbours."""

from typing import ClassVar, Literal

import attrs
import numpy as np

from protloc import (
    Bools,
    Context,
    Features,
    FittedClassifier,
    Floats,
    Scores,
    Training,
    param,
    stored,
)
from protloc_plugins.classifiers.scaling import SCALE_DOC, Scale, ScalingClassifier

_CELLS = 2**21
"""Distances held at once."""


@attrs.frozen
class Knn(ScalingClassifier):
    """The vote of the k nearest training proteins. It gives each class's share of the vote.

    Proteins as near as the k-th vote too, so the order of the training set never matters. The
    model file holds the features of every training protein.
    """

    multilabel: ClassVar[bool] = True
    classes_apart: ClassVar[bool] = True
    weighs_rows: ClassVar[bool] = True

    scale: Scale = param("standard", SCALE_DOC)
    k: int = param(5, "The number of neighbours.", at_least=1)
    metric: Literal["euclidean", "cosine"] = param(
        "euclidean", "cosine: the distance between the rows scaled to length 1."
    )
    vote: Literal["distance", "equal"] = param(
        "distance", "distance: a neighbour's vote weighs 1 / distance."
    )

    @property
    def gives_probabilities(self) -> bool:
        return True

    def fit_scaled(self, values: Floats, training: Training, context: Context) -> "Neighbours":
        if training.weights is not None:
            counted = training.weights > 0
            values, training = values[counted], training[counted]
        points, k = _points(values, self.metric), min(self.k, len(values))
        members = training.labels.matrix
        return Neighbours(points, members, k, self.metric, self.vote, training.weights)


@stored("knn.neighbours")
@attrs.frozen(eq=False)
class Neighbours(FittedClassifier):
    """The training `points`, and the classes that each is a member of."""

    points: Floats
    members: Bools
    k: int
    metric: str
    vote: str
    weights: Floats | None = None

    def score(self, features: Features, context: Context) -> Scores:
        queries = _points(features.dense(), self.metric)
        sizes = np.einsum("ij,ij->i", self.points, self.points)
        shares = np.empty((len(queries), self.members.shape[1]))
        step = max(_CELLS // len(self.points), 1)
        for first in range(0, len(queries), step):
            shares[first : first + step] = self._vote(queries[first : first + step], sizes)
        return Scores(shares, probabilities=True)

    def _vote(self, queries: Floats, sizes: Floats) -> Floats:
        own = np.einsum("ij,ij->i", queries, queries)
        squares = (-2 * queries) @ self.points.T
        squares += sizes
        # Distances from a matrix product carry rounding error that depends on the batch.
        slack = 1e-12 * (own + sizes.mean()) + 1e-300
        reach = np.partition(squares, self.k - 1, axis=1)[:, self.k - 1] + slack
        rows, voters = np.nonzero(squares <= reach[:, None])
        weights = np.ones(len(rows))
        if self.vote == "distance":
            distances = squares[rows, voters] + own[rows]
            same = distances <= slack[rows]
            weights = 1 / np.sqrt(np.where(same, 1e-12 * slack[rows], distances))
        if self.weights is not None:
            weights *= self.weights[voters]
        votes = np.zeros((len(queries), self.members.shape[1]))
        np.add.at(votes, rows, weights[:, None] * self.members[voters])
        return votes / np.bincount(rows, weights, len(queries))[:, None]


def _points(values: Floats, metric: str) -> Floats:
    if metric != "cosine":
        return values
    lengths = np.linalg.norm(values, axis=1, keepdims=True)
    unit: Floats = values / np.where(lengths > 0, lengths, 1)
    return unit
