import json

import attrs
import numpy as np
import pytest

import protloc
from protloc.evaluation.bootstrap import intervals
from protloc.evaluation.comparison import BASELINE, Comparison


def recipe(name, encoder="composition", **classifier):
    classifier = {"use": "logistic", **classifier}
    return {"name": name, "encoder": [{"use": encoder}], "classifier": classifier}


@pytest.fixture(scope="module")
def ranked(labelled):
    return protloc.compare([recipe("size", "length"), recipe("counts")], labelled, identity=1.0)


def evaluation_of(right, groups):
    """Two classes in turn, called right where `right` says."""
    count = len(right)
    labels = protloc.Labels.from_codes(("a", "b"), np.arange(count) % 2)
    proteins = protloc.read(["MKV"] * count)
    scores = protloc.Scores((labels.matrix == right[:, None]).astype(float))
    found = protloc.Predictions.from_scores(list(proteins.ids), labels.classes, scores, False)
    tested = protloc.Training.of(proteins, labels, groups)
    return protloc.Evaluation("made", "made up", tested, np.ones(count), found, {}, {"seed": 0})


def test_the_interval_of_unrelated_proteins_is_the_binomial_one():
    low, high = intervals(evaluation_of(np.arange(400) < 320, np.arange(400)))["accuracy"]
    half = 1.96 * np.sqrt(0.8 * 0.2 / 400)
    assert (low, high) == pytest.approx((0.8 - half, 0.8 + half), abs=0.006)


def test_relatives_add_no_certainty():
    right = np.arange(100) < 80
    alone = intervals(evaluation_of(right, np.arange(100)))
    copied = intervals(evaluation_of(right.repeat(10), np.arange(100).repeat(10)))
    assert copied["accuracy"] == pytest.approx(alone["accuracy"])


def test_a_class_that_is_never_called_has_no_interval_for_its_precision():
    found = intervals(evaluation_of(np.arange(40) % 2 == 0, np.arange(40)))
    assert np.isnan(found["b", "precision"]).all()
    assert found["b", "recall"] == (0, 0)


def test_pairing_finds_a_difference_that_the_separate_intervals_hide():
    rows = np.arange(200)
    pair = {"a": evaluation_of(rows < 148, rows), "b": evaluation_of(rows < 140, rows)}
    comparison = Comparison(pair, "accuracy")
    assert comparison.interval("a")[0] < comparison.interval("b")[1]
    assert comparison.difference("a", "b").value == pytest.approx(0.04)
    assert comparison.difference("a", "b").verdict == "better"
    assert comparison.difference("b", "a").verdict == "worse"


def test_a_lead_of_one_protein_among_many_disagreements_is_not_clear():
    rows = np.arange(200)
    pair = {"a": evaluation_of(rows < 141, rows), "b": evaluation_of(rows >= 60, rows)}
    assert Comparison(pair, "accuracy").columns()["verdict"][1] == "no clear difference"


def test_a_recipe_does_not_differ_from_itself_even_if_it_samples(labelled):
    sampling = recipe("x") | {"combiner": [{"use": "one-vs-one", "balance": "undersample"}]}
    result = protloc.compare([sampling, sampling], labelled[:200], identity=1.0, folds=2)
    assert attrs.astuple(result.difference("x", "x #2")) == (0, 0, 0)
    assert result.columns()["verdict"] == ["best", "no difference", "worse"]


def test_each_recipe_scores_what_evaluate_gives_it(ranked, labelled):
    assert list(ranked.evaluations) == ["counts", "size", BASELINE]
    assert ranked["counts"].figures == (
        protloc.evaluate(recipe("counts"), labelled, identity=1.0).figures
    )


def test_every_pair_is_in_the_figures(ranked):
    pairs = [(one["first"], one["second"]) for one in ranked.figures["differences"]]
    assert pairs == [("counts", "size"), ("counts", BASELINE), ("size", BASELINE)]


def test_the_baseline_learns_its_majority_from_training_proteins_alone(labelled):
    labels = ["a"] * 20 + ["b"] * 10 + ["a"] * 10 + ["b"] * 30
    split = ["train"] * 30 + ["test"] * 40
    proteins = labelled.proteins[:70]
    result = protloc.compare([recipe("x")], proteins, labels, split=split, identity=1.0)
    assert result[BASELINE].accuracy == 0.25


def test_recipes_share_their_encodings(labelled, monkeypatch):
    composition, encoded = type(protloc.create("composition")), []
    encode = composition.encode

    def counting(self, proteins, context):
        encoded.append(len(proteins))
        return encode(self, proteins, context)

    monkeypatch.setattr(composition, "encode", counting)
    protloc.compare([recipe("a", C=1), recipe("b", C=2)], labelled, identity=1.0, folds=2)
    assert sum(encoded) == 300


@pytest.mark.parametrize(
    ("recipes", "metric", "message"),
    [
        ([], "mcc", "at least one"),
        ([recipe("x")], "acuracy", "Did you mean 'accuracy'"),
        ([recipe("x"), recipe("y", "compositon")], "mcc", "Did you mean 'composition'"),
    ],
)
def test_mistakes_are_refused_before_the_data_is_read(recipes, metric, message):
    with pytest.raises(protloc.UserError, match=message):
        protloc.compare(recipes, "absent.fasta", metric=metric)


def test_the_command_ranks_by_the_metric_asked_for(cli, examples, tmp_path):
    data = "--on", examples / "proteins.fasta", "--labels", examples / "labels.tsv"
    options = "--identity", 1, "--folds", 2, "--metric", "mcc", "--report", tmp_path / "r.html"
    done = cli("compare", "tbpred-composition", "tbpred-composition", *data, *options, "--json")
    figures = json.loads(done.stdout)
    assert figures["metric"] == "mcc"
    assert [one["verdict"] for one in figures["differences"]] == ["no difference", *["better"] * 2]
    assert "There is no difference between" in (tmp_path / "r.html").read_text()
