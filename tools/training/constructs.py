"""Proteins with a sorting signal added or taken off, labelled by rule as experiments would.

In natural proteins a signal always comes with a body that suits it, so nothing tells a model that
it is the signal that decides, nor that a near relative with other ends may be elsewhere. Signals
and bodies come from training rows only.
"""

import re

import numpy as np
import pandas

import protloc

_CHANGED = 0.03
"""The share of a body's residues that are replaced, so that its source counts as a relative."""

_RETENTION, _STRONG_PTS1 = ("KDEL", "HDEL"), "[SAC][KRH][LM]$"


class _Workbench:
    """Collects constructs. The bodies are soluble cytoplasmic proteins of the bundled reference."""

    def __init__(self, weak: pandas.DataFrame) -> None:
        usable = (weak.label == "Cytoplasm") & (weak.integral == "0")
        self.bodies = weak.sequence[usable & weak.sequence.str.len().between(100, 700)].tolist()
        self.random = np.random.default_rng(0)
        self.rows: list[dict[str, object]] = []

    def body(self) -> str:
        return self.changed(self.bodies[self.random.integers(len(self.bodies))].lstrip("M"))

    def changed(self, sequence: str) -> str:
        letters = np.array(list(sequence))
        places = self.random.choice(len(letters), round(_CHANGED * len(letters)), replace=False)
        letters[places] = self.random.choice(list(protloc.ALPHABET), len(places))
        return "".join(letters)

    def some(self, donors: pandas.DataFrame, count: int) -> list[pandas.Series]:
        rows = np.resize(self.random.permutation(len(donors)), count)
        return [donors.iloc[row] for row in rows]

    def add(self, sequence: str, label: str, donor: pandas.Series) -> None:
        name, organism = f"construct{len(self.rows) + 1}", donor.get("organism", "")
        self.rows.append(
            {"id": name, "sequence": sequence, "label": label, "organism": organism, "weight": 1.0}
        )

    def move_peptides(self, donors: pandas.DataFrame, fused: int, removed: int) -> None:
        """An N-terminal peptide takes a body with it, and its own protein stays without it."""
        for donor in self.some(donors, fused):
            self.add(
                donor.sequence[: donor.end + self.random.integers(4)] + self.body(),
                donor.label,
                donor,
            )
        # Databases list many short secreted peptides without their signal.
        for donor in self.some(donors[donors.sequence.str.len() - donors.end > 150], removed):
            self.add("M" + self.changed(donor.sequence[donor.end :]), "Cytoplasm", donor)


def eukaryotic_constructs(
    curated: pandas.DataFrame, weak: pandas.DataFrame, signals: pandas.DataFrame
) -> pandas.DataFrame:
    """From the `signals` that deeploc2_signals marks in the `curated` rows."""
    bench = _Workbench(weak)
    secreted = _donors(curated, signals, "1", "Extracellular")
    bench.move_peptides(secreted, 200, 120)
    bench.move_peptides(_donors(curated, signals, "3", "Mitochondrion"), 150, 150)
    bench.move_peptides(_donors(curated, signals, "4", "Plastid"), 70, 70)
    for donor in bench.some(secreted, 70):
        cargoes = [donor.sequence[: donor.end + 2] + bench.body(), bench.changed(donor.sequence)]
        retained = bench.random.choice(cargoes) + bench.random.choice(_RETENTION)
        bench.add(retained, "Endoplasmic reticulum", donor)
    for donor in bench.some(secreted[secreted.sequence.str.len() > 150], 360):
        # Without a signal peptide, a protein never meets the receptor, whatever its body is like.
        bodies = [bench.body(), bench.changed(donor.sequence[donor.end :])]
        body = bench.random.choice(bodies, p=[0.7, 0.3])
        bench.add("M" + body + bench.random.choice(_RETENTION), "Cytoplasm", donor)
    peroxisomal = _donors(curated, signals, "8", "Peroxisome")
    for donor in bench.some(peroxisomal[peroxisomal.sequence.str.contains(_STRONG_PTS1)], 130):
        tail = donor.sequence[-bench.random.integers(3, 9) :]
        bench.add("M" + bench.body() + tail, "Peroxisome", donor)
    nuclear = _donors(curated, signals, "6", "Nucleus")
    basic = [
        len(re.findall("[KR]", one.sequence[one.start : one.end])) for one in nuclear.itertuples()
    ]
    for donor in bench.some(nuclear[np.array(basic) >= 4], 200):
        parts = [donor.sequence[donor.start : donor.end], bench.body()]
        bench.add("M" + "".join(bench.random.permutation(parts)), "Nucleus", donor)
    for donor in bench.some(secreted, 200):  # a tag that is no signal changes nothing
        parts = [bench.body()[: bench.random.integers(4, 30)], bench.body()]
        bench.add("M" + "".join(bench.random.permutation(parts)), "Cytoplasm", donor)
    return pandas.DataFrame(bench.rows)


def prokaryotic_constructs(
    curated: pandas.DataFrame, weak: pandas.DataFrame, signals: pandas.DataFrame
) -> pandas.DataFrame:
    """From the Sec signal peptides that signalp6 marks in the training rows."""
    bench, rows = _Workbench(weak), pandas.concat([curated, weak])
    for location in ("Periplasm", "Extracellular"):
        bench.move_peptides(_donors(rows, signals, "S", location), 70, 50)
    return pandas.DataFrame(bench.rows)


def _donors(
    rows: pandas.DataFrame, signals: pandas.DataFrame, mark: str, label: str
) -> pandas.DataFrame:
    """The `rows` of this label that have such a signal, with its `start` and `end`."""
    marked = signals.loc[signals.residues.str.contains(mark), ["id", "sequence", "residues"]]
    found = rows[rows.label == label].merge(marked, on="id", suffixes=("", "_marked"))
    found = found[[*map(str.startswith, found.sequence, found.sequence_marked)]]
    spans = [re.search(f"{mark}+", residues).span() for residues in found.residues]
    return found.assign(start=[start for start, _ in spans], end=[end for _, end in spans])
