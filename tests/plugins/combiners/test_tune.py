from itertools import permutations

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

import protloc
from protloc import Choices, Context, Labels, Training, UserError
from protloc_plugins.combiners.tune.scoring import inner_figures

INDICES = ["FASG760101", "KYTJ820101", "KLEP840101", "CHOP780201"]


def recipe(*stages, encoder="composition", **parameters):
    table = {"use": encoder, **({} if encoder == "composition" else {"indices": "$indices"})}
    return {
        "vars": {"indices": "KYTJ820101"},
        "encoder": [table],
        "classifier": {"use": "svm"},
        "combiner": [{"use": "tune", "stages": list(stages), **parameters}] if stages else [],
    }


def learner(document, **settings):
    return protloc.Recipe.load(document, settings).learner()


def chosen(document, training):
    return learner(document).fit(training, Context()).choices()


def test_the_winner_and_its_score_are_those_of_gridsearchcv(training):
    costs, gammas = [0.1, 3, 100], [3, 30, 300]
    found = chosen(recipe({"grid": {"classifier.C": costs, "classifier.gamma": gammas}}), training)
    grid = {"estimator__C": costs, "estimator__gamma": gammas}
    peer = GridSearchCV(OneVsRestClassifier(SVC()), grid, cv=training.folds(3, Context()))
    peer.fit(protloc.encode("composition", training.proteins).values, training.labels.codes)
    assert list(found.settings.values()) == list(peer.best_params_.values())
    assert found.score == pytest.approx(peer.best_score_)


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("scale", ["none", "standard"])
def test_shared_work_gives_the_figures_of_fitting_each_fold_anew(training, classes, scale):
    part = training[training.labels.codes < classes][10:]
    part = part.with_labels(part.labels.select(np.arange(classes)))
    variants = [
        {"kernel": "linear", "C": 0.5},
        {"gamma_scale": 3, "class_weight": "balanced"},
        {"gamma_scale": 3, "C": 1000},
        {"gamma_scale": 3, "C": 10_000},
        {"gamma_scale": 3, "C": 0.1},
        {"kernel": "polynomial", "degree": 2, "cost_factor": 4},
    ]
    learners = [learner(recipe(), classifier={"use": "svm", "scale": scale, **v}) for v in variants]
    plain = [one.out_of_fold(part, 3, Context()).values for one in learners]
    expected = [roc_auc_score(part.labels.matrix, values) for values in plain]
    assert inner_figures(learners, part, 3, "auc", Context()) == pytest.approx(expected, abs=1e-3)


def test_the_best_k_go_on_together_where_the_key_takes_a_list(training):
    def alone(index):
        return chosen(recipe({"grid": {"indices": [index]}}, encoder="properties"), training).score

    stages = {"grid": {"indices": INDICES}, "keep": 2}, {"grid": {"classifier.C": [1, 10]}}
    fitted = learner(recipe(*stages, encoder="properties")).fit(training, Context())
    best = sorted(INDICES, key=alone, reverse=True)[:2]
    assert fitted.choices().settings["indices"] == best
    assert list(fitted.inner.encoders[0].indices) == best


@pytest.mark.parametrize(
    ("first", "options"),
    [({"classifier.gamma": [1, 30, 1000]}, {}), ({"indices": INDICES}, {"together": False})],
)
def test_keeping_all_apart_finds_the_best_of_the_full_grid(training, first, options):
    second, encoder = {"classifier.C": [0.1, 10, 1000]}, "weighted-composition"
    stages = {"grid": first, "keep": 4, **options}, {"grid": second}
    full = chosen(recipe({"grid": first | second}, encoder=encoder), training)
    assert chosen(recipe(*stages, encoder=encoder), training) == full


def test_a_search_of_all_aaindex_on_a_sample_finds_what_divides_the_classes():
    random = np.random.default_rng(0)
    rest = list(protloc.ALPHABET.replace("C", ""))
    sequences = ["".join(random.choice(rest, 30)) + "CCCC" * (number % 2) for number in range(200)]
    training = Training.of(protloc.read(sequences), Labels.from_names("ab" * 100))
    plan = recipe({"grid": {"indices": "aaindex"}}, encoder="properties", sample=20, folds=2)
    fitted = learner(plan).fit(training, Context())
    (scale,) = fitted.inner.encoders[0].index_values()
    assert abs(scale[1] - np.median(scale)) > 0.4
    assert fitted.score == 1


def test_a_sample_limits_the_search_but_not_the_final_fit(training):
    plan = recipe({"grid": {"classifier.gamma": [1e5, 30]}, "keep": 2}, sample=7)
    fitted = learner(plan).fit(training, Context())
    assert fitted.score * 35 == pytest.approx(round(fitted.score * 35))
    assert len(fitted.inner.classifier.vectors) > 200


def test_inner_folds_keep_relatives_together(training):
    twice = training[np.tile(np.arange(0, 300, 3), 2)]
    labels = np.random.default_rng(0).permutation(twice.labels.codes[:100])
    twice = twice.with_labels(Labels.from_codes("abcde", np.tile(labels, 2)))
    memorising = recipe({"grid": {"classifier.C": [1e3, 1e4]}})
    assert chosen(memorising, twice).score < 0.35
    assert chosen(memorising, Training.of(twice.proteins, twice.labels, np.arange(200))).score > 0.6


def test_pinned_choices_replace_the_search(training):
    pinned = Choices({"classifier.gamma": 7}, 0.5)
    plan = learner(recipe({"grid": {"classifier.gamma": [1, 2]}})).pin(pinned)
    fitted = plan.fit(training, Context())
    assert (fitted.choices(), fitted.inner.classifier.kernel.gamma) == (pinned, 7)


@pytest.mark.parametrize("pairs", ["one-vs-one", "one-vs-all"])
@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_combiners_nest_in_any_order_and_survive_a_model_file(labelled, tmp_path, pairs, order):
    plan = recipe({"grid": {"classifier": {"C": [1, 10]}}}, folds=2)
    three = [*plan["combiner"], {"use": "length-clusters", "base_lengths": [1, 300]}, pairs]
    plan["combiner"] = [three[place] for place in order]
    only = "Membrane,Nucleus,Secreted"
    model = protloc.train(plan, labelled, only=only, identity=1.0, jobs=1)
    model.save(tmp_path / "nested.protloc")
    loaded = protloc.load(tmp_path / "nested.protloc")
    assert loaded.choices == model.choices
    assert "classifier.C" in repr(loaded.choices)
    called = np.array(loaded.predict(labelled.proteins).labels)
    assert (called == labelled.labels.names()).sum() > 0.7 * 180


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({"classifier.c": [1, 2]}, "Did you mean 'C'"),
        ({"classifier.C": [1, -1]}, "'C' must be above 0"),
        ({"classifier.C": []}, "has no values"),
        ({"indices": INDICES}, "all give the same learner"),
        ({"index": INDICES}, "Did you mean 'indices'"),
        ({"classifier.C": range(1, 999), "classifier.gamma": range(1, 999)}, "past the limit"),
        ({}, "'grid' is empty"),
    ],
)
def test_a_faulty_grid_is_refused_before_any_work(grid, message):
    with pytest.raises(UserError, match=message):
        learner(recipe({"grid": grid}))


def test_shared_work_trims_the_first_methionine_where_a_candidate_says_so():
    random = np.random.default_rng(0)
    rest = list(protloc.ALPHABET.replace("M", ""))
    sequences = ["M" * (number % 2) + "".join(random.choice(rest, 4)) for number in range(60)]
    training = Training.of(protloc.read(sequences), Labels.from_names("ab" * 30))
    learners = [learner(recipe() | {"trim_initial_met": trim}) for trim in (True, False)]
    plain = [one.out_of_fold(training, 3, Context()).values for one in learners]
    expected = [roc_auc_score(training.labels.matrix, values) for values in plain]
    assert expected[0] < 0.8 < expected[1]
    assert inner_figures(learners, training, 3, "auc", Context()) == pytest.approx(
        expected, abs=1e-3
    )


def test_any_classifier_may_score_a_grid_in_its_own_way(training, monkeypatch):
    def perfect_for_three(self, points, features, training, folds, context):
        truth = training.labels.matrix.astype(float)
        return [protloc.Scores(truth if point.k == 3 else -truth) for point in points]

    monkeypatch.setattr(protloc.REGISTRY.plugin("knn"), "score_grid", perfect_for_three)
    plan = recipe({"grid": {"classifier.k": [1, 3, 9]}}) | {"classifier": {"use": "knn"}}
    assert chosen(plan, training) == Choices({"classifier.k": 3}, 1.0)


def test_a_word_for_a_list_is_spelled_out_even_if_the_recipe_starts_from_it(training):
    scales = {"up": list(range(20)), "odd": [0, 1] * 10}
    plan = recipe({"grid": {"indices": "all"}}, encoder="properties")
    plan["encoder"][0]["scales"], plan["vars"] = scales, {"indices": "all"}
    assert chosen(plan, training).settings["indices"] in scales
