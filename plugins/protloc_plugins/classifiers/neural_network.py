"""A feed-forward network with one hidden layer."""

from copy import deepcopy
from typing import Any, ClassVar

import attrs
import numpy as np

from protloc import (
    Bools,
    Context,
    Features,
    FittedClassifier,
    Floats,
    Scores,
    Training,
    param,
    stored,
)
from protloc_plugins.classifiers.class_weights import (
    CLASS_WEIGHT_DOC,
    ClassWeight,
    WeighsClasses,
    protein_weights,
)
from protloc_plugins.classifiers.scaling import SCALE_DOC, Scale, ScalingClassifier
from protloc_plugins.kernels.probabilities import sigmoid, softmax

_LEAST_GAIN = 1e-4
_LEAST_STEPS = 50
"""The batches between two looks at the held-back error, where one pass has fewer."""


@attrs.frozen
class NeuralNetwork(WeighsClasses, ScalingClassifier):
    """One hidden layer of logistic units, trained by back-propagation. It gives probabilities.

    Adam minimises the cross-entropy from a random start. Whole similarity groups are held back, and
    the network kept is the one with the least error on them. With several labels a protein, each
    class has a logistic output; otherwise the outputs are a softmax.
    """

    multilabel: ClassVar[bool] = True
    example: ClassVar[dict[str, Any]] = {"epochs": 3, "learning_rate": 0.01}

    scale: Scale = param("standard", SCALE_DOC)
    hidden: int = param(32, "Units in the hidden layer.", at_least=1, at_most=10_000)
    learning_rate: float = param(0.001, "Adam's step size.", above=0, at_most=1)
    decay: float = param(1e-4, "The L2 penalty on the weights.", at_least=0, at_most=100)
    batch: int = param(64, "Proteins in one step.", at_least=1)
    held_back: float = param(0.1, "The share that decides when to stop.", at_least=0, at_most=0.5)
    patience: int = param(10, "Epochs without a gain before stopping.", at_least=1)
    epochs: int = param(500, "The most passes, each of at least 50 steps.", at_least=1)
    class_weight: ClassWeight = param("none", CLASS_WEIGHT_DOC, at_least=0)

    @property
    def gives_probabilities(self) -> bool:
        return True

    def fit_scaled(self, values: Floats, training: Training, context: Context) -> "Network":
        random, labels = context.random("neural network"), training.labels
        truth, weights = labels.matrix, protein_weights(self.class_weight, training)[:, None]
        held = self._hold_back(training, random)
        rows, watched = np.flatnonzero(~held), held if held.any() else ~held
        network = _random_start(
            values.shape[1], self.hidden, truth.shape[1], labels.multilabel, random
        )
        optimiser = _Adam(network.arrays(), self.learning_rate)
        best, least, waited = network, np.inf, 0
        passes = -(-_LEAST_STEPS * min(self.batch, len(rows)) // len(rows))
        for _ in range(self.epochs):
            order = np.concatenate([random.permutation(rows) for _ in range(passes)])
            size = min(self.batch, len(rows))
            for first in range(0, len(order), size):
                batch = order[first : first + size]
                optimiser.step(
                    network.gradients(values[batch], truth[batch], weights[batch], self.decay)
                )
            error = network.error(values[watched], truth[watched], weights[watched])
            if error < least - _LEAST_GAIN:
                best, least, waited = deepcopy(network), error, 0
            elif (waited := waited + 1) >= self.patience:
                break
        return best

    def _hold_back(self, training: Training, random: np.random.Generator) -> Bools:
        """Random groups up to the share asked for, leaving some of every class to learn from."""
        if not self.held_back:
            return np.zeros(len(training), dtype=bool)
        groups = np.unique(training.groups, return_inverse=True)[1]
        sizes, order = np.bincount(groups), random.permutation(len(training))
        spared = groups[order[training.labels.matrix[order].argmax(axis=0)]]
        room = self.held_back * len(training)
        free = random.permutation(np.setdiff1d(np.flatnonzero(sizes <= room), spared))
        return np.isin(groups, free[np.cumsum(sizes[free]) <= room])


@stored("neural-network.network")
@attrs.frozen(eq=False)
class Network(FittedClassifier):
    """The weights and biases of the hidden layer and of the output layer."""

    hidden_weights: Floats
    hidden_biases: Floats
    output_weights: Floats
    output_biases: Floats
    multilabel: bool

    def score(self, features: Features, context: Context) -> Scores:
        return Scores(self._forward(features.dense())[1], probabilities=True)

    def arrays(self) -> tuple[Floats, Floats, Floats, Floats]:
        return self.hidden_weights, self.hidden_biases, self.output_weights, self.output_biases

    def error(self, values: Floats, truth: Bools, weights: Floats) -> float:
        """The mean weighted cross-entropy."""
        outputs = self._forward(values)[1]
        likelihoods = np.where(truth, outputs, 1 - outputs if self.multilabel else 1)
        return float(-(weights * np.log(likelihoods + 1e-300)).sum() / len(values))

    def gradients(
        self, values: Floats, truth: Bools, weights: Floats, decay: float
    ) -> tuple[Floats, ...]:
        """Of `error` plus the L2 penalty, by each of `arrays`."""
        hidden, outputs = self._forward(values)
        at_output = (outputs - truth) * (weights / len(values))
        at_hidden = at_output @ self.output_weights.T * hidden * (1 - hidden)
        return (
            values.T @ at_hidden + decay * self.hidden_weights,
            at_hidden.sum(axis=0),
            hidden.T @ at_output + decay * self.output_weights,
            at_output.sum(axis=0),
        )

    def _forward(self, values: Floats) -> tuple[Floats, Floats]:
        hidden = sigmoid(values @ self.hidden_weights + self.hidden_biases)
        margins = hidden @ self.output_weights + self.output_biases
        return hidden, (sigmoid if self.multilabel else softmax)(margins)


def _random_start(
    inputs: int, hidden: int, outputs: int, multilabel: bool, random: np.random.Generator
) -> Network:
    def weights(rows: int, columns: int) -> Floats:
        return random.normal(0, np.sqrt(2 / (rows + columns)), (rows, columns))

    first, second = weights(inputs, hidden), weights(hidden, outputs)
    return Network(first, np.zeros(hidden), second, np.zeros(outputs), multilabel)


class _Adam:
    """Moves `arrays` in place. scikit-learn's network is not used as it swallows Ctrl-C."""

    def __init__(self, arrays: tuple[Floats, ...], rate: float) -> None:
        self.state = [(array, np.zeros_like(array), np.zeros_like(array)) for array in arrays]
        self.rate, self.steps = rate, 0

    def step(self, gradients: tuple[Floats, ...]) -> None:
        self.steps += 1
        rate = self.rate * (1 - 0.999**self.steps) ** 0.5 / (1 - 0.9**self.steps)
        for (array, mean, square), gradient in zip(self.state, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient * gradient - square)
            array -= rate * mean / (np.sqrt(square) + 1e-8)
