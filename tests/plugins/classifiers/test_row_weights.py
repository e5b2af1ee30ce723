import attrs
import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

import protloc


def scores(classifier, training, proteins):
    learner = protloc.Recipe.load({"encoder": ["composition"], "classifier": classifier}).learner()
    return learner.fit(training, protloc.Context()).predict(proteins, protloc.Context()).values


@pytest.mark.parametrize(
    "classifier",
    [
        {"use": "logistic", "scale": "none", "C": 10, "class_weight": "balanced"},
        {"use": "svm", "gamma": 30, "class_weight": "balanced"},
        GaussianNB(),
    ],
)
def test_a_weight_counts_as_so_many_copies(training, classifier):
    weights = np.arange(len(training)) % 3
    weighed = attrs.evolve(training, weights=weights.astype(float))
    copied = training[np.repeat(np.arange(len(training)), weights)]
    found, expected = (scores(classifier, one, training.proteins) for one in (weighed, copied))
    np.testing.assert_allclose(found, expected, atol=5e-3)


@pytest.mark.parametrize(
    "classifier",
    [
        {"use": "knn"},
        {"use": "neural-network", "epochs": 3, "learning_rate": 0.03},
        {"use": "random-forest", "trees": 10},
        {"use": "gradient-boosting", "rounds": 10},
    ],
)
def test_light_rows_with_wrong_labels_lose_to_heavy_ones(training, classifier):
    truth = training.labels.codes
    wrong = training.with_labels(
        protloc.Labels.from_codes(training.labels.classes, (truth + 1) % 5)
    )
    both = protloc.Training.concatenate([training, wrong, wrong])
    weighed = attrs.evolve(both, weights=np.repeat([1, 0.01, 0.01], len(training)))
    right = [
        (scores(classifier, one, training.proteins).argmax(axis=1) == truth).mean()
        for one in (both, weighed)
    ]
    assert right[0] + 0.25 < right[1]
