"""The model `organism`, from the sets that say whose proteins they hold, and three genomes.

Curated bacterial proteins are mostly well-known enzymes, so a model of those alone takes much of a
real proteome for a eukaryote's. The genomes come from Debian's package ragout-examples, and need
`apt-get` and `prodigal`. Fold 0 of deeploc2 and deeplocpro is left out, with its relatives in
swissprot and the genomes.
"""

import gzip
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas

import protloc
from protloc.learning.grouping import DEFAULT_IDENTITY, have_relatives

from .labelled_sets import read_set

_KINDS = {
    "eukaryote": {
        "metazoa": "animal",
        "fungi": "fungi",
        "viridiplantae": "plant",
        "other": "other",
    },
    "prokaryote": {"negative": "gram-negative", "positive": "gram-positive", "archaea": "archaea"},
}
_GENOMES = {
    "S.Aureus/references/N315": "positive",
    "V.Cholerae/references/O395": "negative",
    "H.Pylori/references/G27": "negative",
}


def examples(data: Path) -> pandas.DataFrame:
    """id, sequence, label (the domain), eukaryote and prokaryote (the kind), weight and fold."""
    bacterial = read_set(data, "deeplocpro").assign(label="prokaryote", weight=0.7)
    weak = read_set(data, "swissprot").query("near_test == '0' and domain == 'prokaryote'")
    genes = _genes()
    tested = protloc.read(bacterial.query("fold == '0'").sequence.tolist())
    near = have_relatives(protloc.read(genes), tested, DEFAULT_IDENTITY, protloc.Context())
    table = pandas.concat(
        [
            read_set(data, "deeploc2").assign(label="eukaryote", weight=0.7),
            bacterial,
            weak.assign(label="prokaryote", weight=0.2),
            genes[~near].assign(label="prokaryote", weight=1.0),
        ]
    )
    table = table.drop_duplicates("id").fillna("").reset_index(drop=True)
    named = read_set(data, "signalp6").drop_duplicates("id").set_index("id").organism
    organisms = table.organism.where(table.organism != "", table.id.map(named)).str.lower()
    for domain, kinds in _KINDS.items():
        table[domain] = organisms.map(kinds).where(table.label == domain).fillna("")
    table.loc[table.prokaryote != "", "weight"] = 1.0
    return table[["id", "sequence", "label", *_KINDS, "weight", "fold"]]


def build(name: str, data: Path, jobs: int | None = None) -> protloc.Model:
    table = examples(data).query("fold != '0'")
    return protloc.train(f"recipe:{name}", _with_pieces(table), jobs=jobs)


def figures(name: str, model: protloc.Model, data: Path) -> str:
    sets = {"eukaryote": "deeploc2", "prokaryote": "deeplocpro"}
    table = pandas.concat(read_set(data, one).assign(label=label) for label, one in sets.items())
    table, lines = table.query("fold == '0'").drop_duplicates("id").reset_index(drop=True), []
    for ceiling, words in ((0.7, "With relatives below 70% identity"), (0, "Without relatives")):
        right = table.label == model.predict(table.sequence.tolist(), max_identity=ceiling).labels
        shares = right.groupby(table.label).mean()
        lines.append(
            f"{words}: the right domain for {shares.eukaryote:.1%} of eukaryotic and "
            f"{shares.prokaryote:.1%} of prokaryotic proteins."
        )
    return "\n".join(["On fold 0 of deeploc2 and deeplocpro, each protein alone.", *lines])


def _genes() -> pandas.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        unpack = "apt-get download -qq ragout-examples && dpkg -x *.deb ."
        subprocess.run(unpack, shell=True, cwd=folder, check=True)
        tables = []
        for name, organism in _GENOMES.items():
            genome = Path(folder, "usr/share/doc/ragout/examples", f"{name}.fasta.gz").read_bytes()
            command = ["prodigal", "-q", "-o", "genes.gbk", "-a", "genes.faa"]
            subprocess.run(command, input=gzip.decompress(genome), cwd=folder, check=True)
            genes = protloc.read(Path(folder, "genes.faa"))
            columns = {"id": genes.ids, "sequence": genes.sequences(), "organism": organism}
            tables.append(pandas.DataFrame(columns))
    return pandas.concat(tables, ignore_index=True)


def _with_pieces(table: pandas.DataFrame) -> pandas.DataFrame:
    """With a random stretch of some proteins, as a transcriptome or a metagenome gives them."""
    pieces, random = table.sample(frac=0.2, random_state=0), np.random.default_rng(0)
    lengths = random.integers(40, 200, len(pieces))
    starts = random.integers(np.maximum(pieces.sequence.str.len() - lengths, 1))
    cut = [one[at : at + n] for one, at, n in zip(pieces.sequence, starts, lengths, strict=True)]
    pieces = pieces.assign(id=pieces.id + ".piece", sequence=cut)
    return pandas.concat([table, pieces], ignore_index=True)
