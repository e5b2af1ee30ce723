"""Searching a reference, less the proteins that a query must not see."""

import numpy as np

from protloc import Context, Floats, Ints, Proteins
from protloc.toolbox import accession
from protloc_plugins.references import Reference
from protloc_plugins.similarity.hits import HIT_COLUMNS, find_hits
from protloc_plugins.similarity.index_files import kept_index
from protloc_plugins.similarity.lookup import Index, batches, index_proteins, spaced
from protloc_plugins.similarity.matches import QUERY_RESIDUES

_ITSELF = 0.99  # a hit more alike than this is the protein again, or what it was cut from
_LARGE = 8_000_000  # residues from which an index holds every second 5-mer, and is kept on disk
_HIDDEN, _NOBODY = -1, -2


def search_reference(
    reference: Reference,
    queries: Proteins,
    ceilings: Floats,
    near_test: bool,
    keep_index: bool,
    context: Context,
) -> Ints:
    """Hits as `find_hits` gives them, in the order of the queries.

    No hit is more alike than its query's ceiling. A `held_out` query sees neither itself, by
    accession or by sequence, nor the proteins marked `near_test`.
    """
    rows = np.flatnonzero(ceilings > 0)
    if not len(rows):
        return np.empty((0, HIT_COLUMNS), np.int64)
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

    def find(rows: Ints, context: Context) -> Ints:
        visible = owners if near_test and not held_out[rows[0]] else unmarked
        hits = find_hits(index, queries[rows], visible, own[rows], ceilings[rows])
        hits[:, 0] = rows[hits[:, 0]]
        return hits

    kinds = rows[held_out[rows]], rows[~held_out[rows]]
    tasks = [kind[n] for kind in kinds for n in batches(queries.lengths[kind], QUERY_RESIDUES)]
    hits = np.concatenate(context.local.map(find, tasks, "Finding relatives"))
    return hits[np.argsort(hits[:, 0], kind="stable")]


def _index(reference: Reference, keep: bool, context: Context) -> Index:
    large = reference.lengths.sum() > _LARGE

    def build() -> Index:
        return index_proteins(spaced(reference.proteins()), every=2 if large else 1)

    return kept_index(reference.fingerprint, build, context) if keep and large else build()
