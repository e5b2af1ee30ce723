"""The contracts of classifiers and combiners."""

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from protloc.contracts.learners import Classifier, Combiner, Fitted, FittedClassifier
from protloc.contracts.plugin import Plugin
from protloc.data.arrays import Ints
from protloc.data.features import Features
from protloc.data.labels import Labels
from protloc.data.proteins import Proteins
from protloc.data.scores import Scores
from protloc.learning.recipe import Recipe
from protloc.running.context import Context
from protloc.running.cores import single_threaded_blas
from protloc.testing.cases import EDGE_CASES, families, residue_labels
from protloc.testing.rules import (
    BrokenRuleError,
    check_stored_names,
    differing,
    reopened,
    reporting,
    require,
    running,
)
from protloc.testing.strategies import as_proteins

PLAIN_RECIPE = {"encoder": [{"use": "composition"}], "classifier": {"use": "logistic"}}


def check_classifier(classifier: Classifier) -> None:
    """Raise AssertionError unless the classifier keeps its contract.

    It is fitted on two and on three made-up classes and, if it says it can be, on several labels,
    on weighted rows and on several outputs.
    """
    with reporting(classifier):
        _check_classifier(classifier, 2, False)
        _check_classifier(classifier, 3, False)
        if classifier.multilabel:
            _check_classifier(classifier, 3, True)
        if classifier.weighs_rows:
            _check_weights(classifier)
        if classifier.several_outputs:
            _check_outputs(classifier)


def check_combiner(combiner: Combiner, inner: Any = None) -> None:
    """Raise AssertionError unless the combiner keeps its contract, on two and on three classes.

    It wraps the recipe `inner`: by default, logistic regression on the composition.
    """
    recipe = Recipe.load(PLAIN_RECIPE if inner is None else inner)
    recipe = attrs.evolve(recipe, combiners=(*recipe.combiners, combiner))
    combiner.check(attrs.evolve(recipe.learner(), depth=len(recipe.combiners) - 1))
    with reporting(combiner):
        _check_combiner(recipe, 2)
        _check_combiner(recipe, 3)


def _check_classifier(classifier: Classifier, classes: int, multilabel: bool) -> None:
    training, queries, truth = families(classes, multilabel)
    queries = _with_edge_cases(queries)
    rows, asked = _features(training.proteins, training.labels), _features(queries, truth)

    def fit(context: Context) -> FittedClassifier:
        with running(classifier, rows, training):
            fitted = classifier.fit(rows, training, context)
        require(isinstance(fitted, FittedClassifier), "return a FittedClassifier from fit")
        return fitted

    def score(fitted: FittedClassifier, chosen: Ints) -> Scores:
        with running(classifier, part := asked[chosen]):
            return fitted.score(part, Context())

    _check_learning(classifier, fit, score, queries, truth)


def _check_weights(classifier: Classifier) -> None:
    """Each protein comes twice more with the wrong label, and with hardly any weight."""
    training, queries, truth = families(2)
    rows, right = np.tile(np.arange(len(training)), 3), np.arange(3 * len(training)) < len(training)
    labels = Labels.from_codes(truth.classes, (training.labels.codes[rows] + ~right) % 2)
    weighted = attrs.evolve(training[rows], labels=labels, weights=np.where(right, 1, 1e-3))
    features = _features(training.proteins, training.labels)[rows]
    fitted = classifier.fit(features, weighted, Context())
    scores = fitted.score(_features(queries, truth), Context())
    _require_learned(scores, truth, "honour training.weights, as weighs_rows says")


def _check_outputs(classifier: Classifier) -> None:
    training, queries, truth = families(3)
    queries, codes = _with_edge_cases(queries), training.labels.codes
    partly = Labels(("no", "yes"), np.column_stack([codes == 0, codes == 1]), missing=codes == 2)
    outputs = {"partly": partly, "residues": residue_labels(training.proteins)}
    training = attrs.evolve(training, outputs=outputs)
    fitted = classifier.fit(_features(training.proteins, training.labels), training, Context())
    asked = _features(queries, truth)
    scores, alone = fitted.score(asked, Context()), reopened(fitted).score(asked[[1]], Context())
    require(set(scores.outputs) == set(outputs), "score each of training.outputs in Scores.outputs")
    _check_scores(scores.outputs["partly"], len(queries), partly)
    each, own = scores.outputs["residues"].residues, alone.outputs["residues"].residues
    rule = "score an output by residue as Scores.by_residue, with a row for each residue"
    if each is None or own is None:
        raise BrokenRuleError(rule)
    require([*map(len, each)] == queries.lengths.tolist(), rule)
    stacked = attrs.evolve(scores.outputs["residues"], values=np.concatenate(each.tolist()))
    _check_scores(stacked, len(stacked), outputs["residues"])
    rule = "give each output the same scores in another batch, and after a model file"
    require(not differing(own[0], each[1], 1e-4).any(), rule)


def _check_combiner(recipe: Recipe, classes: int) -> None:
    training, queries, truth = families(classes)
    combiner, queries = recipe.combiners[-1], _with_edge_cases(queries)

    def fit(context: Context) -> Fitted:
        with running(combiner, training):
            fitted = recipe.learner().fit(training, context)
        require(isinstance(fitted, Fitted), "return a Fitted from fit")
        return fitted

    def score(fitted: Fitted, chosen: Ints) -> Scores:
        with running(combiner, part := queries[chosen]):
            return fitted.predict(part, Context())

    choices = _check_learning(combiner, fit, score, queries, truth).choices()
    repeated = recipe.learner().pin(choices).fit(training, Context(seed=1)).choices()
    require(_settings(repeated) == _settings(choices), "repeat its choices when they are pinned")


def _settings(choices: Any) -> Any:
    parts = {name: _settings(part) for name, part in choices.parts.items() if part}
    return dict(choices.settings), parts


def _check_learning(
    plugin: Plugin,
    fit: Callable[[Context], Any],
    score: Callable[[Any, Ints], Scores],
    queries: Proteins,
    truth: Labels,
) -> Any:
    """The rules that whatever learns must keep. The first queries are those of `truth`."""
    everyone = np.arange(len(queries))
    texts = queries.sequences()

    def require_same(other: Scores, rows: Ints, rule: str, tolerance: float = 1e-5) -> None:
        _check_scores(other, len(rows), truth)
        wrong = rows[differing(other.values, scores.values[rows], tolerance).any(axis=1)]
        shortest = min((texts[row] for row in wrong), key=len, default="")
        require(not shortest, rule, f"the scores of {shortest:.80} change")
        require(other.probabilities == scores.probabilities, "give one kind of score")

    with single_threaded_blas():
        fitted = fit(Context())
        scores = score(fitted, everyone)
        _check_scores(scores, len(queries), truth)
        require_same(score(fitted, everyone), everyone, "be deterministic", 0)
        rule = "be deterministic for one seed, whatever the number of cores"
        require_same(score(fit(Context(jobs=2)), everyone), everyone, rule, 0)
        backwards = everyone[::-1].copy()
        require_same(score(fitted, backwards), backwards, "not depend on the order of proteins")
        for row in np.argsort(queries.lengths)[[0, 1, len(queries) // 2, -1], None]:
            require_same(score(fitted, row), row, "not depend on the batch")
        check_stored_names(plugin, fitted)
        require_same(score(reopened(fitted), everyone), everyone, "survive a model file")
    rule = "learn classes that are plainly apart, with its columns in the order of labels.classes"
    _require_learned(scores[: len(truth)], truth, rule)
    return fitted


def _require_learned(scores: Scores, truth: Labels, rule: str) -> None:
    right = int((scores.decide() & truth.matrix).any(axis=1).sum())
    require(right >= 0.75 * len(truth), rule, f"it got {right} of {len(truth)} right")


def _check_scores(scores: Scores, count: int, truth: Labels) -> None:
    require(isinstance(scores, Scores), "return Scores", f"got a {type(scores).__name__}")
    shape, wanted = scores.values.shape, (count, len(truth.classes))
    rule = "give a row for each protein and a column for each class"
    require(shape == wanted, rule, f"the shape is {shape} rather than {wanted}")
    values = scores.values[~np.isnan(scores.values).all(axis=1)]
    require(np.isfinite(values).all(), "give finite scores, or a whole row of NaN to abstain")
    if scores.probabilities:
        require((np.abs(values - 0.5) <= 0.5 + 1e-9).all(), "keep probabilities between 0 and 1")
        whole = truth.multilabel or np.allclose(values.sum(axis=1), 1, atol=1e-5)
        require(whole, "give probabilities that sum to one")


def _with_edge_cases(queries: Proteins) -> Proteins:
    """The runner keeps proteins without a known residue from learners."""
    edges = as_proteins(EDGE_CASES)
    return Proteins.concatenate([queries, edges[edges.has_known_residue()]])


def _features(proteins: Proteins, labels: Labels) -> Features:
    """Two noisy signs of each class, noise, and a constant. Rows past `labels` have no sign."""
    width = 2 * len(labels.classes) + 3
    values = np.random.default_rng(len(proteins)).normal(0, 0.15, (len(proteins), width))
    values[: len(labels), :-3] += np.tile(labels.matrix, 2)
    values = np.abs(values)
    values[:, -1] = 0.5
    names = [f"x{column}" for column in range(width)]
    return Features(values, names, {}, (("made-up", width),), proteins)
