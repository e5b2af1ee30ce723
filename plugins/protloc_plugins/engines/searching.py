"""Plugins that search, and their cached searches."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from protloc import (
    UNKNOWN,
    Context,
    Engine,
    Floats,
    Ints,
    Profile,
    Proteins,
    Search,
    UserError,
    create,
    param,
)
from protloc.toolbox import fingerprint, some
from protloc_plugins.disk_cache import DiskCache
from protloc_plugins.similarity.packing import packed, unpacked

_QUERIES_A_TASK = 256

_FORMAT = 2
"""Raise this when a search would now give another result."""


@attrs.frozen(slots=False)
class Searching:
    """The parameters of a search, for an encoder or a classifier."""

    engine: Engine = param(
        attrs.Factory(lambda: create("hmmer")), "hmmer (the default), embedded, blast or mmseqs."
    )
    iterations: int = param(3, "The most rounds of the search.", at_least=1, at_most=100)
    evalue: float = param(0.001, "The largest E-value of a hit.", at_least=1e-100, at_most=1000)

    def depends_on(self) -> Any:
        try:
            return self.engine.version()
        except UserError:  # a search says so, if it comes to one
            return None

    def best_hits(
        self, queries: Proteins, targets: Proteins, context: Context
    ) -> tuple[Ints, Floats]:
        """For each query, the row of the target with the highest score or -1, and that score."""

        def find() -> bytes:
            ours, theirs = (np.flatnonzero(one.has_known_residue()) for one in (queries, targets))
            best = np.tile([-1.0, 0.0], (len(queries), 1))
            if len(ours) and len(theirs):
                search = attrs.evolve(self._search, best_only=True)
                hits = self.engine.hits(queries[ours], targets[theirs], search, context)
                order = np.lexsort((hits.targets, hits.evalues, -hits.bits, hits.queries))
                firsts = order[np.unique(hits.queries[order], return_index=True)[1]]
                rows = ours[hits.queries[firsts]]
                best[rows, 0], best[rows, 1] = theirs[hits.targets[firsts]], hits.bits[firsts]
            return best.astype("<f8").tobytes()

        key = fingerprint(self._settings(context), packed(queries), packed(targets))
        kept = context.cache.get(key, lambda: DiskCache.open("hits", context).get(key, find))
        rows, bits = np.frombuffer(kept, "<f8").reshape(-1, 2).T
        return rows.astype(np.int64), bits

    def searched_profiles(
        self, proteins: Proteins, database: Proteins | Path, content: str, context: Context
    ) -> list[Profile | None]:
        """Each protein's profile in the database whose fingerprint is `content`, or None."""
        cache = DiskCache.open(f"profiles/{fingerprint(self._settings(context), content)}", context)
        keys = [fingerprint(codes) for codes in proteins.as_bytes()]
        usable = proteins.has_known_residue()
        kept = {key: cache.read(key) if ok else b"" for key, ok in zip(keys, usable, strict=True)}
        todo = list({key: row for row, key in enumerate(keys) if kept[key] is None}.values())
        if todo:
            queries = proteins[todo]
            lengths = queries.lengths
            with context.progress.task("Building profiles", len(todo)) as advance:
                for row, profile in self._build(queries, database, context):
                    if profile is not None and profile.shape != (lengths[row], UNKNOWN):
                        raise UserError(
                            f"The engine's profile of {some([queries.ids[row]])} has the shape "
                            f"{profile.shape}, for {lengths[row]:,} residues. Try another engine."
                        )
                    entry = b"" if profile is None else profile.astype(np.int8).tobytes()
                    cache.write(keys[todo[row]], entry)
                    kept[keys[todo[row]]] = entry
                    advance(1)
        return [
            np.frombuffer(found, np.int8).reshape(-1, UNKNOWN) if (found := kept[key]) else None
            for key in keys
        ]

    def _build(
        self, queries: Proteins, database: Proteins | Path, context: Context
    ) -> Iterator[tuple[int, Profile | None]]:
        """The engine's profiles, which on a cluster are built in chunks by the workers."""
        if context.cluster is None:
            yield from self.engine.profiles(queries, database, self._search, context)
            return

        def build(chunk: Proteins, context: Context) -> list[tuple[int, Profile | None]]:
            return list(self.engine.profiles(chunk, database, self._search, context))

        firsts = range(0, len(queries), _QUERIES_A_TASK)
        chunks = (unpacked(*packed(queries[first : first + _QUERIES_A_TASK])) for first in firsts)
        for first, built in zip(firsts, context.stream(build, chunks), strict=True):
            yield from ((first + row, profile) for row, profile in built)

    @property
    def _search(self) -> Search:
        return Search(self.evalue, self.iterations)

    def _settings(self, context: Context) -> tuple[object, ...]:
        version = context.cache.get(("version", fingerprint(self.engine)), self.engine.version)
        return _FORMAT, self.engine, version, self._search
