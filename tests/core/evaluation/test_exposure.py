"""Figures that a relative in training flatters are called optimistic, beside fair ones."""

import attrs
import numpy as np
import pytest

import protloc
from families import relative

MEMORISER = {"encoder": ["dipeptide"], "classifier": {"use": "knn", "k": 1}}


@pytest.fixture(scope="module")
def data(labelled):
    """60 strangers train. The test has near copies of 30 of them, and 40 more strangers."""
    groups = protloc.split(labelled.proteins)["group"]
    alone = labelled.proteins[np.unique(groups, return_index=True)[1]].sequences()
    texts = [text for text in alone if "X" not in text][:100]
    labels = np.random.default_rng(0).choice(["a", "b"], 100).tolist()
    copies = [relative(text, 1 - 1 / len(text)) for text in texts[:30]]
    return [*texts[:60], *copies, *texts[60:]], [*labels[:60], *labels[:30], *labels[60:]]


@pytest.fixture(scope="module")
def model(data, tmp_path_factory):
    path = tmp_path_factory.mktemp("exposure") / "memoriser.protloc"
    protloc.train(MEMORISER, data[0][:60], data[1][:60]).save(path)
    return path


SIDES = ["train"] * 60 + ["test"] * 70
WAYS = {
    "split": lambda x, y, model: protloc.evaluate(MEMORISER, x, y, split=SIDES),
    "test": lambda x, y, model: protloc.evaluate(
        MEMORISER, x[:60], y[:60], test=x[60:], test_labels=y[60:]
    ),
    "model": lambda x, y, model: protloc.evaluate(model, x[60:], y[60:]),
    "model and split": lambda x, y, model: protloc.evaluate(model, x, y, split=SIDES),
}


@pytest.mark.parametrize("way", WAYS)
def test_near_copies_are_counted_and_left_out_of_the_fair_figures(data, model, way):
    result = WAYS[way](*data, model)
    assert result.unrelated.tolist() == [False] * 30 + [True] * 40
    assert result["optimistic"] and "optimistic: 30 of the 70" in result.protocol
    fair = np.mean(np.array(result.predictions.labels[30:]) == data[1][90:])
    assert result.without_relative["n"] == 40
    assert result.without_relative["accuracy"] == pytest.approx(fair)
    assert result.accuracy == pytest.approx((30 + 40 * fair) / 70)
    assert ("sketch" in result.protocol) == (way == "model")


def test_a_fold_column_that_parts_relatives_is_optimistic_on_both_sides(data):
    result = protloc.evaluate(MEMORISER, *data, fold_column=SIDES)
    assert np.flatnonzero(~result.unrelated).tolist() == [*range(30), *range(60, 90)]
    assert result.prediction_columns()["relative_in_training"][29:31] == ["yes", "no"]


def test_a_test_of_strangers_is_not_optimistic(data, model):
    result = protloc.evaluate(model, data[0][90:], data[1][90:])
    assert not result["optimistic"] and "optimistic" not in result.protocol
    assert result.without_relative["accuracy"] == result.accuracy


def test_a_model_without_a_sketch_claims_no_fair_figures(data, model):
    old = attrs.evolve(protloc.load(model), sketch=None)
    result = protloc.evaluate(old, data[0][60:], data[1][60:])
    assert "optimistic: a model from an older protloc" in result.protocol
    assert "without_relative" not in result.figures
    assert protloc.evaluate(old, *data, split=SIDES).without_relative["n"] == 40


@pytest.mark.parametrize("part", ["encoder", "member"])
def test_a_model_inside_a_recipe_makes_even_grouped_folds_optimistic(data, model, part):
    recipe = {"encoder": [{"use": "model", "model": str(model)}], "classifier": "logistic"}
    if part == "member":
        recipe = {"combiner": [{"use": "average", "learners": [f"model:{model}", MEMORISER]}]}
    result = protloc.evaluate(recipe, data[0][60:], data[1][60:], folds=2)
    assert result["optimistic"] and result.test_proteins_with_relative == 30
    built = protloc.train(recipe, data[0][90:110], data[1][90:110])
    assert protloc.evaluate(built, data[0][60:90], data[1][60:90]).without_relative == {"n": 0}


def test_a_comparison_marks_the_model_and_gives_all_rows_the_same_fair_proteins(data, model):
    result = protloc.compare([model, MEMORISER], data[0][60:], data[1][60:], folds=2)
    table = result.columns()
    rows = {kind: row for row, kind in enumerate(table["kind"])}
    assert [table["optimistic"][rows[kind]] for kind in ("model", "recipe")] == ["yes", "no"]
    for row, name in enumerate(table["recipe"]):
        fair = np.mean(np.array(result[name].predictions.labels[30:]) == data[1][90:])
        assert table["without_relative"][row] == pytest.approx(fair)


def test_a_call_that_rests_on_an_annotated_relative_is_optimistic_unless_it_is_ignored(data):
    recipe = {"encoder": ["relatives"], "classifier": "logistic"}
    searcher = protloc.train(recipe, data[0][:60], data[1][:60])
    stranger = attrs.evolve(searcher, seen=searcher.seen[:0], sketch=searcher.sketch[:0])
    tested = data[0][60:90], data[1][60:90]
    assert protloc.evaluate(stranger, *tested).test_proteins_with_relative == 30
    assert protloc.evaluate(stranger, *tested, max_identity=0).test_proteins_with_relative == 0
    trained = protloc.evaluate(recipe, *data, split=SIDES, max_identity=0)
    assert not trained.predictions.extras["relative"].any()
