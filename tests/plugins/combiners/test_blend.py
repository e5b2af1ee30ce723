import numpy as np
import pytest

import protloc
from protloc import Context, Labels, Training
from protloc_plugins.combiners.blend.gate import Gate
from protloc_plugins.combiners.blend.judge import best_thresholds
from protloc_plugins.kernels.probabilities import sigmoid

PLAIN = {"encoder": ["composition"], "classifier": "logistic"}


def families(count, members):
    """Near copies of random sequences, with a random class for each family."""
    random = np.random.default_rng(0)
    codes = np.repeat(random.integers(20, size=(count, 80)), members, axis=0)
    codes = np.where(random.random(codes.shape) < 0.1, random.integers(20, size=codes.shape), codes)
    sequences = ["".join(row) for row in np.array(list(protloc.ALPHABET))[codes]]
    return np.array(sequences), np.repeat(random.choice(["a", "b"], count), members)


def test_the_gate_finds_which_evidence_to_trust_when():
    random = np.random.default_rng(0)
    evidence, second = random.normal(0, 2, (4000, 2, 2)), random.random(4000) < 0.5
    true_logits = np.where(second[:, None], evidence[..., 1], evidence[..., 0])
    truth = random.random((4000, 2)) < sigmoid(true_logits)
    grounds = np.column_stack([np.ones(4000), second])
    gate = Gate.fit(grounds, evidence, np.array([1, 0]), truth, np.ones(4000), True, random)
    assert np.abs(sigmoid(gate.logits(grounds, evidence)) - sigmoid(true_logits)).mean() < 0.03


def test_a_threshold_is_about_half_the_greatest_f1():
    chances = np.array([[0.9, 0.9], [0.8, 0.8], [0.7, 0.7], [0.1, 0.1]])
    truth = np.array([[True, False], [False, False], [True, False], [False, False]])
    np.testing.assert_allclose(best_thresholds(chances, truth, np.ones(4)), [0.8 / 2 - 0.03, 0.18])


@pytest.mark.parametrize("names", [("a", "b"), ("left", "right")], ids=["same", "other classes"])
def test_relatives_decide_where_the_sequence_says_nothing(tmp_path, names):
    sequences, labels = families(150, 3)
    rows = zip(sequences[::3], np.where(labels[::3] == "a", *names), strict=True)
    text = "".join(f"r{n}\t{sequence}\t{label}\n" for n, (sequence, label) in enumerate(rows))
    (path := tmp_path / "reference.tsv").write_text("id\tsequence\tlabel\n" + text)
    blend = {"use": "blend", "relatives": {"use": "relatives", "reference": str(path)}}
    model = protloc.train(PLAIN | {"combiner": [blend]}, list(sequences[1:300:3]), labels[1:300:3])
    near = model.predict(list(sequences[302::3]))
    assert near.labels == labels[302::3].tolist()
    assert near.columns()["relative"][0] == "r100"
    alone = model.predict(list(sequences[302::3]), max_identity=0)
    assert alone.confidence.mean() < 0.7 < near.confidence.mean()


def test_having_no_relative_counts_only_in_the_reference_of_training(tmp_path):
    sequences, labels = families(200, 2)
    rows = enumerate(sequences[::2][labels[::2] == "a"])
    text = "".join(f"r{n}\t{sequence}\t{'ab'[n % 2]}\n" for n, sequence in rows)
    (path := tmp_path / "reference.tsv").write_text("id\tsequence\tlabel\n" + text)
    blend = {"use": "blend", "relatives": {"use": "relatives", "reference": str(path)}}
    model = protloc.train(PLAIN | {"combiner": [blend]}, list(sequences[1:300:2]), labels[1:300:2])
    orphans = list(sequences[300:][labels[300:] == "b"])
    alone = model.predict(orphans, max_identity=0).scores
    assert model.predict(orphans).scores[:, 1].mean() > alone[:, 1].mean() + 0.02
    elsewhere = model.with_settings({"reference": path}).predict(orphans).scores
    np.testing.assert_allclose(elsewhere, alone)


def test_weak_rows_reach_every_learner_but_not_the_calibration():
    sequences, _ = families(400, 1)
    weak = np.arange(400) >= 200
    labels = Labels.from_codes("ab", weak | (np.arange(400) % 5 == 0))
    weights = np.where(weak, 0.9, 1)
    training = Training.of(protloc.read(list(sequences)), labels, weights=weights)
    second = {"encoder": ["length"], "classifier": "logistic", "combiner": ["calibrate"]}
    recipe = protloc.Recipe.load(PLAIN | {"combiner": [{"use": "blend", "learners": [second]}]})
    fitted = recipe.learner().fit(training, Context())
    chances = fitted.predict(training.proteins, Context()).values[:, 1]
    assert chances.mean() == pytest.approx(0.2, abs=0.1)
    further = fitted.fits[0][1].predict(training.proteins[:1], Context())
    assert further.values[0, 1] == pytest.approx(0.6, abs=0.05)
