from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import protloc
from families import family
from protloc import Context
from protloc_plugins.similarity.index_files import kept_index
from protloc_plugins.similarity.lookup import index_proteins, spaced


@pytest.fixture
def index(tmp_path, monkeypatch):
    monkeypatch.setenv("PROTLOC_CACHE", str(tmp_path))
    return index_proteins(spaced(protloc.read(family(1))))


def same(a, b):
    return all(x.dtype == y.dtype and np.array_equal(x, y) for x, y in zip(a, b, strict=True))


def test_runs_at_once_leave_one_index_that_the_next_run_maps(index, tmp_path):
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda _: kept_index("a", lambda: index, Context()), range(8)))
    assert len(list((tmp_path / "indexes").iterdir())) == 1
    found.append(kept_index("a", lambda: pytest.fail("built again"), Context()))
    assert all(same(one, index) for one in found)


@pytest.mark.parametrize(
    "damage",
    [lambda b: b"", lambda b: b[:-80], lambda b: bytes(len(b)), lambda b: b[:900] + b"Z" + b[901:]],
)
def test_a_damaged_index_is_built_again(index, tmp_path, damage):
    kept_index("a", lambda: index, Context())
    (path,) = (tmp_path / "indexes").iterdir()
    whole = path.read_bytes()
    path.write_bytes(damage(whole))
    assert same(kept_index("a", lambda: index, Context()), index)
    assert path.read_bytes() == whole


def test_a_cache_that_cannot_be_written_costs_only_a_warning(index, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("PROTLOC_CACHE", str(tmp_path / "file"))
    context = Context()
    assert same(kept_index("a", lambda: index, context), index)
    assert "PROTLOC_CACHE" in context.warnings[0]
