"""Decision trees as plain arrays, which predict without scikit-learn."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import attrs
import numpy as np

from protloc import (
    Bools,
    Context,
    Features,
    FittedClassifier,
    Floats,
    Ints,
    Scores,
    kernel,
    stored,
)
from protloc_plugins.kernels.probabilities import softmax


class Nodes(NamedTuple):
    """One tree as a solver leaves it: arrays by node, the root first, children after parents."""

    is_leaf: Bools
    feature: Ints
    threshold: Floats
    left: Ints
    right: Ints
    value: Floats
    """What each node adds to the scores, from the class `column` on."""
    column: int


def tree_input(features: Features) -> Floats:
    """The features in single precision, as scikit-learn's forests compare them."""
    largest = np.finfo(np.float32).max
    return np.ascontiguousarray(features.dense().clip(-largest, largest), dtype=np.float32)


@stored("random-forest.trees")
@attrs.frozen(eq=False)
class Trees(FittedClassifier):
    """Scores that are `baseline` plus one row of `leaves` from each tree, at its `columns`.

    A node sends a row to children[node, 0] if its feature is at most the threshold, else to
    children[node, 1]. A child or root n below zero is the leaf -1 - n. With `link` softmax the sums
    are margins; otherwise they are votes.
    """

    roots: Ints
    columns: Ints
    features: Ints
    thresholds: Floats
    children: Ints
    leaves: Floats
    baseline: Floats
    link: str

    def __attrs_post_init__(self) -> None:
        # A damaged file must not send the kernel round in a circle.
        if ((self.children >= 0) & (self.children <= np.arange(len(self.children))[:, None])).any():
            raise ValueError("a tree whose nodes form a loop")

    @classmethod
    def of(cls, trees: Sequence[Nodes], baseline: Floats, link: str) -> Self:
        roots, children, splits, leaves = [], [], 0, 0
        for tree in trees:
            as_leaf, as_split = np.cumsum(tree.is_leaf), np.cumsum(~tree.is_leaf)
            numbers = np.where(tree.is_leaf, -leaves - as_leaf, splits + as_split - 1)
            roots.append(numbers[0])
            children.append(numbers[np.column_stack([tree.left, tree.right])[~tree.is_leaf]])
            splits, leaves = splits + as_split[-1], leaves + as_leaf[-1]
        return cls(
            np.array(roots, dtype=np.int32),
            np.array([tree.column for tree in trees], dtype=np.int32),
            np.concatenate([tree.feature[~tree.is_leaf] for tree in trees]).astype(np.int32),
            np.concatenate([tree.threshold[~tree.is_leaf] for tree in trees]),
            np.concatenate(children).astype(np.int32),
            np.concatenate([tree.value[tree.is_leaf] for tree in trees]).astype(np.float32),
            baseline,
            link,
        )

    def score(self, features: Features, context: Context) -> Scores:
        sums = np.tile(self.baseline, (len(features), 1))
        splits = self.features, self.thresholds, self.children
        _add_leaves(tree_input(features), self.roots, self.columns, *splits, self.leaves, sums)
        shares = softmax(sums) if self.link == "softmax" else sums / sums.sum(axis=1, keepdims=True)
        return Scores(shares, probabilities=True)


@kernel(boundscheck=True)
def _add_leaves(
    values: Floats,
    roots: Ints,
    columns: Ints,
    features: Ints,
    thresholds: Floats,
    children: Ints,
    leaves: Floats,
    sums: Floats,
) -> None:
    # Several rows go down a tree abreast, so that the processor need not wait for each step.
    nodes = np.empty(16, dtype=np.int32)
    for block in range(0, len(values), 256):
        for tree in range(len(roots)):
            for first in range(block, min(block + 256, len(values)), len(nodes)):
                abreast = moving = min(len(nodes), len(values) - first)
                for lane in range(abreast):
                    nodes[lane] = roots[tree]
                while moving:
                    moving = 0
                    for lane in range(abreast):
                        node = nodes[lane]
                        if node >= 0:
                            side = values[first + lane, features[node]] > thresholds[node]
                            nodes[lane] = children[node, np.int64(side)]
                            moving += 1
                for lane in range(abreast):
                    for cell in range(leaves.shape[1]):
                        sums[first + lane, columns[tree] + cell] += leaves[-1 - nodes[lane], cell]
