import attrs
import pytest

import protloc


@attrs.frozen
class Witness(protloc.Encoder):
    def encode(self, proteins, context):
        values = proteins.lengths[:, None].astype(float)
        return protloc.Features(values, ["length"], columns={"seen": proteins.ids})


@pytest.mark.parametrize(
    ("wrapper", "combiner"),
    [("block", "one-vs-all"), ("select", "one-vs-one"), ("block", "length-clusters")],
)
def test_an_encoders_evidence_reaches_the_scores(training, wrapper, combiner):
    encoder = {"use": wrapper, "encoders": [Witness()]}
    recipe = {"encoder": [encoder], "classifier": {"use": "knn"}, "combiner": [combiner]}
    fitted = protloc.Recipe.load(recipe).learner().fit(training, protloc.Context())
    scores = fitted.predict(training.proteins, protloc.Context())
    assert list(scores.columns["seen"]) == list(training.proteins.ids)
