"""The model `organism`, from the sets that say whose proteins they hold.

Fold 0 of deeploc2 and deeplocpro, and swissprot's rows near them, are left out.
"""

from pathlib import Path

import numpy as np
import pandas

import protloc

_KINDS = {
    "Metazoa": "animal",
    "Fungi": "fungi",
    "Viridiplantae": "plant",
    "Other": "other",
    "negative": "gram-negative",
    "positive": "gram-positive",
    "archaea": "archaea",
}
_FROM_SWISSPROT = 14_000


def _set(data: Path, name: str) -> pandas.DataFrame:
    proteins = protloc.read(data / name / "sequences.fasta.gz")
    table = pandas.read_csv(data / name / "labels.tsv", sep="\t", dtype=str, index_col="id")
    return table.assign(sequence=pandas.Series(proteins.sequences(), proteins.ids))


def examples(data: Path) -> pandas.DataFrame:
    """id, sequence, label (the domain), eukaryote and prokaryote (the kind), and test."""
    eukaryotes, prokaryotes = _set(data, "deeploc2"), _set(data, "deeplocpro")
    swissprot, kinds = _set(data, "swissprot"), _set(data, "signalp6").organism.str.lower()
    kinds = kinds[kinds.isin(_KINDS) & ~kinds.index.duplicated()]
    more = swissprot[(swissprot.domain == "prokaryote") & (swissprot.near_test == "0")]
    more = more.drop(prokaryotes.index, errors="ignore")
    chosen = more.index.isin(kinds.index)
    more = pandas.concat([more[chosen], more[~chosen].sample(_FROM_SWISSPROT, random_state=0)])
    prokaryotes = pandas.concat([prokaryotes, more])
    known = prokaryotes.organism.fillna(kinds.reindex(prokaryotes.index))
    table = pandas.concat(
        [
            eukaryotes.assign(label="eukaryote", eukaryote=eukaryotes.organism.map(_KINDS)),
            prokaryotes.assign(label="prokaryote", prokaryote=known.map(_KINDS)),
        ]
    )
    table = table.assign(test=table.fold == "0").reset_index()
    return table[["id", "sequence", "label", "eukaryote", "prokaryote", "test"]].fillna("")
