"""Feature selection, learned from the training rows."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from protloc import (
    Bools,
    Context,
    Encoder,
    Features,
    Floats,
    Ints,
    Proteins,
    Training,
    UserError,
    fit_encoders,
    param,
    run_encoders,
    stored,
)
from protloc_plugins.encoders.wrapping import WrappingEncoder


@attrs.frozen
class Select(WrappingEncoder):
    """Keeps the features of other encoders that best tell the training classes apart.

    `keep` features, in their first order and under their own names. They are ranked by the share
    of their variance that lies between the classes, which is the order of the ANOVA F statistic;
    with several labels a protein, by its mean over each class against the rest. The ranking is
    learned anew inside each training fold. Wide sparse k-mers are ranked without being made dense.
    """

    keep: int = param(100, "The most features to keep.", at_least=1)

    @property
    def learns(self) -> bool:
        return True

    def encode(self, proteins: Proteins, context: Context) -> Features:
        raise UserError("'select' needs labelled proteins. Use it in a recipe with a classifier.")

    def fit(self, training: Training, context: Context) -> tuple[Encoder, Features]:
        encoders, features = fit_encoders(self.encoders, training, context)
        values, width = features.values, len(features.names)
        if features.sparse:
            # A column that no training protein fills can stand in for any other such.
            candidates = np.union1d(values.indices, np.arange(min(self.keep, width)))
            values = _sparse_columns(values, candidates)
        else:
            candidates = np.arange(width)
        merits = _explained_variance(values, training.labels.matrix, training.labels.multilabel)
        best = np.argsort(-merits.round(12), kind="stable")[: self.keep]
        fitted = Selected(encoders, np.sort(candidates[best]), width)
        return fitted, fitted.cut(features)


@stored("select.selected")
@attrs.frozen(eq=False)
class Selected(Encoder):
    """These `columns` of the `width` features of fitted encoders."""

    encoders: tuple[Encoder, ...]
    columns: Ints
    width: int

    def encode(self, proteins: Proteins, context: Context) -> Features:
        return self.cut(run_encoders(self.encoders, proteins, context))

    def cut(self, features: Features) -> Features:
        features.require_width(self.width, "'select'")
        if features.sparse:
            values = _sparse_columns(features.values, self.columns)
        else:
            values = features.values.take(self.columns, axis=1)
        names: Sequence[str] = [features.names[column] for column in self.columns.tolist()]
        edges = np.cumsum([0, *(width for _, width in features.blocks)])
        kept = np.diff(np.searchsorted(self.columns, edges)).tolist()
        blocks = tuple(zip((name for name, _ in features.blocks), kept, strict=True))
        return attrs.evolve(features, values=values, names=names, blocks=blocks)


def _sparse_columns(values: Any, columns: Ints) -> Any:
    """values[:, columns] for sorted columns, without SciPy's array as long as a whole row."""
    places = np.minimum(np.searchsorted(columns, values.indices), len(columns) - 1)
    kept = columns[places] == values.indices
    pointers = np.append(0, np.cumsum(kept))[values.indptr]
    return type(values)(
        (values.data[kept], places[kept], pointers), (values.shape[0], len(columns))
    )


def _explained_variance(values: Any, members: Bools, multilabel: bool) -> Floats:
    count, sizes = len(members), members.sum(axis=0)
    if isinstance(values, np.ndarray):
        values = values - values[0]  # so that a constant column's variance is exactly 0
    means = values.sum(axis=0) / count
    total = (values * values).sum(axis=0) - count * means**2
    excess = values.T @ members.astype(np.float64) - np.outer(means, sizes)
    divisors = sizes * (1 - sizes / count) if multilabel else sizes
    between = (excess**2 / np.where(divisors > 0, divisors, np.inf)).sum(axis=1)
    merits: Floats = between / np.where(total > 1e-12 * count * means**2, total, np.inf)
    return merits
