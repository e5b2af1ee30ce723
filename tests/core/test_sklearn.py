import numpy as np
import pandas
import pytest
from sklearn.base import clone
from sklearn.ensemble import StackingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

import protloc
from protloc import sklearn as adapters
from protloc.sklearn import EncoderTransformer, RecipeClassifier


def test_an_encoder_works_in_a_pipeline(labelled):
    pipeline = make_pipeline(
        EncoderTransformer("composition"), StandardScaler(), LogisticRegression()
    )
    scores = cross_val_score(pipeline, labelled.proteins.sequences(), labelled.labels.names())
    assert scores.mean() > 0.35  # chance is 0.2


def test_keywords_are_the_encoders_parameters_and_survive_cloning():
    encoder = clone(EncoderTransformer("properties", indices=["KYTJ820101"], normalise="none"))
    table = pandas.DataFrame({"protein": ["II", "IR"]})
    assert encoder.fit(table).transform(table).tolist() == [[4.5], [0]]
    assert encoder.get_feature_names_out().tolist() == ["KYTJ820101"]


def test_a_grid_search_reaches_into_the_recipe(labelled):
    sequences, codes = labelled.proteins.sequences(), labelled.labels.codes * 5
    search = GridSearchCV(
        RecipeClassifier("tbpred-composition"), {"classifier__C": [1e-6, 600]}, cv=3
    )
    search.fit(sequences, codes)
    assert search.best_params_ == {"classifier__C": 600}
    expected = (
        protloc.train("tbpred-composition", labelled).predict(sequences).scores.argmax(axis=1)
    )
    np.testing.assert_array_equal(search.predict(sequences), expected * 5)
    assert not hasattr(search.best_estimator_, "predict_proba")


LOGISTIC = {"encoder": [{"use": "composition"}], "classifier": {"use": "logistic"}}
BEST_HIT = {"classifier": {"use": "best-hit", "engine": "hmmer"}}
X = ["KKKKRA", "KRKKRS", "KKRRKT", "LLVVIA", "LVLLIS", "LLIVLT", "KKRLLV", "KRKLVI"]

# The other checks are about the width, type, sparseness or finiteness of a numeric X.
CHECKS = """
estimator_cloneable estimator_tags_renamed valid_tag_types estimator_repr no_attributes_set_in_init
fit_score_takes_y estimators_overwrite_params dont_overwrite_parameters estimators_fit_returns_self
do_not_raise_errors_in_init_or_set_params mixin_order pipeline_consistency estimators_pickle
parameters_default_constructible methods_sample_order_invariance methods_subset_invariance
get_params_invariance set_params dict_unchanged fit_idempotent fit_check_is_fitted
"""
TRANSFORMER_CHECKS = "transformers_unfitted"
CLASSIFIER_CHECKS = """
estimators_unfitted classifiers_one_label classifiers_classes classifiers_regression_target
supervised_y_no_nan supervised_y_2d requires_y_none decision_proba_consistency
classifiers_multilabel_representation_invariance classifiers_multilabel_output_format_predict
classifiers_multilabel_output_format_predict_proba
classifiers_multilabel_output_format_decision_function sample_weights_pandas_series
sample_weights_not_an_array sample_weights_list sample_weights_shape sample_weights_not_overwritten
"""


@pytest.mark.parametrize(
    ("estimator", "check"),
    [(EncoderTransformer(jobs=1), name) for name in (CHECKS + TRANSFORMER_CHECKS).split()]
    + [(RecipeClassifier(LOGISTIC, jobs=1), name) for name in (CHECKS + CLASSIFIER_CHECKS).split()],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_scikit_learns_own_checks_pass_with_its_numbers_spelled_as_sequences(
    estimator, check, monkeypatch
):
    def spelled(rows):
        counts = np.rint(30 + 30 * np.tanh(np.asarray(rows, dtype=float) / 4)).astype(int)
        pairs = ("KL", "DE", "FH", "IM", "PQ")
        texts = [
            "".join(a * n + b * (60 - n) for (a, b), n in zip(pairs, row, strict=False))
            for row in counts
        ]
        return protloc.read(texts)

    monkeypatch.setattr(adapters, "_read", spelled)
    getattr(estimator_checks, f"check_{check}")(type(estimator).__name__, estimator)


@pytest.mark.parametrize(
    ("recipe", "expected"),
    [
        (LOGISTIC, True),
        ("tbpred-composition", False),
        ({**LOGISTIC, "classifier": "svm", "combiner": ["one-vs-all", "calibrate"]}, True),
        ({**LOGISTIC, "combiner": ["one-vs-all"]}, True),
    ],
)
def test_predict_proba_is_there_before_fitting_if_it_is_there_after(recipe, expected, labelled):
    classifier = RecipeClassifier(recipe, identity=1.0, jobs=1)
    assert hasattr(classifier, "predict_proba") == expected
    classifier.fit(labelled.proteins[::4], labelled.labels.codes[::4])
    assert hasattr(classifier, "predict_proba") == expected


def test_recipes_of_margins_and_of_probabilities_stack():
    members = [("svm", RecipeClassifier("tbpred-composition")), ("lr", RecipeClassifier(LOGISTIC))]
    stack = StackingClassifier(members, cv=3).fit(X[:6], list("aaabbb"))
    assert stack.stack_method_ == ["decision_function", "predict_proba"]
    assert stack.predict(["KKKRRR", "LLLVVI"]).tolist() == ["a", "b"]


@pytest.mark.parametrize(
    ("y", "outlier", "expected"),
    [("ab", None, "unknown"), ((3, 7), None, -1), ((3, 7), "most_frequent", 7)],
)
def test_abstaining_is_a_label_of_ys_kind_and_no_nan(y, outlier, expected, labelled):
    known, stranger = labelled.proteins.sequences()[:3], "WHWPWHCWMWHHCPWWMHW"
    classifier = RecipeClassifier(BEST_HIT, outlier_label=outlier).fit(known, [y[0], y[1], y[1]])
    assert classifier.predict([known[0], stranger]).tolist() == [y[0], expected]
    assert classifier.score([known[0], stranger], [y[0], y[0]]) == 0.5
    assert np.isfinite(classifier.decision_function([stranger])).all()


def test_several_labels_come_back_in_the_form_of_y():
    names = ["basic"] * 3 + ["oily"] * 3 + ["oily;basic"] * 2
    matrix = np.array([["basic" in name, "oily" in name] for name in names], dtype=int)
    classifier = RecipeClassifier(LOGISTIC, {"classifier.C": 100})
    np.testing.assert_array_equal(classifier.fit(X, matrix).predict(X), matrix)
    for y in (names, [name.split(";") for name in names]):
        assert classifier.fit(X, y).predict(X[5:7]).tolist() == ["oily", "basic;oily"]
        assert (classifier.classes_.tolist(), classifier.score(X, y)) == (["basic", "oily"], 1)


def test_the_heavier_of_two_labels_of_one_protein_wins():
    classifier = RecipeClassifier(LOGISTIC)
    for weights, expected in (([9, 1], "a"), ([1, 9], "b"), ([0, 1], "b")):
        classifier.fit([*X[:6], X[6], X[6]], list("aaabbbab"), sample_weight=[1] * 6 + weights)
        assert classifier.predict([X[6]]).tolist() == [expected]


def test_a_row_that_cannot_be_read_is_refused_with_its_cause():
    with pytest.raises(protloc.UserError, match=r"seq2 \('TP53' is a name"):
        EncoderTransformer().fit_transform([X[0], "TP53"])
