"""The rows from which `signals` learns GPI anchors: the last residues of proteins."""

from pathlib import Path
from typing import Self

import attrs
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from .annotated import align, read_by_id, relatives
from .signal_sets import EUKARYOTES, ORGANISMS, read_located

END = 100
FOLDS = 3


@attrs.frozen(eq=False)
class AnchorExamples:
    """NetGPI's rows, with a `fold` that keeps relatives together, and further negatives."""

    labelled: pd.DataFrame
    others: pd.DataFrame
    hits: pd.DataFrame

    @classmethod
    def read(cls, data: Path) -> Self:
        table, pool = read_by_id(data, "netgpi"), read_located(data)
        omega, lengths = pd.to_numeric(table.omega).fillna(0).astype(int), table.sequence.str.len()
        labelled = table.assign(
            organism=table.organism.map(ORGANISMS),
            gpi=table.label.map({"GPI": "anchored", "non-GPI": "unanchored"}),
            anchor=[*map(_by_residue, omega, lengths)],
            weight=table.label.map({"GPI": 1, "non-GPI": 0.5}),
        )
        # NetGPI's negatives are all secretory. A proteome also has tails that span a membrane.
        pool = pool[pool.organism.isin(EUKARYOTES)].drop(table.index, errors="ignore")
        pool = pool[~pool.location.str.contains("Cell membrane|Extracellular|Vacuole")]
        oily = pool.sequence.str[-30:].str.contains("[^DEKRNQH]{12}")
        others = pd.concat([pool[oily], pool[~oily].sample(1500, random_state=0)])
        others = others.assign(sequence=others.sequence.str[-END:], gpi="unanchored", weight=0.25)
        others = others.assign(anchor=["." * len(one) for one in others.sequence])
        hits = align(labelled.sequence, pd.concat([labelled.sequence, others.sequence]))
        return cls(labelled.assign(fold=_folds(labelled.index, hits)), others, hits)

    def relatives_of(self, test: pd.Index) -> pd.Index:
        return relatives(self.hits, test)

    def without(self, gone: pd.Index) -> pd.DataFrame:
        rows = pd.concat([self.labelled, self.others]).drop(gone, errors="ignore")
        return rows.assign(missing_start=rows.sequence.str.len() == END).rename("{}-end".format)


def _by_residue(omega: int, length: int) -> str:
    return ("." * (omega - 1) + "w").ljust(length, "G") if omega else "." * length


def _folds(ids: pd.Index, hits: pd.DataFrame) -> list[str]:
    hits = hits[hits.target.isin(ids)]
    pairs = ids.get_indexer(hits["query"]), ids.get_indexer(hits.target)
    _, families = connected_components(coo_array((hits.bits, pairs), shape=(len(ids),) * 2))
    return [str(family % FOLDS) for family in families]
