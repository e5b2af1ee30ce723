"""Margins to probabilities."""

import numpy as np

from protloc import Floats


def sigmoid(margins: Floats) -> Floats:
    """1 / (1 + exp(-x)), without overflow."""
    probabilities: Floats = 0.5 + 0.5 * np.tanh(0.5 * margins)
    return probabilities


def softmax(margins: Floats) -> Floats:
    """exp(x), scaled so that the last axis sums to one."""
    powers: Floats = np.exp(margins - margins.max(axis=-1, keepdims=True))
    powers /= powers.sum(axis=-1, keepdims=True)
    return powers
