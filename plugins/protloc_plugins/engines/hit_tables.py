"""Hits from the rows that a program reports."""

from collections.abc import Iterable

import numpy as np

from protloc import Hits
from protloc_plugins.engines.programs import number_of

Hit = tuple[int, int, float, float]
"""Query, target, E-value and bit score."""


def parse_hit(line: str) -> Hit:
    """A line of those four columns, with the ids of `numbered_fasta`."""
    query, target, evalue, bits = line.split("\t")
    return number_of(query), number_of(target), float(evalue), float(bits)


def as_hits(rows: Iterable[Hit]) -> Hits:
    queries, targets, evalues, bits = np.array(list(rows), dtype=np.float64).reshape(-1, 4).T
    return Hits(queries.astype(np.int64), targets.astype(np.int64), evalues, bits)
