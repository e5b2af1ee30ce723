"""The models `eukaryote`, `eukaryote-accurate` and `prokaryote`: their data and their figures.

They learn from folds 1 to 4 of deeploc2 or deeplocpro, from the model-labelled rows of swissprot,
and from constructs. A protein that swissprot marks as near a test is left out, whichever set holds
it. Fold 0 is for `figures` alone.
"""

from pathlib import Path

import pandas

import protloc

from .constructs import eukaryotic_constructs, prokaryotic_constructs
from .labelled_sets import read_set

_KINGDOMS = {"Metazoa": "animal", "Fungi": "fungi", "Viridiplantae": "plant", "Other": "eukaryote"}


def examples(name: str, data: Path) -> pandas.DataFrame:
    """The training rows: id, sequence, label, weight and, for eukaryotes, organism and membrane."""
    domain = name.removesuffix("-accurate")
    curated, weak = read_set(data, _curated_set(name)), read_set(data, "swissprot")
    near = weak[weak.near_test == "1"]
    weak = _without(_without(weak[weak.domain == domain], near), curated)
    curated = _without(curated[curated.fold != "0"], near).assign(weight=1.0)
    if domain == "prokaryote":
        # The set names the organism of its hardest rows only, so that would teach the wrong thing.
        # Most of swissprot's rows are cytoplasmic or span the membrane, and teach little.
        plain = weak.label.isin(["Cytoplasm", "Cell membrane"])
        weak = weak.assign(weight=plain.map({True: 0.2, False: 0.9}))
        weak = weak[~weak.label.str.contains(";")]
        made = prokaryotic_constructs(curated, weak, read_set(data, "signalp6"))
        return pandas.concat([curated, weak, made])[["id", "sequence", "label", "weight"]]
    curated = curated.assign(organism=curated.organism.map(_KINGDOMS))
    membrane = weak.integral.map({"1": "M", "0": "S"})
    weak = weak.assign(weight=0.5, organism="eukaryote", membrane=membrane)
    made = eukaryotic_constructs(curated, weak, read_set(data, "deeploc2_signals"))
    columns = ["id", "sequence", "label", "weight", "organism", "membrane"]
    return pandas.concat([curated, weak, made])[columns].fillna("")


def build(name: str, data: Path, jobs: int | None = None) -> protloc.Model:
    return protloc.train(f"recipe:{name}", examples(name, data).reset_index(drop=True), jobs=jobs)


def _without(rows: pandas.DataFrame, others: pandas.DataFrame) -> pandas.DataFrame:
    return rows[~rows.id.isin(others.id) & ~rows.sequence.isin(others.sequence)]


def _curated_set(name: str) -> str:
    return "deeplocpro" if name == "prokaryote" else "deeploc2"
