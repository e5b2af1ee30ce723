"""An iterated search after PSI-BLAST, in this process."""

from collections.abc import Iterator
from pathlib import Path

import attrs
import numpy as np

from protloc import UNKNOWN, Context, Engine, Hits, Profile, Proteins, Search
from protloc_plugins.engines.databases import loaded
from protloc_plugins.engines.hit_tables import Hit, as_hits
from protloc_plugins.profiles.log_odds import GAP, alignment_profile
from protloc_plugins.similarity.bias import bias_of, plain_profile
from protloc_plugins.similarity.lookup import Spaced, spaced
from protloc_plugins.similarity.scan import lay_out, scan
from protloc_plugins.similarity.substitution import GAPPED_K, GAPPED_LAMBDA, bit_scores

_MOST_HITS = 500
_RESIDUES_A_NAT = 4.5  # how much longer an alignment by chance gets as it gets rarer
_CALIBRATION = 0.5  # with this, shuffled proteins get about as many hits as from BLAST


@attrs.frozen
class Embedded(Engine):
    """Searches as PSI-BLAST does, in this process. It needs nothing installed.

    Each round scans every diagonal of the database with the last round's profile, aligns the
    promising ones with gaps, and builds a profile from up to 500 hits. E-values allow for biased
    composition. The database is held in memory.
    """

    def version(self) -> str:
        return "3"

    def hits(self, queries: Proteins, targets: Proteins, search: Search, context: Context) -> Hits:
        theirs = spaced(targets)

        def find(row: int, context: Context) -> list[Hit]:
            return _iterate(queries, row, theirs, search)[0]

        found = context.local.map(find, range(len(queries)), "Searching")
        return as_hits(hit for hits in found for hit in hits)

    def profiles(
        self, queries: Proteins, database: Proteins | Path, search: Search, context: Context
    ) -> Iterator[tuple[int, Profile | None]]:
        theirs = spaced(loaded(database, context))

        def build(row: int, context: Context) -> tuple[int, Profile | None]:
            return row, _iterate(queries, row, theirs, search)[1]

        return context.local.stream(build, range(len(queries)))


def _iterate(
    queries: Proteins, row: int, targets: Spaced, search: Search
) -> tuple[list[Hit], Profile | None]:
    """The hits of the last round for one query, and their profile."""
    ours = spaced(queries[row])
    query, profile, bias = ours.codes[1:-1], plain_profile(ours)[1:-1], bias_of(ours)[1:-1, None]
    space = _search_space(len(query), targets)
    least = np.log(GAPPED_K * space / search.evalue) / GAPPED_LAMBDA
    seen: set[int] = set()
    for _ in range(search.iterations):
        found = np.array(scan(query, profile, profile - bias, targets, least), dtype=np.int64)
        if not len(found):
            return [], None
        found = found[np.argsort(-found[:, 1], kind="stable")]
        bests = np.sort(np.unique(found[:, 0], return_index=True)[1])[:_MOST_HITS]
        rows, scores = found[bests, :2].T
        found = found[np.isin(found[:, 0], rows)][::-1].copy()
        found[:, 1] = 1 + np.searchsorted(np.sort(rows), found[:, 0])
        columns = np.full((1 + len(rows), len(query)), GAP, np.uint8)
        columns[0] = query
        lay_out(query, profile, targets, found, columns)
        profile[:, :UNKNOWN] = alignment_profile(columns)
        if seen.issuperset(rows.tolist()):
            break
        seen.update(rows.tolist())
    bits = bit_scores(scores)
    hits = zip(rows.tolist(), (space * 2.0**-bits).tolist(), bits.tolist(), strict=True)
    return [(row, *hit) for hit in hits], profile[:, :UNKNOWN].copy()


def _search_space(length: int, targets: Spaced) -> float:
    """The pairs of places at which an alignment can start, which are not those near an end."""
    size = len(targets.codes)
    edge = _RESIDUES_A_NAT * max(np.log(GAPPED_K * length * size), 0)
    starts = max(length - edge, length / 4) * max(size - edge * len(targets.starts), size / 4)
    return float(_CALIBRATION * starts)
