from unittest.mock import Mock

import attrs
import numpy as np
import pytest

import protloc
from protloc.running.cache import Cache
from protloc.running.context import open_context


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


def watching(seen):
    @attrs.frozen
    class Scaled(protloc.Encoder):
        factors: np.ndarray = attrs.field(repr=False)

        def encode(self, proteins, context):
            seen.extend(proteins.ids)
            known = proteins.trait("organism") == "plant"
            return protloc.Features((self.factors.sum() + known)[:, None], ["x"])

    return Scaled


def test_encoders_that_differ_only_in_what_repr_hides_keep_their_own_rows():
    scaled, proteins = watching([]), protloc.read(["MKL"])
    encoders = [scaled(np.arange(5000) == 2500), scaled(np.arange(5000) < 0)]
    found = protloc.run_encoders(encoders, proteins, protloc.Context())
    assert found.values.tolist() == [[1, 0]]


def test_rows_are_shared_only_between_proteins_with_the_same_traits():
    seen, context = [], protloc.Context()
    encoder, proteins = watching(seen)(np.zeros(1)), protloc.read({"a": "MKL", "b": "MST"})
    for organisms in (["plant", ""], ["plant", "plant"], ["", "plant"], ["plant", ""]):
        found = protloc.run_encoders([encoder], proteins.with_traits(organism=organisms), context)
        assert found.values[:, 0].tolist() == [one == "plant" for one in organisms]
    assert seen == ["a", "b", "b", "a"]


@pytest.mark.parametrize("wrap", [lambda one: one, lambda one: {"x": [(one, one)]}])
def test_the_cache_counts_what_a_value_holds(wrap):
    built = []
    for budget in (150_000, 50_000):
        cache = Cache(budget)
        for _ in range(2):
            cache.get(0, lambda b=budget: built.append(b) or wrap(protloc.read(["MKLV" * 25_000])))
    assert built == [150_000, 50_000, 50_000]


def test_the_cores_are_those_that_slurm_or_a_quota_leaves(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 8)
    for granted, expected in (("3", 3), ("64", 8), ("", 8)):
        monkeypatch.setenv("SLURM_CPUS_PER_TASK", granted)
        with open_context() as context:
            assert context.jobs == expected


def test_a_stream_reads_further_ahead_as_workers_join():
    class Growing:
        threads = 0

        def submitter(self, work, context):
            return lambda item: Mock(result=lambda: item)

    items, cluster = iter(range(1000)), Growing()
    stream = protloc.Context(cluster=cluster).stream(None, items)
    assert next(stream) == 0
    cluster.threads = 64
    assert next(stream) == 1 and next(items) == 1 + 2 * 64


@pytest.mark.parametrize(("content", "words"), [(None, "does not exist"), ("{}", "no address")])
def test_a_scheduler_file_is_not_awaited_for_ever(tmp_path, monkeypatch, content, words):
    pytest.importorskip("distributed", reason="needs the extra dask")
    monkeypatch.setattr("protloc.running.cluster.FILE_WAIT", 0)
    if content:
        (tmp_path / "s.json").write_text(content)
    with pytest.raises(protloc.UserError, match=words):
        protloc.encode("length", ["MKL"], scheduler=str(tmp_path / "s.json"))
