"""Judging which organism a file's proteins come from, by a sample of them."""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from operator import itemgetter

import attrs
import numpy as np

from protloc.data.arrays import Floats
from protloc.data.organisms import impossible_classes
from protloc.data.proteins import DOMAINS, Proteins
from protloc.learning.outputs import Outputs
from protloc.running.cache import Cache
from protloc.running.context import Context

SAMPLE = 400
FEWEST = 20
"""Proteins below which a file is too small to be judged as a whole."""

_SHORTEST = 30  # peptides say nothing of their organism
_SURE = 0.9
_MOST_STRANGERS = 0.025  # the share that is surely of the other domain, in a file of one organism
_LEAST_OF_KIND = 0.75
_MOST_MISPLACED = 0.015  # the share that is surely in a place which its kind of organism lacks


def survey(model: Outputs, batches: Iterable[Proteins], context: Context) -> dict[str, str]:
    """The organism of each `source`, or '' if that file is mixed or tiny."""
    return {
        source: _organism(model, _sample(run for _, run in runs), context)
        for source, runs in groupby(_by_source(batches), itemgetter(0))
    }


def _by_source(batches: Iterable[Proteins]) -> Iterator[tuple[str, Proteins]]:
    for batch in batches:
        sources = batch.trait("source")
        edges = [0, *(np.flatnonzero(sources[1:] != sources[:-1]) + 1), len(batch)]
        for start, end in pairwise(edges) if len(batch) else ():
            yield sources[start], batch[start:end]


def _sample(runs: Iterable[Proteins]) -> Proteins:
    """The distinct sequences with the lowest hashes: a sample that no order or name changes."""
    kept: dict[int, bytes] = {}
    for run in runs:
        run = run.without_initial_met(run=True)
        run = run[(run.lengths >= _SHORTEST) & run.has_known_residue()]
        hashes, rows = np.unique(run.hashes(), return_index=True)
        kept |= dict(zip(hashes[:SAMPLE].tolist(), run[rows[:SAMPLE]].as_bytes(), strict=True))
        kept = dict(sorted(kept.items())[:SAMPLE])
    codes = np.frombuffer(b"".join(kept.values()), dtype=np.uint8)
    lengths = np.array([*map(len, kept.values())], dtype=np.int64)
    return Proteins.from_lengths(codes, lengths, [*map(str, kept)])


def _organism(model: Outputs, sample: Proteins, context: Context) -> str:
    assert model.judge is not None
    if len(sample) < FEWEST:
        return ""
    context = attrs.evolve(context, encodings=Cache())
    outputs = {output.name: output for output in model.judge.outputs}
    scores = model.judge.predict(sample, context)
    sure = (scores.values >= _SURE).sum(axis=0)
    if sure.min() > _MOST_STRANGERS * sure.sum() or sure.max() < len(sample) / 2:
        return ""
    domain = model.judge.outputs[0].classes[int(sure.argmax())]
    if domain not in scores.outputs:
        return domain
    shares = _mixture(scores.outputs[domain].values[scores.outputs[domain].answered])
    kind = outputs[domain].classes[int(shares.argmax())]
    if kind not in DOMAINS[domain] or shares.max() < _LEAST_OF_KIND:
        return domain
    # An alga may be spelled like an animal: never rule out a place that the file plainly has.
    first = model.outputs[0]
    places = model.steps[0].run(sample.with_traits(organism=domain), context)[first.name]
    absent = places.values[:, impossible_classes(first.classes, kind, strict=False)]
    return domain if (absent >= _SURE).any(axis=1).mean() > _MOST_MISPLACED else kind


def _mixture(probabilities: Floats) -> Floats:
    """The likeliest share of each class, from probabilities that assume equal shares."""
    shares = np.full(probabilities.shape[1], 1 / probabilities.shape[1])
    for _ in range(200):
        weighted = (probabilities + 1e-6) * shares
        shares = (weighted / weighted.sum(axis=1, keepdims=True)).mean(axis=0)
    return shares
