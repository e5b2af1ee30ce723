import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import protloc


@pytest.mark.parametrize(
    ("only", "combiners"), [(None, []), ("Nucleus,Secreted", []), (None, ["one-vs-all"])]
)
def test_probabilities_agree_with_scikit_learn(labelled, only, combiners):
    data = labelled.only(only) if only else labelled
    recipe = {
        "encoder": ["composition"],
        "classifier": {"use": "logistic", "C": 0.1},
        "combiner": combiners,
    }
    values = StandardScaler().fit_transform(protloc.encode("composition", data.proteins).values)
    peer = (
        OneVsRestClassifier(LogisticRegression(C=0.1)) if combiners else LogisticRegression(C=0.1)
    )
    expected = peer.fit(values, data.labels.codes).predict_proba(values)
    found = protloc.train(recipe, data).predict(data.proteins)
    np.testing.assert_allclose(found.scores, expected, atol=1e-3)
    np.testing.assert_allclose(found.confidence, expected.max(axis=1), atol=1e-3)


@pytest.mark.parametrize(
    ("scale", "scaler"), [("standard", StandardScaler), ("range", MinMaxScaler)]
)
def test_sparse_rows_in_several_runs_give_what_a_dense_matrix_does(
    training, monkeypatch, scale, scaler
):
    monkeypatch.setattr("protloc_plugins.classifiers.scaling._CELLS", 500)
    dense = protloc.encode("terminal-one-hot", training.proteins, first=4, last=2)
    sparse = protloc.Features(csr_array(dense.values.astype(np.float32)), dense.names)
    values = scaler().fit_transform(dense.values)
    expected = LogisticRegression(C=0.1).fit(values, training.labels.codes).predict_proba(values)
    fitted = protloc.create("logistic", C=0.1, scale=scale).fit(sparse, training, protloc.Context())
    np.testing.assert_allclose(fitted.score(sparse, protloc.Context()).values, expected, atol=1e-3)
