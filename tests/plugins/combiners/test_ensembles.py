import attrs
import numpy as np
import pytest

import protloc
from protloc import Context, Fitted, Scores
from protloc.testing import as_proteins
from protloc_plugins.combiners.average import Averaged

LOGISTIC = {"encoder": ["composition"], "classifier": {"use": "logistic"}}
SVM = {"encoder": ["protparam"], "classifier": {"use": "svm", "scale": "standard"}}
MEMORY = {"encoder": ["dipeptide"], "classifier": {"use": "knn", "k": 1}}
NAN = [np.nan, np.nan]


@attrs.frozen
class Says(Fitted):
    rows: list
    probabilities: bool = True

    def predict(self, proteins, context):
        return Scores(np.array(self.rows, dtype=float), self.probabilities)


def averaged(*members, weights=(1, 1), mode="auto"):
    proteins = as_proteins(["A"] * len(members[0].rows))
    return Averaged(members, weights, mode, False).predict(proteins, Context())


def fit(recipe, training):
    return protloc.Recipe.load(recipe).learner().fit(training, Context())


def test_the_recipes_own_classifier_is_the_first_of_the_weighted_learners(training):
    other = {"encoder": ["protparam"], "classifier": {"use": "logistic"}}
    recipe = {**LOGISTIC, "combiner": [{"use": "average", "learners": [other], "weights": [3, 1]}]}
    both, own, second = (
        fit(one, training).predict(training.proteins, Context())
        for one in (recipe, LOGISTIC, other)
    )
    np.testing.assert_allclose(both.values, 0.75 * own.values + 0.25 * second.values)


def test_a_learner_that_abstains_is_left_out_of_the_mean():
    scores = averaged(Says([[1, 0], NAN, NAN]), Says([[0.5, 0.5], [0.2, 0.8], NAN]))
    np.testing.assert_allclose(scores.values, [[0.75, 0.25], [0.2, 0.8], NAN])


@pytest.mark.parametrize(
    ("mode", "expected", "probabilities"),
    [
        ("auto", [0.65, 0.35], True),
        ("raw", [0.4, 0.1], False),
        ("log", [np.log(2) / 2, -np.log(2) / 2], False),
    ],
)
def test_margins_and_probabilities_meet_as_the_mode_says(mode, expected, probabilities):
    scores = averaged(Says([[0.8, 0.2]]), Says([[0, 0]], probabilities=False), mode=mode)
    assert scores.values[0] == pytest.approx(expected)
    assert scores.probabilities == probabilities


@pytest.mark.parametrize(
    ("combiner", "message"),
    [
        ({"use": "average", "learners": [SVM], "weights": [1, 2]}, "'weights' needs 1 value"),
        ({"use": "average", "learners": [SVM], "weights": [0]}, "not all 0"),
        ({"use": "stack", "learners": []}, "'learners' is empty"),
    ],
)
def test_a_faulty_ensemble_is_refused_before_any_work(combiner, message):
    with pytest.raises(protloc.UserError, match=message):
        protloc.Recipe.load({"combiner": [combiner]})


def trust_in_memory(training):
    """How much more the stack weighs a learner that only memorises than an honest one."""
    stacked = fit({"combiner": [{"use": "stack", "learners": [MEMORY, LOGISTIC]}]}, training)
    scores = [member.predict(training.proteins, protloc.Context()) for member in stacked.members]
    pairs = zip(np.split(stacked.head.weights, 2), scores, strict=True)
    memory, honest = (np.trace(weights) * one.margins(False).std() for weights, one in pairs)
    return memory / honest


def test_the_stack_does_not_trust_a_learner_that_memorises_proteins_or_their_relatives(training):
    rows = np.arange(0, len(training), 2).repeat(2)
    proteins, labels = training.proteins[rows], training.labels[rows]
    assert trust_in_memory(protloc.Training.of(proteins, labels, groups=rows)) < 0.5
    assert trust_in_memory(protloc.Training.of(proteins, labels, np.arange(len(rows)))) > 1


def test_the_stack_gives_probabilities_from_margins_and_takes_several_labels(labelled):
    names = [n + ";Both" * (n in ("Nucleus", "Cytoplasm")) for n in labelled.labels.names()]
    recipe = {"combiner": [{"use": "stack", "learners": [SVM, LOGISTIC], "folds": 3}]}
    model = protloc.train(recipe, labelled.proteins[::2], names[::2], identity=1.0)
    both = model.predict(labelled.proteins[1::2]).scores[:, model.classes.index("Both")]
    assert model.probabilities and model.multilabel
    assert np.mean((both > 0.5) == np.char.endswith(names[1::2], "Both")) > 0.7


def test_the_stack_abstains_only_where_every_learner_does(training):
    two = training[training.labels.codes < 2]
    two = two.with_labels(two.labels.select(np.arange(2)))
    stacked = fit({"combiner": [{"use": "stack", "learners": [LOGISTIC] * 2, "folds": 2}]}, two)
    members = Says([NAN, NAN]), Says([[0.01, 0.99], NAN])
    scores = attrs.evolve(stacked, members=members).predict(two.proteins[:2], Context())
    assert scores.answered.tolist() == [True, False]
