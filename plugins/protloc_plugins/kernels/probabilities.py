"""Margins to probabilities, and back."""

import numpy as np

from protloc import Floats, Scores


def sigmoid(margins: Floats) -> Floats:
    """1 / (1 + exp(-x)), without overflow."""
    probabilities: Floats = 0.5 + 0.5 * np.tanh(0.5 * margins)
    return probabilities


def softmax(margins: Floats) -> Floats:
    """exp(x), scaled so that the last axis sums to one."""
    powers: Floats = np.exp(margins - margins.max(axis=-1, keepdims=True))
    powers /= powers.sum(axis=-1, keepdims=True)
    return powers


def as_margins(scores: Scores, multilabel: bool) -> Floats:
    """Margins as they are; probabilities as log-odds or, with one label, centred logarithms."""
    if not scores.probabilities:
        return scores.values
    clipped = np.clip(scores.values, 1e-6, 1 - 1e-6)
    logs: Floats = np.log(clipped)
    logs -= np.log1p(-clipped) if multilabel else logs.mean(axis=1, keepdims=True)
    return logs
