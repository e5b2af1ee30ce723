import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest

import protloc
from families import family, fasta, protein
from protloc import UserError
from protloc_plugins.engines.embedded import Embedded

QUERIES = [protein(1), protein(2), protein(99)]
LABELS = ["a", "b", "b"]


@pytest.fixture
def database(tmp_path, fresh_cache):
    (tmp_path / "db.fasta").write_text(fasta([*family(1), *family(2)]))
    return tmp_path / "db.fasta"


@pytest.fixture
def searched(monkeypatch):
    """The sequences for which profiles have been built."""
    sequences, real = [], Embedded.profiles

    def profiles(self, queries, *arguments):
        sequences.extend(queries.sequences())
        return real(self, queries, *arguments)

    monkeypatch.setattr(Embedded, "profiles", profiles)
    return sequences


@pytest.fixture
def saved(database, tmp_path):
    model = protloc.train("tbpred-pssm", QUERIES, LABELS, settings={"database": database})
    model.save(tmp_path / "model.protloc")
    return tmp_path / "model.protloc"


def test_a_second_run_does_no_search(database, searched):
    first = protloc.encode("pssm-mean", QUERIES, database=database)
    second = protloc.encode("pssm-mean", QUERIES, database=database)
    protloc.encode("pssm-dipeptide", {"other id": QUERIES[0]}, database=database, scaling="raw")
    assert searched == QUERIES
    assert np.array_equal(first.values, second.values) and first.notes == second.notes


def test_other_settings_or_content_search_again(database, searched):
    protloc.encode("pssm-mean", QUERIES[:1], database=database)
    protloc.encode("pssm-mean", QUERIES[:1], database=database, evalue=1e-5)
    protloc.encode("pssm-mean", QUERIES[:1], database=database, iterations=1)
    database.write_text(fasta(family(2)))
    assert protloc.encode("pssm-mean", QUERIES[:1], database=database).notes
    assert len(searched) == 4


def test_a_damaged_entry_is_built_again(database, fresh_cache):
    first = protloc.encode("pssm-mean", QUERIES, database=database)
    for entry in filter(os.path.isfile, fresh_cache.rglob("*")):
        entry.write_bytes(entry.read_bytes()[:-3])
    assert np.array_equal(
        protloc.encode("pssm-mean", QUERIES, database=database).values, first.values
    )


def test_a_run_goes_on_without_a_cache_folder(database, monkeypatch, caplog):
    monkeypatch.setenv("PROTLOC_CACHE", str(database / "below a file"))
    assert list(protloc.encode("pssm-mean", QUERIES, database=database).notes) == [2]
    assert "Set PROTLOC_CACHE" in caplog.text


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_a_stopped_run_resumes_and_leaves_no_program(stop, database, fresh_cache, need, tmp_path):
    need("blast")
    queries = tmp_path / "queries.fasta"
    queries.write_text(fasta(family(1, 300)))
    command = [sys.executable, "-m", "protloc", "encode", "pssm-mean", queries, "--jobs", "2"]
    settings = "--set", "engine=blast", "--set", f"database={database}"
    with psutil.Popen([*command, *settings], stdout=subprocess.DEVNULL) as process:
        while len(list(fresh_cache.glob("profiles/*/*"))) < 5 or not (kids := process.children()):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(stop)
    for child in kids if stop != signal.SIGKILL else []:
        assert not child.is_running() or child.status() == psutil.STATUS_ZOMBIE
    kept = set(fresh_cache.glob("profiles/*/*"))
    resumed = protloc.encode("pssm-mean", family(1, 2), engine="blast", database=database)
    assert set(fresh_cache.glob("profiles/*/*")) == kept
    shutil.rmtree(fresh_cache / "profiles")
    anew = protloc.encode("pssm-mean", family(1, 2), engine="blast", database=database)
    assert np.array_equal(resumed.values, anew.values)


def test_a_model_refuses_a_missing_database_and_follows_a_moved_one(saved, database):
    expected = protloc.load(saved).predict(QUERIES).scores
    moved = database.rename(database.with_name("moved.fasta"))
    with pytest.raises(UserError, match="--set database=PATH"):
        protloc.load(saved).predict(QUERIES)
    found = protloc.load(saved, settings={"database": moved}).predict(QUERIES)
    assert np.array_equal(found.scores, expected)


def test_a_model_takes_another_database_only_when_told_and_says_so(saved, database, caplog):
    database.write_text(fasta(family(1)))
    with pytest.raises(UserError, match="not the database that was used in training"):
        protloc.load(saved).predict(QUERIES)
    assert len(protloc.load(saved, settings={"fingerprint": "any"}).predict(QUERIES)) == 3
    assert "not checked against" in caplog.text


def test_without_a_database_a_model_carries_its_training_sequences(tmp_path):
    model = protloc.train("tbpred-pssm", [*family(1), *family(2)], ["a"] * 4 + ["b"] * 4)
    model.save(tmp_path / "model.protloc")
    found = protloc.load(tmp_path / "model.protloc").predict(QUERIES)
    assert found.labels[:2] == ["a", "b"] and list(found.notes) == [2]


def test_a_wrong_source_is_refused_before_any_work(tmp_path, database):
    with pytest.raises(UserError, match="There is no FASTA file"):
        protloc.Recipe.load("tbpred-pssm", {"database": tmp_path / "absent"})
    with pytest.raises(UserError, match="one source"):
        protloc.create("pssm-mean", database=database, pssms=tmp_path)


def test_a_cluster_builds_the_same_profiles_in_chunks(database, fresh_cache, monkeypatch):
    distributed = pytest.importorskip("distributed")
    expected = protloc.encode("pssm-mean", QUERIES, database=database)
    shutil.rmtree(fresh_cache)
    monkeypatch.setattr("protloc_plugins.engines.searching._QUERIES_A_TASK", 2)
    options = {"n_workers": 1, "processes": False, "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster:
        address = cluster.scheduler_address
        found = protloc.encode("pssm-mean", QUERIES, database=database, scheduler=address)
        assert cluster.scheduler.n_tasks >= 2
    assert np.array_equal(found.values, expected.values) and found.notes == expected.notes
