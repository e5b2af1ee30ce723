"""The contract of search engines, which find homologues and build profiles from them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar, TypeAlias

import attrs
import numpy as np
from numpy.typing import NDArray

from protloc.contracts.plugin import Plugin
from protloc.data.arrays import Floats, Ints
from protloc.data.proteins import Proteins
from protloc.running.context import Context

Profile: TypeAlias = NDArray[np.int8]
"""A PSSM of shape (residues, 20): log-odds in half bits, with columns in `ALPHABET`'s order."""


@attrs.frozen
class Search:
    """Up to `iterations` rounds, each built on the last one's hits of at most `evalue`."""

    evalue: float = 0.001
    iterations: int = 1
    best_only: bool = False
    """Whether only each query's best hit will be used, so that others may be left out."""


@attrs.frozen(eq=False)
class Hits:
    """Row `queries[i]` of the queries found row `targets[i]` of the targets, in any order."""

    queries: Ints
    targets: Ints
    evalues: Floats
    bits: Floats


class Engine(Plugin, ABC):
    """A search program. Queries are whole proteins, each with a known residue.

    A query's result must not depend on the other queries, nor on the number of cores.
    """

    kind: ClassVar[str] = "engine"

    @abstractmethod
    def version(self) -> str:
        """What keeps cached results of different releases apart. UserError if it is missing."""

    @abstractmethod
    def hits(self, queries: Proteins, targets: Proteins, search: Search, context: Context) -> Hits:
        """The hits of each query's last round."""

    @abstractmethod
    def profiles(
        self, queries: Proteins, database: Proteins | Path, search: Search, context: Context
    ) -> Iterator[tuple[int, Profile | None]]:
        """Each query's row and its profile after the last round, or None without hits.

        They come as they are ready, in any order, so that an interrupted job keeps its work.
        A path is a FASTA file, or a BLAST or MMseqs2 database.
        """
