import numpy as np
import pytest

import protloc


@pytest.mark.parametrize("only", [None, "Nucleus,Secreted"])
def test_shared_machines_equal_one_fit_for_each_class(labelled, only, monkeypatch):
    def scores():
        return (
            protloc.train("tbpred-composition", labelled, only=only)
            .predict(labelled.proteins)
            .scores
        )

    shared = scores()
    monkeypatch.setattr(protloc.Learner, "fits_classes_apart", False)
    np.testing.assert_allclose(scores(), shared, atol=1e-6)


def test_a_network_is_fitted_once_for_each_class(training):
    classifier = {"use": "neural-network", "epochs": 1}
    plan = {"encoder": ["composition"], "classifier": classifier, "combiner": ["one-vs-all"]}
    fitted = protloc.Recipe.load(plan).learner().fit(training, protloc.Context())
    assert len(fitted.parts) == len(training.labels.classes)
