"""The public sets as tables, and the alignments that say which of their proteins are related."""

import os
import subprocess
import tempfile
from pathlib import Path

import joblib
import pandas as pd

import protloc

from .labelled_sets import read_set

_remembered = joblib.Memory(os.environ.get("PROTLOC_TRAINING_CACHE"), verbose=0).cache


def read_by_id(data: Path, name: str) -> pd.DataFrame:
    return read_set(data, name).set_index("id")


def align(queries: pd.Series, targets: pd.Series) -> pd.DataFrame:
    """The pairs that MMseqs2 aligns with an E-value under 0.001, whatever their identity."""
    return _search(_fasta(queries), _fasta(targets))


def relatives(hits: pd.DataFrame, ids: pd.Index) -> pd.Index:
    """These proteins, and all that are aligned with one of them in either direction."""
    found = [hits.target[hits["query"].isin(ids)], hits["query"][hits.target.isin(ids)]]
    return ids.union(pd.concat(found).unique())


def carry_over(residues: str, hit: pd.Series, length: int, unknown: str) -> str:
    """The labels of a query's residues on those of the target that are aligned with them."""
    source = iter(residues[hit.qstart - 1 :])
    columns = [unknown if letter == "-" else next(source) for letter in hit.qaln]
    aligned = "".join(each for each, letter in zip(columns, hit.taln, strict=True) if letter != "-")
    return (unknown * (hit.tstart - 1) + aligned).ljust(length, unknown)


def _fasta(sequences: pd.Series) -> str:
    return "".join(f">{name}\n{sequence}\n" for name, sequence in sequences.sort_index().items())


@_remembered
def _search(queries: str, targets: str) -> pd.DataFrame:
    columns = ["query", "target", "fident", "bits", "qstart", "tstart", "qaln", "taln"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "queries.fasta").write_text(queries)
        Path(folder, "targets.fasta").write_text(targets)
        command = "mmseqs easy-search queries.fasta targets.fasta hits.tsv work -v 1 -e 0.001"
        options = ["--threads", str(joblib.cpu_count()), "--format-output", ",".join(columns)]
        subprocess.run([*command.split(), *options], cwd=folder, check=True)
        hits = pd.read_csv(Path(folder, "hits.tsv"), sep="\t", names=columns, keep_default_na=False)
    return hits.sort_values(["bits", "query", "target"], ascending=False, ignore_index=True)


def train_on(recipe: object, rows: pd.DataFrame, jobs: int | None) -> protloc.Model:
    """Fit a recipe to a table, as `protloc train RECIPE TABLE` does."""
    with tempfile.TemporaryDirectory() as folder:
        rows.to_csv(path := Path(folder, "examples.tsv"), sep="\t", index_label="id")
        return protloc.train(recipe, path, jobs=jobs)
