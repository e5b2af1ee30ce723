import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import protloc


def recipe(classifier):
    return {"encoder": ["composition"], "classifier": classifier}


@pytest.mark.parametrize("only", ["Nucleus,Secreted", "Membrane,Nucleus,Secreted"])
@pytest.mark.parametrize(
    "estimator",
    [
        GaussianNB(),
        make_pipeline(StandardScaler(copy=False), RidgeClassifier()),
        SVC(decision_function_shape="ovo"),
    ],
)
def test_calls_are_those_of_the_estimator(labelled, estimator, only):
    data = labelled.only(only)
    found = protloc.train(recipe(estimator), data).predict(data.proteins)
    values = protloc.encode("composition", data.proteins).values
    expected = estimator.fit(values.copy(), data.labels.names()).predict(values)
    assert list(found.labels) == list(expected)


def test_it_is_evaluated_on_clones_that_the_seed_decides(labelled):
    forest = ExtraTreesClassifier(3)
    first, again = (protloc.evaluate(recipe(forest), labelled, identity=1.0) for _ in range(2))
    assert first.accuracy == again.accuracy > 0.3
    assert forest.random_state is None and not hasattr(forest, "classes_")


def test_saving_is_refused_with_the_reason(labelled, tmp_path):
    with pytest.raises(protloc.UserError, match="pickle"):
        protloc.train(recipe(GaussianNB()), labelled).save(tmp_path / "model.protloc")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("given", [SVC, LinearRegression(), StandardScaler()])
def test_what_is_no_classifier_is_refused(given):
    with pytest.raises(
        protloc.UserError, match=r"Give an object|must be a scikit-learn classifier"
    ):
        protloc.Recipe.load(recipe(given))
