import numpy as np
import pytest

import protloc
from protloc import Context, Labels, Training

TUNE = {
    "use": "tune",
    "stages": [{"grid": {"indices": ["KYTJ820101", "KLEP840101", "FASG760101"]}}],
}


def recipe(*inner, **parameters):
    return {
        "vars": {"base_length": 1, "indices": "KYTJ820101"},
        "encoder": [{"use": "aaindex-profile", "parts": "$base_length", "indices": "$indices"}],
        "classifier": {"use": "svm"},
        "combiner": [*inner, {"use": "length-clusters", **parameters}],
    }


def of_lengths(lengths):
    return protloc.read(["W" * length for length in lengths])


def test_a_protein_belongs_to_the_largest_base_length_that_it_reaches():
    strata = protloc.create("length-clusters").strata(of_lengths([6, 149, 150, 449, 450, 35_000]))
    assert {name: np.flatnonzero(rows).tolist() for name, rows in strata.items()} == {
        "length 1 to 149": [0, 1],
        "length 150 to 299": [2],
        "length 300 to 449": [3],
        "length 450 and over": [4, 5],
    }


def test_a_small_class_borrows_its_nearest_in_length_from_either_side():
    lengths = np.array([150, 200, 250, 299, 300, 20, 140, 200, 305, 320])
    training = Training.of(of_lengths(lengths), Labels.from_names("aaaaabbbbb"))
    rows = protloc.create("length-clusters", min_class=3).rows(training, 1, Context())
    assert lengths[rows].tolist() == [150, 200, 250, 299, 140, 200, 305]


def test_each_cluster_sets_the_base_length_and_predicts_its_own_proteins(labelled):
    model = protloc.train(recipe(base_lengths=[20, 300]), labelled)
    assert [part.width for part in model.fitted.parts] == [20, 300]
    scores, long = model.predict(labelled.proteins).scores, labelled.proteins.lengths >= 300
    for part, rows in zip(model.fitted.parts, (~long, long), strict=True):
        assert scores[rows] == pytest.approx(
            part.predict(labelled.proteins[rows], Context()).values
        )


def test_sharing_refits_every_cluster_with_the_choices_of_the_best(labelled):
    def train(share):
        plan = recipe(TUNE, "one-vs-one", base_lengths=[10, 250, 450], share_choices=share)
        return protloc.train(plan, labelled, identity=1.0, jobs=1)

    own, shared = train("none").choices.parts, train("best")
    best = max(own, key=lambda name: sum(pair.score for pair in own[name].parts.values()))
    assert any(choices != own[best] for choices in own.values())
    assert shared.choices.settings == {"shared_from": best}
    assert list(shared.choices.parts.values()) == [own[best]] * 3
    for cluster in shared.fitted.parts:
        used = [pair.inner.encoders[0].indices[0] for pair in cluster.parts]
        assert used == [pair.settings["indices"] for pair in own[best].parts.values()]


def test_evaluation_reports_each_cluster(labelled):
    found = protloc.evaluate(recipe(base_lengths=[20, 300]), labelled, folds=2, identity=1.0)
    assert list(found.strata) == ["length 1 to 299", "length 300 and over"]


@pytest.mark.parametrize("lengths", [[], [150, 50], [50, 50]])
def test_base_lengths_must_rise(lengths):
    with pytest.raises(protloc.UserError, match="rising list"):
        protloc.create("length-clusters", base_lengths=lengths)


def test_it_says_that_it_replaces_a_base_length_that_was_set(caplog):
    protloc.Recipe.load("pslip", {"base_length": 77})
    assert "'length-clusters' chooses 'base_length'" in caplog.text
