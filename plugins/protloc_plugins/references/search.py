"""Searching a reference, less the proteins that a query must not see."""

import numpy as np

from protloc import Context, Floats, Ints, Proteins, accession
from protloc_plugins.references import Reference
from protloc_plugins.similarity.hits import HIT_COLUMNS, Limits, find_hits
from protloc_plugins.similarity.index_files import kept_index
from protloc_plugins.similarity.lookup import Index, index_proteins

_LIMITS = Limits(agreement=10, least_match=40, evalue=1e-3, hits=25, misses=5)
_ITSELF = 0.99  # a hit more alike than this is the protein again, or what it was cut from
_LARGE = 8_000_000  # residues from which an index holds every second 5-mer, and is kept on disk
_QUERIES_A_TASK = 64
_HIDDEN, _NOBODY = -1, -2


def search_reference(
    reference: Reference,
    queries: Proteins,
    ceilings: Floats,
    near_test: bool,
    keep_index: bool,
    context: Context,
) -> tuple[Ints, Ints]:
    """The query of each hit, and the hits as `find_hits` gives them.

    No hit is more alike than its query's ceiling. A `held_out` query sees neither itself, by
    accession or by sequence, nor the proteins marked `near_test`.
    """
    rows = np.flatnonzero(ceilings > 0)
    if not len(rows):
        return rows, np.empty((0, HIT_COLUMNS), np.int64)
    index = context.cache.get(
        ("index", reference.fingerprint), lambda: _index(reference, keep_index, context)
    )
    held_out = queries.trait("held_out")
    ceilings = np.where(held_out, np.minimum(ceilings, _ITSELF), ceilings)
    owners, own = np.arange(len(reference.lengths)), np.full(len(queries), _NOBODY)
    if held_out.any():
        number = {name: row for row, name in enumerate(reference.accessions)}
        owners = np.array([number[name] for name in reference.accessions])
        own[held_out] = [number.get(accession(name), _NOBODY) for name in queries.ids[held_out]]
    unmarked = np.where(reference.near_test, _HIDDEN, owners)

    def find(first: int, context: Context) -> list[Ints]:
        found = []
        for row in rows[first : first + _QUERIES_A_TASK]:
            query = queries.codes[queries.starts[row] : queries.ends[row]]
            visible = owners if near_test and not held_out[row] else unmarked
            found.append(find_hits(index, query, visible, own[row], ceilings[row], _LIMITS))
        return found

    parts = context.local.map(find, range(0, len(rows), _QUERIES_A_TASK), "Finding relatives")
    hits = [found for part in parts for found in part]
    return np.repeat(rows, [len(found) for found in hits]), np.concatenate(hits)


def _index(reference: Reference, keep: bool, context: Context) -> Index:
    large = reference.lengths.sum() > _LARGE

    def build() -> Index:
        return index_proteins(reference.proteins(), 2 if large else 1)

    return kept_index(reference.fingerprint, build, context) if keep and large else build()
