"""Random forests and gradient boosting, grown by scikit-learn."""

from typing import Literal

import attrs
import numpy as np

from protloc import Classifier, Context, Features, Floats, Training, param
from protloc_plugins.classifiers.class_weights import (
    CLASS_WEIGHT_DOC,
    ClassWeight,
    WeighsClasses,
    protein_weights,
)
from protloc_plugins.classifiers.trees import Nodes, Trees, tree_input

_BATCH = 25
"""Trees grown from one seed, so that the forest does not depend on the number of cores."""


@attrs.frozen
class RandomForest(WeighsClasses, Classifier):
    """A random forest. It gives probabilities: the mean of its trees' class shares.

    Features need no scaling. For several labels a protein, wrap it in `one-vs-all`.
    """

    trees: int = param(200, "The number of trees.", at_least=1, at_most=100_000)
    max_depth: int | None = param(None, "Levels of a tree; unlimited if unset.", at_least=1)
    min_leaf: int = param(1, "The fewest training proteins in a leaf.", at_least=1)
    feature_share: float | Literal["sqrt"] = param(
        "sqrt", "The features tried at each split: a share, or their root.", above=0, at_most=1
    )
    class_weight: ClassWeight = param("none", CLASS_WEIGHT_DOC, at_least=0)

    @property
    def gives_probabilities(self) -> bool:
        return True

    def fit(self, features: Features, training: Training, context: Context) -> Trees:
        from sklearn.ensemble import RandomForestClassifier

        labels = training.labels
        values, codes = np.asfortranarray(tree_input(features)), labels.codes
        weights = _uneven_weights(self.class_weight, training)

        def grow(first: int, context: Context) -> list[Nodes]:
            forest = RandomForestClassifier(
                min(_BATCH, self.trees - first),
                max_depth=self.max_depth,
                min_samples_leaf=self.min_leaf,
                max_features=self.feature_share,
                random_state=context.random("random-forest", str(first)).integers(2**31),
            ).fit(values, codes, weights)
            trees = (estimator.tree_ for estimator in forest.estimators_)
            return [
                Nodes(
                    tree.children_left < 0,
                    tree.feature,
                    tree.threshold,
                    tree.children_left,
                    tree.children_right,
                    tree.value[:, 0],
                    0,
                )
                for tree in trees
            ]

        # A cluster would be sent the whole matrix for each batch.
        batches = context.local.map(grow, range(0, self.trees, _BATCH), "Growing trees")
        baseline = np.zeros(len(labels.classes))
        return Trees.of([tree for batch in batches for tree in batch], baseline, "none")


@attrs.frozen
class GradientBoosting(WeighsClasses, Classifier):
    """Gradient-boosted trees on binned features, with the log loss. It gives probabilities.

    Every round is run: stopping early would need a held-back part, so tune `rounds` instead.
    Features need no scaling. For several labels a protein, wrap it in `one-vs-all`.
    """

    rounds: int = param(100, "Each adds a tree for every class.", at_least=1, at_most=100_000)
    learning_rate: float = param(0.1, "The factor on each tree.", above=0)
    max_leaves: int = param(15, "The most leaves of a tree.", at_least=2)
    min_leaf: int = param(5, "The fewest training proteins in a leaf.", at_least=1)
    feature_share: float = param(0.3, "The features tried at each split.", above=0, at_most=1)
    l2: float = param(1.0, "The penalty on the leaves' values.", at_least=0)
    class_weight: ClassWeight = param("none", CLASS_WEIGHT_DOC, at_least=0)

    @property
    def gives_probabilities(self) -> bool:
        return True

    def fit(self, features: Features, training: Training, context: Context) -> Trees:
        from sklearn.ensemble import HistGradientBoostingClassifier
        from threadpoolctl import threadpool_limits

        labels = training.labels
        weights = _uneven_weights(self.class_weight, training)
        solver = HistGradientBoostingClassifier(
            max_iter=self.rounds,
            learning_rate=self.learning_rate,
            max_leaf_nodes=self.max_leaves,
            min_samples_leaf=self.min_leaf,
            max_features=self.feature_share,
            l2_regularization=self.l2,
            early_stopping=False,
            random_state=context.random("gradient-boosting").integers(2**31),
        )
        with threadpool_limits(1, "openmp"):
            solver.fit(tree_input(features), labels.codes, weights)
        # Two classes share one margin, that of the second. scikit-learn has no public way to
        # read the trees, so a test holds these arrays to its own predictions.
        first = len(labels.classes) - solver.n_trees_per_iteration_
        trees = [
            Nodes(
                tree.nodes["is_leaf"].astype(bool),
                tree.nodes["feature_idx"],
                tree.nodes["num_threshold"],
                tree.nodes["left"],
                tree.nodes["right"],
                tree.nodes["value"][:, None],
                column,
            )
            for one_round in solver._predictors
            for column, tree in enumerate(one_round, first)
        ]
        return Trees.of(trees, np.append(np.zeros(first), solver._baseline_prediction), "softmax")


def _uneven_weights(class_weight: ClassWeight, training: Training) -> Floats | None:
    """None in place of ones, with which scikit-learn would draw other samples."""
    even = class_weight == "none" and training.weights is None
    return None if even else protein_weights(class_weight, training)
