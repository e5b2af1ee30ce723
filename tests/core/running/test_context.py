import attrs
import numpy as np
import pytest

import protloc
from protloc.running.cache import Cache


def test_map_keeps_order_and_shares_out_the_cores():
    found = protloc.Context(jobs=6).map(lambda item, context: (item, context.jobs), range(3))
    assert found == [(0, 2), (1, 2), (2, 2)]


def test_a_stream_reads_only_a_little_ahead():
    items = iter(range(1000))
    stream = protloc.Context(jobs=2).stream(lambda item, context: item, items)
    assert next(stream) == 0
    assert next(items) == 4


def test_the_cache_drops_what_was_used_least_recently():
    cache, built = Cache(budget=25_000), []
    for key in "abacab":
        cache.get(key, lambda key=key: built.append(key) or np.zeros(10_000, np.uint8))
    assert built == ["a", "b", "c", "b"]


def test_an_encoder_that_learns_nothing_sees_each_protein_once(labelled):
    seen = []

    @attrs.frozen
    class Watched(protloc.Encoder):
        def encode(self, proteins, context):
            seen.extend(proteins.ids)
            return protloc.Features(proteins.lengths[:, None] / 500, ["length"])

    recipe = {"encoder": [Watched()], "classifier": {"use": "svm"}}
    protloc.evaluate(recipe, labelled, identity=1.0)
    assert sorted(seen) == sorted(labelled.proteins.ids)


def test_an_encoder_that_breaks_its_contract_is_named_with_the_protein():
    @attrs.frozen
    class Undefined(protloc.Encoder):
        def encode(self, proteins, context):
            return protloc.Features(np.where(proteins.lengths > 2, 1, np.nan)[:, None], ["x"])

    with pytest.raises(protloc.UserError, match=r"'Undefined'.* not finite for b\."):
        protloc.encode(Undefined(), {"a": "MKL", "b": "MK"})
