"""The model `topology`, and its figures on the fold that it leaves out."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

import protloc
from protloc.evaluation.segments import measure_spans

from .annotated import read_by_id, train_on
from .topology_examples import LETTERS, TEST_FOLD, examples, letters_of, with_hard_cases

_FIRST_EPOCHS = 50


def build(name: str, data: Path, jobs: int | None) -> protloc.Model:
    rows, rest = examples(data)
    quick = protloc.Recipe.load(name, {"classifier.epochs": _FIRST_EPOCHS})
    return train_on(name, with_hard_cases(rows, rest, train_on(quick, rows, 1)), jobs)


def figures(name: str, model: protloc.Model, data: Path) -> str:
    test = test_rows(data)
    return measure(test, model.predict(test.sequence, jobs=1).spans)


def test_rows(data: Path) -> pd.DataFrame:
    """Those of the fold that TMbed's paper scores."""
    table = read_by_id(data, "tmbed")
    return table[(table.fold == TEST_FOLD) & (table.excluded == "0")]


def spans_of(letters: str) -> list[protloc.Span]:
    """The helices, strands and loops in one letter a residue."""
    names = {letter: name for name, letter in LETTERS.items()}
    runs = re.finditer("H+|B+|1+|2+", letters.upper().replace("I", "1").replace("O", "2"))
    return [protloc.Span(names[run[0][0]], run.start() + 1, run.end()) for run in runs]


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
        f"the right side for {_sides(test.iloc[helical], [called[row] for row in helical]):.3f} "
        "of a helical protein's loop residues; "
        f"{found['right']} of {found['true']} helical proteins found, and "
        f"{found['called'] - found['right']} false among {len(test) - found['true']:,} others; "
        f"{barrels['right']} of {barrels['true']} barrels found, and "
        f"{barrels['called'] - barrels['right']} false."
    )


def _sides(test: pd.DataFrame, called: Sequence[Sequence[protloc.Span]]) -> float:
    """The mean over the proteins that get a helix, of the residues that both put in a loop."""
    shares = []
    for true, spans in zip(test.residues, called, strict=True):
        letters = letters_of(spans, len(true))
        loops = [a == b for a, b in zip(true, letters, strict=True) if {a, b} <= {"1", "2"}]
        if loops and "H" in letters:
            shares.append(np.mean(loops))
    return float(np.mean(shares))
