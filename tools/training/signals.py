"""The model `signals`, and its figures out of fold."""

from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score, matthews_corrcoef, precision_score, recall_score

import protloc
from protloc.evaluation.metrics import calibration_error
from protloc.evaluation.segments import measure_spans

from .anchor_examples import AnchorExamples
from .annotated import read_by_id, train_on
from .signal_examples import ORGANELLES, PeptideExamples
from .signal_sets import CUT_LENGTHS, KINDS, ORGANISMS

COLUMNS = ["sequence", "organism", "weight"]
PEPTIDES = [*COLUMNS, "missing_end", "signal", "peptide"]
ANCHORS = [*COLUMNS, "missing_start", "gpi", "anchor"]
DEVELOPMENT_FOLD = "0"
"""The settings were chosen on this fold of SignalP's set and of TargetP's."""

_QUICK = {"output.signal.classifier.members": 1, "output.signal.classifier.epochs": 12}
_peptides, _anchors = cache(PeptideExamples.read), cache(AnchorExamples.read)


def build(name: str, data: Path, jobs: int | None) -> protloc.Model:
    none = pd.Index([])
    rows = [peptide_rows(name, data, none), _anchors(data).without(none)[ANCHORS]]
    return train_on(name, pd.concat(rows), jobs)


def peptide_rows(name: str, data: Path, gone: pd.Index) -> pd.DataFrame:
    """The rows to train on, some of them labelled by a quick first fit."""
    examples, quick = _peptides(data), protloc.Recipe.load(_only(name, "signal", "peptide"), _QUICK)
    first = train_on(quick, examples.without(gone)[PEPTIDES], 1)
    return examples.without(gone, first)[PEPTIDES]


def figures(name: str, model: protloc.Model, data: Path) -> str:
    """Each fold is called by a fit of its own, as the shipped model has learned from them all."""
    sets = {one: read_by_id(data, one) for one in ("signalp6", "targetp2")}
    tried = pd.concat(sets.values()).query("fold == @DEVELOPMENT_FOLD").index
    lines, called = [], []
    for one, describe in ("signalp6", signalp_figures), ("targetp2", targetp_figures):
        folds = sorted(set(sets[one].fold))
        calls = pd.concat([call_peptides(name, data, one, fold) for fold in folds])
        called.append(calls.call)
        untried = calls.drop(tried, errors="ignore")
        lines += [f"{one}, out of fold:", *describe(calls), _calibration(calls)]
        lines += [f"The {len(untried):,} outside the development folds:", *describe(untried)]
    folds = sorted(set(_anchors(data).labelled.fold))
    lines.append(anchor_figures(pd.concat([call_anchors(name, data, fold) for fold in folds])))
    return "\n".join([*lines, nuclear_figures(model, data, pd.concat(called))])


def call_peptides(name: str, data: Path, of: str, fold: str) -> pd.DataFrame:
    """A fold's rows as its set holds them, with the `call` and `site` of a fit without them."""
    examples, test = _peptides(data), read_by_id(data, of).query("fold == @fold")
    rows = peptide_rows(name, data, examples.relatives_of(test.index))
    model = train_on(_only(name, "signal", "peptide"), rows, 1)
    organisms = test.organism.map(ORGANISMS)
    # TargetP is told "not a plant", which protloc can only be told as an animal or a fungus.
    organisms = organisms.mask(test.organism == "non-plant", examples.starts.organism)
    proteins = protloc.read(test.sequence).with_traits(
        organism=organisms.tolist(), missing_end=test.sequence.str.len().isin(CUT_LENGTHS)
    )
    found = model.predict(proteins, jobs=1)
    test = test.assign(kind=test.label.map(KINDS), call=found.labels)
    return test.assign(spans=found.spans, chance=found.confidence)


def call_anchors(name: str, data: Path, fold: str) -> pd.DataFrame:
    examples = _anchors(data)
    test = examples.labelled.query("fold == @fold")
    rows = examples.without(examples.relatives_of(test.index))[ANCHORS]
    proteins = protloc.read(test.sequence).with_traits(organism=test.organism.tolist())
    recipe = _only(name, "gpi", "anchor")
    # The set holds only the ends of its proteins, so nothing is known of their signal peptides.
    del recipe["output"]["gpi"]["only"], recipe["output"]["anchor"]["decoder"]["grammar"]["peptide"]
    found = train_on(recipe, rows, 1).predict(proteins, jobs=1)
    return test.assign(call=found.labels, spans=found.spans)


def signalp_figures(calls: pd.DataFrame) -> list[str]:
    lines = []
    for group, rows in calls.groupby(calls.organism.map(ORGANISMS)):
        for kind in [kind for kind in dict.fromkeys(KINDS.values()) if kind != "none"]:
            if count := (rows.kind == kind).sum():
                mcc = matthews_corrcoef(rows.kind == kind, rows.call == kind)
                lines.append(
                    f"  {group} {kind} ({count:,}): MCC {mcc:.3f}, exact site {_sites(rows, kind)}"
                )
    rows = calls.query("organism == 'EUKARYA' and benchmark == '1'")
    mcc = matthews_corrcoef(rows.kind == "sec", rows.call == "sec")
    count = (rows.kind == "sec").sum()
    lines.append(
        f"  eukaryote sec, benchmark ({count}): MCC {mcc:.3f}, exact site {_sites(rows, 'sec')}"
    )
    return lines


def targetp_figures(calls: pd.DataFrame) -> list[str]:
    return [
        f"  {kind} ({(calls.kind == kind).sum():,}): "
        f"F1 {f1_score(calls.kind == kind, calls.call == kind):.3f}, "
        f"exact site {_sites(calls, kind)}"
        for kind in ("sec", *ORGANELLES)
    ]


def anchor_figures(calls: pd.DataFrame) -> str:
    pair = calls.gpi == "anchored", calls.call == "anchored"
    anchored = calls[pair[0]]
    omegas = [spans[0].start - 1 if spans else 0 for spans in anchored.spans]
    return (
        f"netgpi, in three folds of families: recall {recall_score(*pair):.3f}, precision "
        f"{precision_score(*pair):.3f}, MCC {matthews_corrcoef(*pair):.3f}, exact site "
        f"{(anchored.omega.astype(int) == omegas).mean():.3f}."
    )


def nuclear_figures(model: protloc.Model, data: Path, out_of_fold: pd.Series) -> str:
    """False signal peptides: out of fold, and by the shipped model where no table has the row."""
    peptides, anchors, table = _peptides(data), _anchors(data), read_by_id(data, "deeploc2")
    nuclear = table[table.label == "Nucleus"]
    calls = out_of_fold[out_of_fold.index.isin(nuclear.index) & ~out_of_fold.index.duplicated()]
    seen = pd.concat([peptides.starts, peptides.pool, anchors.labelled, anchors.others]).index
    rest = nuclear.drop(seen, errors="ignore")
    labels = model.predict(rest.sequence, organism="eukaryote", jobs=1).labels
    return (
        f"Nuclear proteins of deeploc2 with a signal peptide: {calls.eq('sec').sum()} of the "
        f"{len(calls):,} in those sets, out of fold, and {labels.count('sec')} of the "
        f"{len(rest):,} that the shipped model never saw."
    )


def _calibration(calls: pd.DataFrame) -> str:
    """Of the peptides that are called. SignalP's set does not say which have a transit peptide."""
    calls = calls[calls.call.isin(set(calls.kind) - {"none"})]
    right = protloc.Labels(("right",), (calls.kind == calls.call).to_numpy()[:, None], True)
    error = calibration_error(right, calls[["chance"]].to_numpy())
    return f"  calibration error of p_signal where a peptide is called: {error:.3f}"


def _sites(rows: pd.DataFrame, kind: str) -> str:
    """The share of the peptides of a kind that get both that kind and their last residue."""
    rows = rows[rows.kind == kind]
    true = [[protloc.Span(kind, 1, int(site))] for site in rows.cleavage]
    known = [np.ones(len(sequence), dtype=bool) for sequence in rows.sequence]
    return f"{measure_spans(true, rows.spans.tolist(), known)[kind]['sites']['recall']:.3f}"


def _only(name: str, *outputs: str) -> dict[str, Any]:
    """The recipe with the outputs of one network. The two share no weights."""
    document = deepcopy(protloc.Recipe.load(name).document)
    tables = {one: {**document["output"][one], "label": one} for one in outputs}
    return {**document, "output": tables}
