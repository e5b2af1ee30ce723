"""The public sets that the bundled models learn from."""

from pathlib import Path

import pandas

import protloc


def read_set(data: Path, name: str) -> pandas.DataFrame:
    """A set's table as text, with the column `sequence`."""
    proteins = protloc.read(data / name / "sequences.fasta.gz")
    table = pandas.read_csv(data / name / "labels.tsv", sep="\t", dtype=str, keep_default_na=False)
    sequences = dict(zip(proteins.ids, proteins.sequences(), strict=True))
    return table.assign(sequence=table.id.map(sequences))
