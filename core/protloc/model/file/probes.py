"""Synthetic inputs whose scores show that a loaded model still works as it did."""

import hashlib

import numpy as np

from protloc.contracts.learners import Fitted
from protloc.contracts.storage import needs_outside, parts_of
from protloc.data.arrays import Floats
from protloc.data.features import Features
from protloc.data.proteins import ALPHABET, Proteins
from protloc.learning.pipeline import Pipeline
from protloc.running.context import Context

TOLERANCE = 1e-3
"""How far a score may move between machines and library versions."""


def _noise(count: int) -> Floats:
    """Numbers from 0 to 1 that, unlike numpy's random streams, no upgrade can change."""
    return np.frombuffer(hashlib.shake_128(b"protloc").digest(count), dtype=np.uint8) / 256


def probe_proteins() -> Proteins:
    """Three made-up proteins. They are part of the file format, so they may not change."""
    lengths = np.array([25, 120, 480])
    codes = (_noise(int(lengths.sum())) * len(ALPHABET)).astype(np.uint8)
    return Proteins.from_lengths(codes, lengths, ["probe1", "probe2", "probe3"])


def probe_scores(fitted: Fitted) -> Floats:
    """Scores of the probes or, if it needs something outside the file, of its heads alone."""
    context, proteins = Context(), probe_proteins()
    if not needs_outside(fitted):
        return fitted.predict(proteins, context).values.ravel()
    scores: list[Floats] = [np.empty(0)]
    for part in parts_of(fitted):
        if isinstance(part, Pipeline) and not needs_outside(part.classifier):
            values = _noise(len(proteins) * part.width).reshape(len(proteins), part.width) / 10
            features = Features(values, [""] * part.width, {}, (("", part.width),), proteins)
            scores.append(part.classifier.score(features, context).values.ravel())
    return np.concatenate(scores)
