"""HMMER, in this process, as a search engine."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Literal

import attrs
import numpy as np

from protloc import (
    Context,
    Engine,
    Hits,
    Ints,
    Profile,
    Proteins,
    Search,
    param,
)
from protloc_plugins.engines.databases import loaded
from protloc_plugins.engines.hit_tables import as_hits
from protloc_plugins.engines.hmmer.candidates import candidates
from protloc_plugins.engines.hmmer.rounds import Found, digital, iterate

_LARGE_DATABASE = 100_000
# HMMER takes 24 bytes for each pair of residues of a query and its hit: 30 GB for two titins.
_LONGEST_QUERY, _LONGEST_TARGET = 2000, 4000


@attrs.frozen
class Hmmer(Engine):
    """Searches as phmmer and jackhmmer do, through pyhmmer. It needs nothing installed.

    In a large database a k-mer prefilter first picks each query's candidates, and all rounds search
    those; E-values still count the whole database. Queries past 2,000 residues and targets past
    4,000 are searched in pieces. A profile is built from the last round's alignment.
    """

    prefilter: bool | Literal["auto"] = param("auto", "auto: past 100,000 residues of database.")
    candidates: int = param(300, "The most that the prefilter passes for a query.", at_least=1)

    def version(self) -> str:
        return version("pyhmmer")

    def hits(self, queries: Proteins, targets: Proteins, search: Search, context: Context) -> Hits:
        rows = []
        with context.progress.task("Searching with HMMER", len(queries)) as advance:
            for row, pieces in enumerate(self._search(queries, targets, search, context)):
                rows += [(row, *hit) for piece in pieces for hit in piece.hits]
                advance(1)
        return as_hits(rows)

    def profiles(
        self, queries: Proteins, database: Proteins | Path, search: Search, context: Context
    ) -> Iterator[tuple[int, Profile | None]]:
        targets = loaded(database, context)
        for row, pieces in enumerate(self._search(queries, targets, search, context)):
            matched = any(piece.hits for piece in pieces)
            yield row, np.concatenate([piece.profile() for piece in pieces]) if matched else None

    def _search(
        self, queries: Proteins, targets: Proteins, search: Search, context: Context
    ) -> Iterator[list[Found]]:
        """For each query in order, what each of its pieces found."""
        context = context.local
        parts, part_owners = _pieces(queries, _LONGEST_QUERY)
        pool, owners = _pieces(targets, _LONGEST_TARGET)
        large = targets.lengths.sum() > _LARGE_DATABASE
        if large if self.prefilter == "auto" else self.prefilter:
            chosen = candidates(parts, pool, self.candidates, search, context)
            everything = None
        else:
            everything = digital(pool, np.arange(len(pool)))

        def find(row: int, context: Context) -> list[Found]:
            found = []
            for part in range(*np.searchsorted(part_owners, [row, row + 1])):
                block = digital(pool, chosen[part]) if everything is None else everything
                found.append(iterate(parts[part], block, owners, search))
            return found

        return context.stream(find, range(len(queries)))


def _pieces(proteins: Proteins, longest: int) -> tuple[Proteins, Ints]:
    """Each protein in the fewest equal pieces of at most `longest`, and each piece's protein."""
    counts = -(-proteins.lengths // longest)
    owners = np.repeat(np.arange(len(proteins)), counts)
    number = np.arange(len(owners)) - np.searchsorted(owners, owners)
    lengths, counts = proteins.lengths[owners], counts[owners]
    starts, stops = lengths * number // counts, lengths * (number + 1) // counts
    return proteins[owners].segment(starts, stops), owners
