"""Labelled proteins as a database: what a query's best hit says of its class."""

from typing import Self

import attrs
import numpy as np

from protloc import Bools, Codes, Context, Floats, Ints, Proteins, Training, stored
from protloc_plugins.engines.searching import Searching
from protloc_plugins.similarity.packing import packed, unpacked


@stored("best-hit.labelled-database")
@attrs.frozen(eq=False)
class LabelledDatabase:
    """Sequences, with `labels[protein, class]`, and the plugin whose settings search them."""

    searcher: Searching
    codes: Codes
    lengths: Ints
    labels: Bools

    @classmethod
    def of(cls, searcher: Searching, training: Training) -> Self:
        return cls(searcher, *packed(training.proteins), training.labels.matrix)

    def look_up(self, queries: Proteins, context: Context) -> tuple[Bools, Bools, Floats]:
        """Whether each query has a hit, the best one's row of labels, and its bit score."""
        rows, bits = self.searcher.best_hits(queries, unpacked(self.codes, self.lengths), context)
        labels = np.zeros((len(rows), self.labels.shape[1]), dtype=bool)
        found = rows >= 0
        labels[found] = self.labels[rows[found]]
        return found, labels, bits
