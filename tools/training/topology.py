"""The model `topology`, and its figures on the fold that it leaves out."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

import protloc
from protloc.evaluation.segments import measure_spans

from .annotated import read_by_id, train_on
from .topology_examples import TEST_FOLD, examples

_CROSSINGS = {"H": "helix", "B": "strand"}


def build(name: str, data: Path, jobs: int | None) -> protloc.Model:
    return train_on(name, examples(data), jobs)


def figures(name: str, model: protloc.Model, data: Path) -> str:
    test = test_rows(data)
    return measure(test, model.predict(test.sequence, jobs=1).spans)


def test_rows(data: Path) -> pd.DataFrame:
    """Those of the fold that TMbed's paper scores."""
    table = read_by_id(data, "tmbed")
    return table[(table.fold == TEST_FOLD) & (table.excluded == "0")]


def spans_of(letters: str) -> list[protloc.Span]:
    """The helices and strands in one letter a residue."""
    runs = re.finditer("H+|B+", letters.upper())
    return [protloc.Span(_CROSSINGS[run[0][0]], run.start() + 1, run.end()) for run in runs]


def measure(test: pd.DataFrame, called: Sequence[Sequence[protloc.Span]]) -> str:
    """Helices are counted in the helical proteins, and false proteins among all others."""
    known = [np.array([*letters]) != "U" for letters in test.residues]
    columns = [*map(spans_of, test.residues)], called, known
    everywhere = measure_spans(*columns)
    helical = np.flatnonzero(test.label == "alpha")
    helices = measure_spans(*([one[row] for row in helical] for one in columns))["helix"][
        "segments"
    ]
    found, barrels = everywhere["helix"]["proteins"], everywhere["strand"]["proteins"]
    return (
        f"Helix recall {helices['recall']:.3f} and precision {helices['precision']:.3f}; "
        f"{found['right']} of {found['true']} helical proteins found, and "
        f"{found['called'] - found['right']} false among {len(test) - found['true']:,} others; "
        f"{barrels['right']} of {barrels['true']} barrels found, and "
        f"{barrels['called'] - barrels['right']} false."
    )
