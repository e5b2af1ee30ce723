"""Synthetic inputs whose scores show that a loaded model still works as it did."""

import hashlib
from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np

from protloc.contracts.learners import Fitted
from protloc.contracts.storage import needs_outside, parts_of, replace_parts
from protloc.data.arrays import Floats
from protloc.data.features import Features
from protloc.data.proteins import ALPHABET, Proteins
from protloc.data.scores import Scores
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


def probe_scores(fitted: Fitted) -> dict[str, Floats]:
    """The manifest's `probes`, of the first output, and `further_probes`, of all else."""
    found = _score(replace_parts(fitted, _without_search))
    first = [scores.values.ravel() for scores in found]
    further = [values.ravel() for scores in found for values in _further(scores)]
    return {
        "probes": np.concatenate([np.empty(0), *first]),
        "further_probes": np.concatenate([np.empty(0), *further]),
    }


def _score(fitted: Fitted) -> list[Scores]:
    """Scores of the probes or, if it needs something outside the file, of its heads alone."""
    context, proteins = Context(), probe_proteins()
    if not needs_outside(fitted):
        return [fitted.predict(proteins, context)]
    scores = []
    for part in parts_of(fitted):
        if isinstance(part, Pipeline) and not needs_outside(part.classifier):
            values = _noise(len(proteins) * part.width).reshape(len(proteins), part.width) / 10
            features = Features(values, [""] * part.width, {}, (("", part.width),), proteins)
            scores.append(part.classifier.score(features, context))
    return scores


def _further(scores: Scores) -> Iterator[Floats]:
    if scores.residues is not None:
        yield from (rows[::8] for rows in scores.residues)
    for name in sorted(scores.outputs):
        yield scores.outputs[name].values
        yield from _further(scores.outputs[name])


def _without_search(part: Any) -> Any:
    """Opening a model must not wait for a reference, which its own fingerprint guards."""
    return (
        attrs.evolve(part, max_identity=0.0)
        if "max_identity" in getattr(part, "movable", ())
        else None
    )
