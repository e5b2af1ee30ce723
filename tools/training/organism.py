"""The model `organism`, from the sets that say whose proteins they hold.

Fold 0 of deeploc2 and deeplocpro, and swissprot's rows near them, are left out.
"""

from pathlib import Path

import numpy as np
import pandas

import protloc

from .labelled_sets import read_set

_KINDS = {
    "Metazoa": "animal",
    "Fungi": "fungi",
    "Viridiplantae": "plant",
    "Other": "other",
    "negative": "gram-negative",
    "positive": "gram-positive",
    "archaea": "archaea",
}
_PLACES = {"Extracellular": "outside", "Periplasm": "outside", "Cell wall": "outside"}
_PLACES |= dict.fromkeys(("Cell membrane", "Outer membrane"), "membrane")
_MOST_OF_A_STRATUM = 1500


def examples(data: Path) -> pandas.DataFrame:
    """id, sequence, label (the domain), eukaryote and prokaryote (the kind), weight and fold."""
    swissprot = read_set(data, "swissprot")
    kinds = read_set(data, "signalp6").set_index("id").organism.str.lower()
    table = pandas.concat(
        [
            read_set(data, "deeplocpro").assign(domain="prokaryote"),
            read_set(data, "deeploc2").assign(domain="eukaryote"),
            swissprot[swissprot.near_test == "0"].assign(fold="", organism=""),
        ]
    )
    table = table.drop_duplicates("id").set_index("id")
    kinds = kinds[~kinds.index.duplicated()].reindex(table.index)
    kind = table.organism.map(_KINDS).fillna(kinds.map(_KINDS)).fillna("")
    table.loc[kind.isin(["gram-negative", "gram-positive", "archaea"]), "domain"] = "prokaryote"
    for domain in ("eukaryote", "prokaryote"):
        table[domain] = kind.where(table.domain == domain, "")
    table = table.assign(weight=1.0)
    learned = table.fold != "0"
    table.loc[learned, "weight"] = _weights(table[learned]).where(
        table.prokaryote[learned] == "", 1.0
    )
    table = table.assign(label=table.domain).reset_index()
    return table[["id", "sequence", "label", "eukaryote", "prokaryote", "weight", "fold"]]


def _weights(table: pandas.DataFrame) -> pandas.Series:
    """Weights under which a protein's length, place and lack of relatives say little of its domain.

    Curated prokaryotic proteins are mostly well-known enzymes, so a model would otherwise take the
    short, secreted and unknown proteins of a bacterium for a eukaryote's.
    """
    proteins = protloc.read(table.sequence.tolist())
    training = protloc.Training.of(proteins, protloc.Labels.from_names(table.domain))
    found = np.zeros(len(table), dtype=bool)
    for domain in ("eukaryote", "prokaryote"):
        rows = (table.domain == domain).to_numpy()
        search = protloc.create("relatives", reference=f"swissprot-2014_01-{domain}", ceilings=[1])
        found[rows] = search.fit(training[rows], protloc.Context())[1].columns["relative"] != ""
    strata = [
        np.digitize(proteins.lengths, [100, 200, 400, 800]),
        table.label.str.split(";").str[0].map(_PLACES).fillna("inside").to_numpy(),
        found,
    ]
    is_eukaryote = table.domain == "eukaryote"
    eukaryotes, prokaryotes = (
        one.groupby(strata).transform("sum") for one in (is_eukaryote, ~is_eukaryote)
    )
    wanted = (2 * np.minimum(eukaryotes, prokaryotes) + 20).clip(upper=_MOST_OF_A_STRATUM)
    return (wanted / eukaryotes.where(is_eukaryote, prokaryotes)).clip(upper=1)


def build(name: str, data: Path, jobs: int | None) -> protloc.Model:
    table = examples(data)
    return protloc.train(name, table[table.fold != "0"], jobs=jobs)


def figures(name: str, model: protloc.Model, data: Path) -> str:
    table = examples(data)
    table, lines = table[table.fold == "0"], []
    for ceiling, words in ((0.7, "with relatives below 70% identity"), (0, "without relatives")):
        right = model.predict(table, max_identity=ceiling).labels == table.label
        shares = right.groupby(table.label).mean()
        lines.append(
            f"On fold 0 of deeploc2 and deeplocpro, {words}: the right domain for "
            f"{shares.eukaryote:.1%} of eukaryotic and {shares.prokaryote:.1%} of prokaryotic "
            "proteins, each judged alone."
        )
    return "\n".join(lines)
