import json

import numpy as np
import pytest
import tomli

import protloc
from protloc import UserError
from protloc.evaluation.comparison import BASELINE


@pytest.fixture(scope="module")
def recipe(examples):
    return {"name": "helices", **tomli.loads((examples / "helices.toml").read_text())}


@pytest.fixture(scope="module")
def helices(examples):
    """The sequences and their labels by residue."""
    lines = (examples / "helices.fasta").read_text().splitlines()
    return lines[1::3], lines[2::3]


@pytest.fixture(scope="module")
def result(recipe, examples):
    return protloc.evaluate(recipe, examples / "helices.fasta", folds=2)


def test_residues_segments_and_sites_are_counted_from_the_labels(result, helices):
    text = "".join(helices[1])
    assert (result.n, result.residues) == (80, len(text) - text.count("U"))
    assert result.classes["helix"]["support"] == text.count("H")
    assert result.segments["helix"]["true"] == text.count(".H") == 160
    assert result.sites["helix"]["true"] == 320 and result.proteins["helix"]["true"] == 64
    assert result.segment_f1 == result.segments["helix"]["f1"] > 0.6 > result.site_f1


def test_the_accuracy_by_residue_is_that_of_the_called_spans(result, helices):
    right = []
    for labels, spans in zip(helices[1], result.predictions.spans, strict=True):
        inside = {place for span in spans for place in range(span.start, span.end + 1)}
        right += [(n in inside) == (one == "H") for n, one in enumerate(labels, 1) if one != "U"]
    assert result.accuracy == pytest.approx(np.mean(right))


def test_shuffled_labels_give_chance(recipe, helices):
    # Each protein comes with a near copy, so that any leak across folds would be learned.
    texts = [text[:60] for text in helices[0] if len(text) >= 60][:24]
    starts = np.random.default_rng(0).integers(4, 36, len(texts))
    labels = [("." * start + "H" * 20).ljust(60, ".") for start in starts]
    data = texts + [text[:-1] for text in texts], labels + [one[:-1] for one in labels]
    settings = {"classifier.C": 100}
    assert abs(protloc.evaluate(recipe, *data, folds=4, settings=settings).mcc) < 0.3
    assert protloc.evaluate(recipe, *data, folds=4, settings=settings, random_folds=True).mcc > 0.4


def test_a_split_an_independent_set_and_a_model_agree(recipe, helices):
    (texts, labels), sides = helices, ["train"] * 40 + ["test"] * 40
    by_split = protloc.evaluate(recipe, texts, labels, split=sides)
    known = texts[:40], labels[:40]
    by_set = protloc.evaluate(recipe, *known, test=texts[40:], test_labels=labels[40:])
    by_model = protloc.evaluate(protloc.train(recipe, *known), texts[40:], labels[40:])
    for other in (by_set, by_model):
        assert (other.confusion, other.segments) == (by_split.confusion, by_split.segments)


def test_each_output_is_measured_on_the_proteins_that_have_its_label(labelled, tmp_path):
    names = labelled.labels.names()
    secreted = ["" if row % 3 else f"{name == 'Secreted'}" for row, name in enumerate(names)]
    rows = zip(labelled.proteins.sequences(), ["", *names[1:]], secreted, strict=True)
    (path := tmp_path / "t.csv").write_text("\n".join(["sequence,label,out", *map(",".join, rows)]))
    recipe = {"encoder": ["composition"], "classifier": "logistic"}
    recipe["output"] = {"location": {}, "exported": {"label": "out"}}
    for subject, options in ((recipe, {"folds": 2}), (protloc.train(recipe, path), {})):
        result = protloc.evaluate(subject, path, identity=1.0, **options)
        further = result.outputs["exported"]
        assert (result.n, further.n) == (299, 100)
        assert further.accuracy == np.mean(np.array(further.predictions.labels) == secreted[::3])
        assert result.figures["outputs"]["exported"]["roc_auc"] > 0.7


def test_recipes_are_ranked_by_segments_above_a_baseline_without_any(recipe, helices):
    narrow = recipe | {"name": "narrow", "encoder": [{"use": "window", "width": 1}]}
    ranked = protloc.compare([narrow, recipe], *helices, folds=2, identity=1.0, metric="segment_f1")
    assert set(ranked.evaluations) == {"helices", "narrow", BASELINE}
    assert ranked[BASELINE].segment_f1 == 0 and ranked[BASELINE].classes["loop"]["recall"] == 1
    assert ranked.difference("helices", BASELINE).verdict == "better"
    with pytest.raises(UserError, match="do not read the same"):
        other = recipe | {"output": {"helices": {"per": "residue"}}}
        protloc.compare([recipe, other], *helices, identity=1.0)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"tolerance": -1}, "from 0 up"),
        ({"threshold": 0.5}, "a decoder calls"),
        ({"positive": "helics"}, "Did you mean 'helix'"),
        ({"organism": "plnt"}, "Did you mean 'plant'"),
        ({"max_identity": 70}, "fraction"),
    ],
)
def test_an_impossible_option_is_refused(recipe, helices, options, cause):
    with pytest.raises(UserError, match=cause):
        protloc.evaluate(recipe, *helices, identity=1.0, **options)


def test_the_command_states_its_tolerance(cli, examples, tmp_path):
    files = examples / "helices.toml", examples / "helices.fasta"
    options = "--folds", 2, "--identity", 1, "--tolerance", 0, "--predictions", tmp_path / "p.tsv"
    figures = json.loads(cli("evaluate", *files, *options, "--json").stdout)
    assert figures["tolerance"] == 0 and figures["segment_f1"] < figures["site_f1"]
    row = (tmp_path / "p.tsv").read_text().splitlines()[2].split("\t")
    assert "helix:" in row[1] and row[3].startswith("helix:")
