"""What `topology` learns from: TMbed's structures, their relatives, and a first fit's mistakes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

import protloc

from .annotated import align, carry_over, read_by_id, relatives

TEST_FOLD = "0"
LETTERS = {"helix": "H", "strand": "B", "inside": "1", "outside": "2", "signal": "S"}
FAMILY_WEIGHT = 2.0
"""What all relatives of one structure weigh together, at most: some families have hundreds."""

_OILY = "[^DEKR]{20}"
_COLUMNS = ["sequence", "residues", "weight"]


def examples(
    data: Path, folds: tuple[str, ...] = (TEST_FOLD,)
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Labelled rows, and the rest of Swiss-Prot, both without these folds and their relatives."""
    solved, pool = read_by_id(data, "tmbed"), read_by_id(data, "swissprot")
    pool = pool[pool.near_test == "0"].drop(solved.accession, errors="ignore")
    bound = (pool.integral == "1") | pool.label.str.contains("Outer membrane")
    inside = ~bound & pool.label.str.fullmatch("(?:Nucleus|Cytoplasm|;)+")
    secreted = ~bound & pool.label.isin(["Extracellular", "Periplasm"])
    pool = pool.assign(bound=bound, inside=inside)[bound | inside | secreted]
    asked = solved[(solved.label != "globular") | solved.fold.isin(folds)]
    hits = align(asked.sequence, pd.concat([solved.sequence, pool.sequence]))
    gone = relatives(hits, solved.index[solved.fold.isin(folds)])
    solved, pool = solved.drop(gone, errors="ignore"), pool.drop(gone, errors="ignore")
    membrane = solved.label != "globular"
    hits = hits[
        hits["query"].isin(solved.index[membrane]) & hits.target.isin(pool.index[pool.bound])
    ]
    hits = hits[hits.fident >= 0.25].drop_duplicates("target").set_index("target")
    family = hits.groupby("query")["query"].transform("size")
    carried = pool.loc[hits.index].assign(
        residues=[
            carry_over(solved.residues[hit["query"]], hit, len(pool.sequence[name]), "U")
            for name, hit in hits.iterrows()
        ],
        weight=(FAMILY_WEIGHT / family).clip(upper=0.7),
    )
    # A pass sees one stretch of a protein. Of the soluble ones, the long and the oily mislead most.
    oily = solved.sequence.str.contains(_OILY) | solved.residues.str.startswith("S")
    soluble = solved.sequence.str.len() / oily.map({True: 1500, False: 4000})
    solved = solved.assign(weight=soluble.mask(membrane, 1).clip(upper=1))
    decoys = pool[pool.inside & pool.sequence.str.contains(_OILY)]
    decoys = decoys.assign(residues=["1" * len(one) for one in decoys.sequence])
    decoys = decoys.assign(weight=(decoys.sequence.str.len() / 8000).clip(upper=1))
    rows = pd.concat([solved, carried, decoys])[_COLUMNS]
    return rows[rows.residues.str.contains("[^U]")], pool.drop(carried.index)


def with_hard_cases(rows: pd.DataFrame, rest: pd.DataFrame, first: protloc.Model) -> pd.DataFrame:
    """Adds soluble proteins that mislead the `first` fit, and membrane ones as it labels them."""
    found = first.predict(rest.sequence, jobs=1)
    rest = rest.assign(
        called=[*map(letters_of, found.spans, rest.sequence.str.len())],
        chance=found.scores[:, found.classes.index("helix")],
    )
    helices, lengths = rest.called.str.count("H+"), rest.sequence.str.len()
    # With three helices or more, it is the location that is wrong.
    misleading = rest[~rest.bound & (rest.chance >= 0.1) & (helices < 3)]
    misleading = misleading.assign(
        residues=[*map(_soluble, misleading.called, misleading.inside)],
        weight=(lengths / 1000).clip(0.3, 1),
    )
    spanning = rest[(rest.integral == "1") & (helices > 0)]
    spanning = spanning.assign(
        residues=spanning.called, weight=np.where(helices[spanning.index] < 3, 0.06, 0.02)
    )
    rows = pd.concat([misleading[_COLUMNS], rows, spanning[_COLUMNS]])
    return rows[~rows.index.duplicated()]


def letters_of(spans: Sequence[protloc.Span], length: int) -> str:
    """One letter a residue, with U where there is no span."""
    letters = np.full(length, "U")
    for span in spans:
        letters[span.start - 1 : span.end] = LETTERS[span.name]
    return "".join(letters)


def _soluble(called: str, inside: bool) -> str:
    """In a secreted protein, an oily start is the signal peptide. Its end is left open."""
    if inside:
        return "1" * len(called)
    peptide = max(called[:30].rfind("H"), called[:30].rfind("S"), 2) - 2
    return ("S" * peptide + "U" * 20).ljust(len(called), "2")[: len(called)]
