import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from protloc import Labels
from protloc.evaluation.curves import Curve
from protloc.evaluation.metrics import calibration_error, confusion
from protloc.toolbox import measure


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3)), min_size=1))
def test_figures_agree_with_scikit_learn_where_class_3_abstains(pairs):
    true, said = np.array(pairs).T
    found = measure(Labels.from_codes("abc", true), Labels.from_codes("abc", said).matrix)
    with warnings.catch_warnings(action="ignore"):
        assert found["accuracy"] == pytest.approx(metrics.accuracy_score(true, said))
        assert found["balanced_accuracy"] == pytest.approx(
            metrics.balanced_accuracy_score(true, said)
        )
        assert found["mcc"] == pytest.approx(metrics.matthews_corrcoef(true, said))
        sides = true == 1, said == 1
        assert found["classes"]["b"] == pytest.approx(
            {
                "support": sides[0].sum(),
                "precision": metrics.precision_score(*sides),
                "recall": metrics.recall_score(*sides),
                "mcc": metrics.matthews_corrcoef(*sides),
            }
        )
    assert found["coverage"] == pytest.approx((said < 3).mean())


def test_several_labels_agree_with_scikit_learn():
    true, said = np.random.default_rng(0).random((2, 50, 3)) < 0.5
    found = measure(Labels(tuple("abc"), true, multilabel=True), said)
    assert found["accuracy"] == metrics.accuracy_score(true, said)
    for kind in ("micro", "macro"):
        assert found[f"{kind}_f1"] == pytest.approx(metrics.f1_score(true, said, average=kind))


def test_confusion_has_true_classes_outside_and_counts_abstentions():
    called = np.array([[0, 1], [0, 1], [0, 0]], dtype=bool)
    found = confusion(Labels.from_names("aba"), called)
    assert found == {"a": {"a": 0, "b": 1, "unknown": 1}, "b": {"a": 0, "b": 1, "unknown": 0}}


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5))))
def test_areas_agree_with_scikit_learn_despite_ties(pairs):
    positive, scores = np.array([(True, 2), (False, 3), *pairs], dtype=float).T
    curve = Curve.of(positive > 0, scores)
    assert curve.roc_area == pytest.approx(metrics.roc_auc_score(positive, scores))
    assert curve.average_precision == pytest.approx(
        metrics.average_precision_score(positive, scores)
    )


def test_sensitivity_at_five_percent_allows_one_false_call_in_twenty():
    positive = np.array([1, 0, 1, 1, 0, 1] + [0] * 18, dtype=bool)
    assert Curve.of(positive, -np.arange(24.0)).sensitivity_at(0.05) == 0.75


def test_calibration_error_weighs_each_bin_by_its_size():
    scores = np.array([[0.95, 0.05]] * 2 + [[0.35, 0.65]] * 2)
    assert calibration_error(Labels.from_names("abbb"), scores) == pytest.approx((0.45 + 0.35) / 2)


def test_with_several_labels_a_perfect_predictor_confuses_nothing():
    truth = Labels.from_names(["a;b", "a", "b"])
    assert confusion(truth, truth.matrix) == {"a": {"a": 2, "b": 0}, "b": {"a": 0, "b": 2}}
    everywhere = Labels.from_names(["a;b", "a"])
    assert measure(everywhere, everywhere.matrix)["mcc"] == 1


def test_with_several_labels_only_a_missed_class_is_confused_with_a_wrong_call():
    truth = Labels.from_names(["a;b", "a;b", "c"])
    found = confusion(truth, Labels.from_names(["a;c", "a", "b;c"]).matrix)
    cells = {(true, said): n for true, row in found.items() for said, n in row.items() if n}
    assert cells == {
        **{("a", "a"): 2, ("c", "c"): 1},
        **{("b", "c"): 1, ("b", "(no class)"): 1, ("(no class)", "b"): 1},
    }
