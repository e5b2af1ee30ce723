import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

import protloc
from protloc import Labels, UserError
from protloc.data.training import assign_folds

MEMORISER = {"encoder": [{"use": "dipeptide"}], "classifier": {"use": "svm", "C": 100}}


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 15)), min_size=1), st.integers(2, 6))
def test_folds_keep_groups_whole_and_none_stays_empty(pairs, count):
    codes, groups = np.array(pairs).T
    matrix = Labels.from_codes("abc", codes).matrix
    folds = assign_folds(matrix, groups, count, np.random.default_rng(0))
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert len(set(folds)) == min(count, len(set(groups)))


def test_classes_are_spread_evenly(labelled):
    result = protloc.evaluate("tbpred-composition", labelled, identity=1.0)
    assert {tuple(labelled.labels[result.folds == n].counts) for n in range(1, 6)} == {(12,) * 5}
    assert (
        result.folds.tolist()
        == protloc.split(labelled.proteins, labelled.labels, identity=1.0)["fold"]
    )


def test_near_copies_flatter_only_random_folds(labelled):
    originals = labelled.proteins.sequences()[:100]
    copies = [sequence[start:] for start in range(3) for sequence in originals]
    labels = np.random.default_rng(0).choice(list("ab"), 100).tolist() * 3
    assert protloc.evaluate(MEMORISER, copies, labels).accuracy < 0.65
    flattered = protloc.evaluate(MEMORISER, copies, labels, random_folds=True)
    assert flattered.accuracy > 0.9 and "optimistic" in flattered.protocol


def test_leave_one_out_tests_each_protein_alone(labelled):
    result = protloc.evaluate(MEMORISER, labelled[np.arange(20)], folds="loo", identity=1.0)
    assert sorted(result.folds) == list(range(1, 21))


def test_a_split_an_independent_set_and_a_model_agree(labelled, caplog):
    marked = labelled.marked_test("split")
    by_split = protloc.evaluate(MEMORISER, labelled, split="Split")
    by_set = protloc.evaluate(MEMORISER, labelled[~marked], test=labelled[marked])
    model = protloc.train(MEMORISER, labelled, split="split")
    by_model = protloc.evaluate(model, labelled, split="split")
    assert by_split.n == 60 and "of the 60 test proteins have a close relative" in caplog.text
    for other in (by_set, by_model):
        np.testing.assert_allclose(other.predictions.scores, by_split.predictions.scores)
        assert other.confusion == by_split.confusion


def test_a_fold_column_gives_the_folds(labelled):
    result = protloc.evaluate(MEMORISER, labelled, fold_column=["x", "y", "z"] * 100)
    assert result.folds.tolist() == [1, 2, 3] * 100


def test_a_small_class_is_named_and_kept(labelled, caplog):
    names = ["Rare", *labelled.labels.names()[1:]]
    result = protloc.evaluate(MEMORISER, labelled.proteins, names, identity=1.0)
    assert "Rare (1 protein in 1 group)" in caplog.text
    assert result.n == 300 and result.classes["Rare"]["recall"] == 0


def test_a_model_matches_labels_whatever_their_case_and_punctuation(labelled, model_file):
    part = labelled[np.arange(100)]
    respelled = [f"{name.upper()}." for name in part.labels.names()]
    expected = protloc.evaluate(model_file, part).figures
    assert protloc.evaluate(model_file, part.proteins, respelled).figures == expected
    with pytest.raises(UserError, match="No label"):
        protloc.evaluate(model_file, part.proteins, ["x", "y"] * 50)


def test_test_proteins_that_are_in_training_are_counted(labelled, model_file):
    assert (
        "optimistic: 60 of the 60" in protloc.evaluate(model_file, labelled, split="split").protocol
    )
    assert "also in training" not in protloc.evaluate(MEMORISER, labelled, split="split").protocol
    again = labelled[np.r_[0:300, 0:10]]
    sides = ["train"] * 300 + ["test"] * 10
    assert "optimistic: 10 of the 10" in protloc.evaluate(MEMORISER, again, split=sides).protocol
    assert "20 of the 310" in protloc.evaluate(MEMORISER, again, fold_column=sides).protocol


def test_split_uses_the_labels_that_come_with_the_proteins(labelled, tmp_path):
    rows = zip(labelled.proteins.sequences(), labelled.labels.names(), strict=True)
    (path := tmp_path / "t.csv").write_text("sequence,label\n" + "\n".join(map(",".join, rows)))
    expected = protloc.evaluate(MEMORISER, path, identity=1.0).folds.tolist()
    assert protloc.split(path, identity=1.0)["fold"] == expected


def test_a_shared_name_means_the_recipe_once_folds_are_asked_for(labelled):
    data = (
        labelled.proteins,
        [f"{'non-' * (n != 'Secreted')}secretory" for n in labelled.labels.names()],
    )
    assert "as it is" in protloc.evaluate("secretory", *data).protocol
    assert (
        "2 stratified folds" in protloc.evaluate("secretory", *data, folds=2, identity=1.0).protocol
    )


def test_two_classes_get_areas_and_thresholds(labelled):
    result = protloc.evaluate(MEMORISER, labelled, only="Nucleus,Secreted", identity=1.0)
    assert result.positive == "Secreted" and result.roc_auc > 0.8
    at_zero = next(row for row in result.thresholds if row["threshold"] == 0)
    assert at_zero["sensitivity"] == result.classes["Secreted"]["recall"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"folds": 1}, "from 2 up"),
        ({"folds": 400, "identity": 1.0}, "cannot fill 400 folds"),
        ({"folds": 3, "split": "split"}, "Choose one"),
        ({"split": "splits"}, "Did you mean 'split'"),
        ({"split": "label"}, "must mark some rows 'test'"),
        ({"identity": 30}, "fraction"),
    ],
)
def test_an_impossible_protocol_is_refused(labelled, options, cause):
    with pytest.raises(UserError, match=cause):
        protloc.evaluate(MEMORISER, labelled, **options)


@pytest.mark.parametrize(
    ("recipe", "floor"), [("tbpred-composition", 0.82), ("tbpred-dipeptide", 0.85)]
)
def test_tbpred_reaches_its_accuracy(shared, recipe, floor):
    data = shared / "data" / "tbpred"
    result = protloc.evaluate(
        recipe, data / "sequences.fasta.gz", data / "labels.tsv", identity=1.0
    )
    assert result.accuracy >= floor


def test_a_prefix_chooses_between_a_model_and_its_recipe(labelled, caplog):
    names = [f"{'non-' * (n != 'Secreted')}secretory" for n in labelled.labels.names()]
    data = labelled.proteins[:80], names[:80]
    assert protloc.evaluate("model:secretory", *data, identity=1.0)["kind"] == "model"
    both = protloc.compare(["secretory", "model:secretory"], *data, identity=1.0, folds=2)
    assert {name: one.kind for name, one in both.evaluations.items()} == {
        **{"recipe:secretory": "recipe", "model:secretory": "model", "majority class": "baseline"}
    }
    with pytest.raises(UserError, match="--folds does not apply"):
        protloc.evaluate("model:secretory", *data, folds=2)


def test_a_model_knows_its_classes_by_their_synonyms(labelled, model_file):
    other = {"Nucleus": "nuclear", "Cytoplasm": "cytosol", "Mitochondrion": "mitochondrial"}
    names = [other.get(name, name) for name in labelled.labels.names()]
    result = protloc.evaluate(model_file, labelled.proteins, names)
    assert result.figures == protloc.evaluate(model_file, labelled).figures
    assert "nuclear as Nucleus" in " ".join(result.provenance["warnings"])


def test_an_organism_rules_locations_out_for_a_recipe_and_for_a_model(labelled):
    names = [name.replace("Mitochondrion", "Plastid") for name in labelled.labels.names()]
    for subject in (MEMORISER, protloc.train(MEMORISER, labelled.proteins, names)):
        recalls = [
            protloc.evaluate(subject, labelled.proteins, names, identity=1.0, organism=organism)
            for organism in ("plant", "animal")
        ]
        assert [one.classes["Plastid"]["recall"] > 0 for one in recalls] == [True, False]


def test_with_several_labels_each_class_has_its_f1_and_calibration_error(labelled):
    names = [name.replace("Cytoplasm", "Cytoplasm;Nucleus") for name in labelled.labels.names()]
    recipe = {"encoder": ["composition"], "classifier": "logistic", "combiner": ["one-vs-all"]}
    result = protloc.evaluate(recipe, labelled.proteins, names, identity=1.0, folds=2)
    truth, found = result.tested.labels.matrix, result.predictions
    for column, row in enumerate(result.classes.values()):
        assert row["f1"] == pytest.approx(f1_score(truth[:, column], found.called[:, column]))
        stated = found.scores[:, column]
        bins = np.minimum(stated * 10, 9).astype(int)
        gap = np.abs(np.bincount(bins, stated - truth[:, column])).sum() / 300
        assert row["calibration_error"] == pytest.approx(gap)
    assert result.first_call_accuracy == truth[range(300), found.scores.argmax(axis=1)].mean()
