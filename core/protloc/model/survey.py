"""Judging which organism a file's proteins come from, by a sample of them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from operator import itemgetter

import attrs
import numpy as np

from protloc.data.arrays import Floats
from protloc.data.organisms import impossible_classes
from protloc.data.proteins import DOMAINS, Proteins
from protloc.learning.domains import MIXED, Verdict
from protloc.learning.outputs import Outputs
from protloc.running.cache import Cache
from protloc.running.context import Context

SAMPLE = 400
FEWEST = 20
"""Proteins below which a file is too small to be judged as a whole."""

_SHORTEST = 30  # peptides say nothing of their organism
_LEAST_SURE = 0.1
_MOST_STRANGERS = 0.025  # the share that is surely of the other domain, in a file of one organism
_SURE_OF_PLACE = 0.8
_PLAINLY_THERE = 0.01  # the share of proteins from which a file plainly has a compartment
_LEAST_OF_KIND = 0.85
_LEAST_SIGN_OF_KIND = 0.1


def survey(model: Outputs, batches: Iterable[Proteins], context: Context) -> dict[str, str]:
    """The organism of each `source`, or `MIXED`, or '' if that file tells too little."""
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
    scores = model.judge.predict(sample, context)
    sure = Verdict.of(model.judge, model.judge.outputs[0].classes, scores).sure_shares()
    domain = max(sure, key=sure.__getitem__)
    if min(sure.values()) > _MOST_STRANGERS:
        return MIXED
    if sure[domain] < _LEAST_SURE:
        return ""
    classes = {output.name: output.classes for output in model.judge.outputs}
    if domain not in scores.outputs:
        return domain
    kinds = scores.outputs[domain]
    shares = dict(zip(classes[domain], _mixture(kinds.values[kinds.answered]), strict=True))
    first = model.outputs[0]
    places = model.steps[0].run(sample.with_traits(organism=domain), context)[first.name]
    return _kind(domain, shares, first.classes, places.values)


def _kind(domain: str, shares: dict[str, float], places: Sequence[str], chances: Floats) -> str:
    """The kind that the proteins are spelled like, if their `chances` of each place agree."""
    lacks = {kind: impossible_classes(places, kind, strict=False) for kind in DOMAINS[domain]}
    telling = np.any([*lacks.values()], axis=0) & (chances > 0).any(axis=0)
    found = chances >= _SURE_OF_PLACE
    for kind in lacks if len(found) == SAMPLE else ():
        # A proteome without one protein of an outer membrane is not a Gram-negative's.
        own = telling & ~lacks[kind]
        if own.any() and not found[:, own].any():
            shares = {**shares, kind: 0.0}
    kind = max(shares, key=shares.__getitem__)
    least = max(_LEAST_OF_KIND * sum(shares.values()), _LEAST_SIGN_OF_KIND)
    if kind not in lacks or shares[kind] < least:
        return domain
    # An alga may be spelled like an animal: never rule out a place that the file plainly has.
    return domain if found[:, lacks[kind]].any(axis=1).mean() > _PLAINLY_THERE else kind


def _mixture(probabilities: Floats) -> Floats:
    """The likeliest share of each class, from probabilities that assume equal shares."""
    shares = np.full(probabilities.shape[1], 1 / probabilities.shape[1])
    for _ in range(200):
        weighted = (probabilities + 1e-6) * shares
        shares = (weighted / weighted.sum(axis=1, keepdims=True)).mean(axis=0)
    return shares
