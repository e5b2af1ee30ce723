"""The kit catches a classifier or combiner that breaks any one rule."""

import itertools
from typing import Any

import attrs
import numpy as np
import pytest

import protloc
from protloc import Choices, Classifier, Combiner, Fitted, FittedClassifier, Scores
from protloc.testing import check_classifier, check_combiner

CALLS = itertools.count()
SPOILED = {
    "none": lambda values: values,
    "columns": lambda values: values[:, ::-1],
    "shape": lambda values: values[:, :1],
    "nan": lambda values: np.where(values < 0.2, np.nan, values),
    "range": lambda values: 2 * values,
    "sum": lambda values: values / 2,
    "random": lambda values: np.roll(values, next(CALLS), axis=0),
    "order": lambda values: np.roll(values, 1, axis=0),
    "batch": lambda values: (values + values.mean(axis=0)) / 2,
}
RULES = {
    "columns": "learn classes that are plainly apart",
    "shape": "give a row for each protein and a column for each class",
    "nan": "give finite scores",
    "range": "keep probabilities between 0 and 1",
    "sum": "give probabilities that sum to one",
    "random": "be deterministic",
    "order": "not depend on the order",
    "batch": "not depend on the batch",
    "cores": "be deterministic for one seed, whatever the number of cores",
    "input": "leave its input alone",
    "unstored": "survive a model file",
    "forgetful": "survive a model file",
}


@protloc.stored("faulty.spoiled")
@attrs.frozen
class Spoiled(FittedClassifier, Fitted):
    inner: Any
    fault: str
    power: int = 1
    chosen: int = 0
    unsaved: list = attrs.field(init=False, factory=list)

    def score(self, features, context):
        return self.spoil(self.inner.score(features, context).values)

    def predict(self, proteins, context):
        return self.spoil(self.inner.predict(proteins, context).values)

    def spoil(self, values):
        values = values ** (self.power + len(self.unsaved))
        values /= values.sum(axis=1, keepdims=True)
        return Scores(SPOILED.get(self.fault, SPOILED["none"])(values), probabilities=True)

    def choices(self):
        return Choices({"classifier.C": self.chosen})


@attrs.frozen
class Unstored(Spoiled):
    pass


def spoiled(inner, fault, training, context):
    if fault == "input":
        training.labels.matrix[0] = ~training.labels.matrix[0]
    power = context.jobs if fault == "cores" else 1
    chosen = context.seed if fault == "pinning" else 0
    fitted = (Unstored if fault == "unstored" else Spoiled)(inner, fault, power, chosen)
    if fault == "forgetful":
        fitted.unsaved.append(1)
    return fitted


@attrs.frozen
class FaultyClassifier(Classifier):
    fault: str

    def fit(self, features, training, context):
        inner = protloc.create("logistic").fit(features, training, context)
        return spoiled(inner, self.fault, training, context)


@attrs.frozen
class FaultyCombiner(Combiner):
    fault: str

    def fit(self, inner, training, context):
        return spoiled(inner.fit(training, context), self.fault, training, context)


KINDS = [(check_classifier, FaultyClassifier), (check_combiner, FaultyCombiner)]


@pytest.mark.parametrize(("check", "faulty"), KINDS)
def test_without_a_fault_it_passes(check, faulty):
    check(faulty("none"))


@pytest.mark.parametrize("fault", RULES)
@pytest.mark.parametrize(("check", "faulty"), KINDS)
def test_a_broken_rule_is_named(check, faulty, fault):
    with pytest.raises(AssertionError, match=f"'{faulty.__name__}' must {RULES[fault]}"):
        check(faulty(fault))


@pytest.mark.parametrize(
    ("claim", "rule"),
    [("weighs_rows", "honour training.weights"), ("several_outputs", "score each of training")],
)
def test_a_classifier_is_held_to_what_it_claims(claim, rule):
    @attrs.frozen
    class Boastful(Classifier):
        def fit(self, features, training, context):
            plain = protloc.Training.of(training.proteins, training.labels)
            return protloc.create("logistic").fit(features, plain, context)

    setattr(Boastful, claim, True)
    with pytest.raises(AssertionError, match=f"must {rule}"):
        check_classifier(Boastful())


def test_a_combiner_that_ignores_pinned_choices_is_caught():
    with pytest.raises(AssertionError, match="repeat its choices"):
        check_combiner(FaultyCombiner("pinning"))
