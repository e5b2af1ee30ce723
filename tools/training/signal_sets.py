"""The four sets with peptides and anchors, joined by accession, and Swiss-Prot beside them."""

from pathlib import Path

import numpy as np
import pandas as pd

from .annotated import read_by_id

KINDS = {
    **{"NO_SP": "none", "SP": "sec", "LIPO": "lipoprotein", "TAT": "tat"},
    **{"TATLIPO": "tat-lipoprotein", "PILIN": "pilin", "noTP": "none", "mTP": "mitochondrial"},
    **{"cTP": "plastid", "luTP": "thylakoid"},
}
ORGANISMS = {
    **{"EUKARYA": "eukaryote", "NEGATIVE": "gram-negative", "POSITIVE": "gram-positive"},
    **{"ARCHAEA": "archaea", "non-plant": "eukaryote", "plant": "plant", "Other": "eukaryote"},
    **{"Metazoa": "animal", "Fungi": "fungi", "Viridiplantae": "plant"},
    **{"Animal": "animal", "Plant": "plant", "eukaryote": "eukaryote", "prokaryote": "prokaryote"},
}
EUKARYOTES = ["eukaryote", "animal", "fungi", "plant"]
CUT_LENGTHS = [70, 200]
"""SignalP's and TargetP's sets hold only this many residues of each protein."""


def read_starts(data: Path) -> pd.DataFrame:
    """The proteins whose start is labelled, whole where another set has the rest.

    Where the sets disagree TargetP's label holds, as SignalP's knows no transit peptides.
    """
    located, swissprot = read_by_id(data, "deeploc2"), read_by_id(data, "swissprot")
    sorting = read_by_id(data, "deeploc2_signals")
    sorting = sorting[sorting.residues.str.startswith("1")]
    sorting = sorting.assign(label="SP", cleavage=sorting.residues.str.count("1").astype(str))
    sets = {"targetp2": read_by_id(data, "targetp2"), "signalp6": read_by_id(data, "signalp6")}
    table = pd.concat({**sets, "deeploc2_signals": sorting}, names=["set"]).reset_index("set")
    table = table[~table.index.duplicated()]
    whole = located.sequence.combine_first(swissprot.sequence).reindex(table.index).fillna("")
    joined = np.array([a.startswith(b) for a, b in zip(whole, table.sequence, strict=True)])
    organisms = located.organism.reindex(table.index).replace("Other", None)
    helical = sets["signalp6"].residues.str.contains("M")
    return pd.DataFrame(
        {
            "set": table.set,
            "sequence": whole.where(joined, table.sequence),
            "missing_end": ~joined & table.sequence.str.len().isin(CUT_LENGTHS),
            "organism": organisms.fillna(table.organism).map(ORGANISMS),
            "signal": table.label.map(KINDS),
            "cleavage": pd.to_numeric(table.cleavage).fillna(0).astype(int),
            "location": located.label.reindex(table.index).fillna(""),
            "membrane": helical.reindex(table.index, fill_value=False),
        }
    )


def read_located(data: Path) -> pd.DataFrame:
    """Swiss-Prot's proteins with a first methionine, but none near a test of the locations."""
    located, table = read_by_id(data, "deeploc2"), read_by_id(data, "swissprot")
    table = table[(table.near_test == "0") & table.sequence.str.startswith("M")]
    return pd.DataFrame(
        {
            "sequence": table.sequence,
            "missing_end": False,
            "organism": located.organism.reindex(table.index).fillna(table.domain).map(ORGANISMS),
            "location": located.label.reindex(table.index).fillna(table.label),
            "membrane": table.integral == "1",
        }
    )
