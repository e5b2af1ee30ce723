"""What `topology` learns from: TMbed's structures, and their labels carried over to relatives."""

from pathlib import Path

import pandas as pd

from .annotated import align, carry_over, read_by_id, relatives

TEST_FOLD = "0"
FAMILY_WEIGHT = 2.0
"""What all relatives of one structure weigh together, at most: some families have hundreds."""

_OILY = "[^DEKR]{20}"


def examples(data: Path, folds: tuple[str, ...] = (TEST_FOLD,)) -> pd.DataFrame:
    """The rows to train on, without these folds and their relatives."""
    solved, swissprot = read_by_id(data, "tmbed"), read_by_id(data, "swissprot")
    pool = swissprot[swissprot.near_test == "0"].drop(solved.accession, errors="ignore")
    bound = (pool.integral == "1") | pool.label.str.contains("Outer membrane")
    inside = ~bound & pool.label.str.fullmatch("(?:Nucleus|Cytoplasm|;)+")
    pool = pool.assign(inside=inside)[bound | (inside & pool.sequence.str.contains(_OILY))]
    asked = solved[(solved.label != "globular") | (solved.fold == TEST_FOLD)]
    hits = align(asked.sequence, pd.concat([solved.sequence, pool.sequence]))
    gone = relatives(hits, solved.index[solved.fold.isin(folds)])
    solved, pool = solved.drop(gone, errors="ignore"), pool.drop(gone, errors="ignore")
    membrane = solved.label != "globular"
    hits = hits[
        hits["query"].isin(solved.index[membrane]) & hits.target.isin(pool.index[~pool.inside])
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
    decoys = pool[pool.inside]
    decoys = decoys.assign(residues=["1" * len(one) for one in decoys.sequence])
    decoys = decoys.assign(weight=(decoys.sequence.str.len() / 8000).clip(upper=1))
    rows = pd.concat([solved, carried, decoys])[["sequence", "residues", "weight"]]
    return rows[rows.residues.str.contains("[^U]")]
