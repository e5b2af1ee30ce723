"""Real processes, stopped at a known point: they read from a pipe that the test holds open."""

import os
import resource
import signal
import subprocess
import sys
import time
from unittest.mock import Mock

import pytest

import protloc
from protloc.toolbox import read_batches


@pytest.fixture(scope="module")
def fasta(examples, tmp_path_factory):
    text = (examples / "proteins.fasta").read_text()
    path = tmp_path_factory.mktemp("stream") / "many.fasta"
    path.write_text("".join(text.replace(">", f">{copy}.") for copy in range(40)))
    return path


@pytest.fixture(scope="module")
def expected(fasta, model_file):
    protloc.predict_file(fasta, fasta.with_suffix(".tsv"), model_file, jobs=1)
    return fasta.with_suffix(".tsv").read_text()


def start(*arguments, **options):
    command = [sys.executable, "-m", "protloc", *map(str, arguments), "--quiet"]
    # A test run that was started in the background would hand on its deafness to Ctrl-C.
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, **options)


def wait_until(happened, process):
    while not happened():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.05)


def run_halfway(fasta, model_file, output):
    process = start("predict", "-", "--model", model_file, "-o", output, "--jobs", 2)
    process.stdin.write(fasta.read_bytes()[:-100])
    process.stdin.flush()
    journals = lambda: [path.read_bytes() for path in output.parent.glob("*.journal")]  # noqa: E731
    wait_until(lambda: any(journal.count(b"\n") > 2 for journal in journals()), process)
    return process


def test_output_is_the_same_for_any_jobs_and_in_memory(fasta, model_file, expected, tmp_path):
    protloc.predict_file(fasta, tmp_path / "out.tsv", model_file, jobs=3)
    assert (tmp_path / "out.tsv").read_text() == expected
    rows = [line.split("\t") for line in expected.splitlines()[1:]]
    assert [row[1] for row in rows] == protloc.predict(fasta, model_file).labels


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130), (signal.SIGTERM, 143)]
)
def test_a_stopped_run_ends_quietly_and_resumes(
    fasta, model_file, expected, tmp_path, caplog, number, status
):
    (output := tmp_path / "out.tsv").write_text("earlier")
    with run_halfway(fasta, model_file, output) as process:
        process.send_signal(number)
        assert (process.wait(120), process.stderr.read()) == (status, b"")
    assert output.read_text() == "earlier"
    protloc.predict_file(fasta, output, model_file, resume=True)
    assert "Resuming after" in caplog.text and "after 0 " not in caplog.text
    assert output.read_text() == expected and list(tmp_path.iterdir()) == [output]


def test_resuming_reuses_nothing_from_another_model(fasta, model_file, labelled, tmp_path, caplog):
    with run_halfway(fasta, model_file, tmp_path / "out.tsv") as process:
        process.kill()
    other = protloc.train("tbpred-composition", labelled, settings={"classifier.C": 1})
    protloc.predict_file(fasta, tmp_path / "out.tsv", other, resume=True)
    assert "Resuming after 0 proteins" in caplog.text


def interrupted(call, monkeypatch):
    """Run until the last batch is written, as if Ctrl-C came just then."""
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("protloc.api.resuming.Job._finish", Mock(side_effect=KeyboardInterrupt))
        call()


@pytest.mark.parametrize("name", ["out.tsv", "out.json", "out.parquet"])
def test_resuming_follows_the_content_of_a_model_and_its_files(
    labelled, tmp_path, monkeypatch, caplog, name
):
    proteins, table = labelled.proteins, tmp_path / "features.tsv"

    def write_table(numbers):
        rows = map("{}\t{}\n".format, proteins.ids, numbers)
        table.write_text("id\tx\n" + "".join(rows))

    def resumed(first, between=lambda: None, then=None, source=proteins):
        interrupted(lambda: protloc.predict_file(proteins, tmp_path / name, first), monkeypatch)
        between()
        caplog.clear()
        protloc.predict_file(source, tmp_path / name, then or first, resume=True)
        protloc.predict_file(source, tmp_path / f"fresh.{name}", then or first)
        assert (tmp_path / name).read_bytes() == (tmp_path / f"fresh.{name}").read_bytes()
        return "after 300 proteins" in caplog.text

    def train():
        recipe = {"encoder": [{"use": "precomputed", "features": table}], "classifier": "logistic"}
        return protloc.train(recipe, labelled, jobs=1)

    write_table(range(300))
    retrained = train()
    write_table(proteins.lengths)
    model = train()
    assert resumed(model, lambda: write_table(proteins.lengths), train())
    assert not resumed(model, then=retrained)
    assert not resumed(model, source=proteins.with_traits(description="new"))
    assert not resumed(model, lambda: write_table(proteins.lengths[::-1]))


def test_a_closed_pipe_ends_quietly(fasta):
    with start("encode", "dipeptide", fasta, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"id\tAA\tAC")
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (0, b"")


@pytest.mark.parametrize("name", ["out.tsv", "out.npz"])
def test_a_full_disk_loses_no_earlier_output(cli, fasta, tmp_path, name):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))

    (output := tmp_path / name).write_text("earlier")
    done = cli("encode", "dipeptide", fasta, "-o", output, status=1, preexec_fn=limit_file_size)
    assert "File too large" in done.stderr
    assert output.read_text() == "earlier" and list(tmp_path.iterdir()) == [output]


def test_a_named_pipe_is_written_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    protloc.encode_file("composition", ["A"], pipe)
    assert os.read(reader, 4) == b"id\tA" and pipe.is_fifo()
    os.close(reader)


@pytest.fixture(scope="module")
def cluster():
    """A real scheduler and two worker processes, on loopback."""
    distributed = pytest.importorskip("distributed", reason="needs the extra dask")
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster


def executed(cluster):
    return sum(prefix.state_counts["memory"] for prefix in cluster.scheduler.task_prefixes.values())


def test_a_cluster_gives_the_same_folds_tuning_profiles_and_features(
    cluster, labelled, examples, fasta, tmp_path, monkeypatch
):
    stages = [{"grid": {"encoder.use": ["composition", "dipeptide"], "classifier.C": [1, 10]}}]
    recipe = {
        "encoder": ["composition"],
        "classifier": {"use": "svm"},
        "combiner": [{"use": "tune", "stages": stages}],
    }

    def encode(**where):
        protloc.encode_file("composition", fasta, tmp_path / "f.tsv", **where)
        return (tmp_path / "f.tsv").read_bytes()

    def profiles(**where):
        monkeypatch.setenv("PROTLOC_CACHE", str(tmp_path / f"cache{len(where)}"))
        monkeypatch.setattr("protloc_plugins.engines.searching._QUERIES_A_TASK", 4)
        search = {"database": examples / "proteins.fasta", "iterations": 1}
        return protloc.encode("pssm-mean", labelled.proteins[:8], **search, **where).values.tolist()

    for work in (
        lambda **where: protloc.evaluate(recipe, labelled, **where).predictions.scores.tolist(),
        lambda **where: protloc.train(recipe, labelled, identity=1.0, **where).choices,
        profiles,
        encode,
    ):
        before = executed(cluster)
        there = work(scheduler=cluster.scheduler_address)
        assert executed(cluster) > before
        assert there == work()


def test_a_cluster_survives_a_worker_killed_midway(cluster, fasta, model_file, expected, tmp_path):
    def batches():
        for number, batch in enumerate(read_batches(fasta)):
            if number == 2:
                os.kill(next(iter(cluster.workers.values())).pid, signal.SIGKILL)
                killed.append(number)
            yield batch

    killed = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("protloc.api.judging.read_batches", lambda source: batches())
        protloc.predict_file(
            fasta, tmp_path / "out.tsv", model_file, scheduler=cluster.scheduler_address
        )
    assert killed and (tmp_path / "out.tsv").read_text() == expected


def test_twenty_runs_at_once_each_write_their_own_output(tmp_path):
    runs = [start("encode", "length", "-", "-o", tmp_path / f"{n}.tsv") for n in range(1, 21)]
    # The last is fed first, and ends while all the others are still waiting for their input.
    for n, run in reversed(list(enumerate(runs, 1))):
        assert run.communicate(f">p{n}\nMKL".encode())[1] == b"" and run.returncode == 0
        assert (tmp_path / f"{n}.tsv").read_text().splitlines()[1].startswith(f"p{n}\t")
    assert len(list(tmp_path.iterdir())) == 20
