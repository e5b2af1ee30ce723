"""The models `eukaryote`, `eukaryote-accurate` and `prokaryote`: their data and their figures.

They learn from folds 1 to 4 of deeploc2 or deeplocpro, from the model-labelled rows of swissprot,
and from constructs. A protein that swissprot marks as near a test is left out, whichever set holds
it. Fold 0 is for `figures` alone.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas
from sklearn.metrics import f1_score

import protloc
from protloc.evaluation.metrics import calibration_error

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


def figures(name: str, model: protloc.Model, data: Path) -> str:
    """The card's figures on fold 0: without relatives, and with each of two kinds."""
    test = read_set(data, _curated_set(name)).query("fold == '0'")
    with tempfile.TemporaryDirectory() as folder:
        natural = examples(name, data).query("~id.str.startswith('construct')")
        natural[["id", "sequence", "label"]].to_csv(
            path := Path(folder, "own.tsv"), sep="\t", index=False
        )
        protocols = {
            "Without relatives": model.with_max_identity(0),
            "With relatives among its training proteins only": model.with_settings(
                {"reference": path}
            ),
            "With all bundled relatives below 70% identity": model.with_max_identity(0.7),
        }
        lines = [f"{words}: {_measured(one, test)}" for words, one in protocols.items()]
    about = (
        f"On the {len(test):,} proteins of fold 0 of {_curated_set(name)}, with no organism given."
    )
    return "\n".join([about, *lines])


def _measured(model: protloc.Model, test: pandas.DataFrame) -> str:
    found = model.predict(test[["id", "sequence"]], jobs=1)
    truth = np.array([[one in label.split(";") for one in model.classes] for label in test.label])
    f1 = f1_score(truth, found.called, average=None)
    error = max(
        calibration_error(protloc.Labels((one,), truth[:, [n]], True), found.scores[:, [n]])
        for n, one in enumerate(model.classes)
    )
    if model.multilabel:
        first = f"micro F1 {f1_score(truth, found.called, average='micro'):.3f}"
        membrane = (found.to_pandas().p_membrane >= 0.5).to_numpy()
        last = f"membrane or not, {np.mean(membrane == (test.membrane == 'M')):.1%} right"
    else:
        right, hard = (truth & found.called).any(axis=1), (test.benchmark == "1").to_numpy()
        first = f"accuracy {right.mean():.3f}"
        last = f"accuracy {right[hard].mean():.3f} on the {hard.sum()} benchmark proteins"
    each = ", ".join(f"{one} {value:.2f}" for one, value in zip(model.classes, f1, strict=True))
    return (
        f"{first}, macro F1 {f1.mean():.3f}, greatest calibration error of a class {error:.3f}; "
        f"{last}. F1: {each}."
    )


def _without(rows: pandas.DataFrame, others: pandas.DataFrame) -> pandas.DataFrame:
    return rows[~rows.id.isin(others.id) & ~rows.sequence.isin(others.sequence)]


def _curated_set(name: str) -> str:
    return "deeplocpro" if name == "prokaryote" else "deeploc2"
