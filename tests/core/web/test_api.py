"""The JSON API: over loopback against the real command, and in process where a model must wait."""

import gzip
import http.client
import io
import mimetypes
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import get_args

import attrs
import numpy as np
import pytest

import protloc
from protloc_plugins.references import Bundled, bundled

httpx = pytest.importorskip("httpx")
web = pytest.importorskip("protloc.web", reason="the extra 'web' is absent")
TestClient = pytest.importorskip("starlette.testclient").TestClient

PROTEOME = ">p\nMKVLE\n" * 3000
RECORD = ">p\nMKVLAAGDEWRRK\n"
PARTS = f'--b\r\nContent-Disposition: form-data; name="sequences"\r\n\r\n{RECORD}\r\n'
MULTIPART = {"content-type": "multipart/form-data; boundary=b"}
FORM = {"content-type": "application/x-www-form-urlencoded"}


@pytest.fixture(scope="module")
def client(server):
    with httpx.Client(base_url=server, trust_env=False, timeout=60) as client:
        yield client


def wait_for(client, job, reached):
    for _ in range(3000):
        if reached(status := client.get(job).json()):
            return status
        time.sleep(0.01)
    pytest.fail(f"The job stays at {status}.")


def finished(client, content):
    job = client.post("/api/jobs", content=content).headers["location"]
    wait_for(client, job, lambda status: status["state"] == "done")
    return job


def test_twenty_requests_at_once_each_get_their_own_answer(client, small, model_file, labelled):
    models, start = {"small": small, "tbpred": protloc.load(model_file)}, threading.Barrier(20)
    cases = [(list(models)[n % 2], labelled.proteins[15 * n : 15 * n + n + 1]) for n in range(20)]

    def ask(case):
        name, proteins = case
        text = "".join(map(">{}\n{}\n".format, proteins.ids, proteins.sequences()))
        start.wait()
        return client.post("/api/predict", json={"sequences": text, "model": name}).json()

    with ThreadPoolExecutor(20) as pool:
        answers = list(pool.map(ask, cases))
    for (name, proteins), answer in zip(cases, answers, strict=True):
        expected, rows = models[name].predict(proteins), answer["proteins"]
        assert [row["id"] for row in rows] == expected.ids
        assert [row["prediction"] for row in rows] == expected.labels
        assert np.allclose([row["scores"] for row in rows], expected.scores, atol=1e-4)


def test_named_models_come_first_and_the_limits_are_stated(client):
    info = client.get("/api/info").json()
    assert [model["name"] for model in info["models"]][:2] == ["small", "tbpred"]
    assert info["limits"]["upload_bytes"] == 2**20


def test_an_empty_record_keeps_its_row_and_a_formula_stays_text(client):
    job = finished(client, ">=cmd|x\nMKVLAAGDEWRRK\n>none\n")
    blank = client.get(f"{job}/predictions.json").json()["proteins"][1]
    assert (blank["id"], blank["confidence"], blank["scores"]) == ("none", None, [None] * 5)
    for table in ("predictions.csv", "explanations/0.csv"):
        assert client.get(f"{job}/{table}").text.splitlines()[1].startswith("'=cmd|x,")
    assert client.get(f"{job}/explanations/1.json").json()["class"] is None
    assert client.get(f"{job}/explanations/2.json").status_code == 404
    assert client.delete(job).status_code == 204
    assert client.get(job).status_code == 404


def test_explain_gives_what_the_library_does(client, small, labelled):
    sequence = labelled.proteins.sequences()[0]
    (answer,) = client.post("/api/explain", content=sequence).json()
    expected = protloc.explain([sequence], small)[0]
    assert answer["effects"] == pytest.approx(expected.effects)
    assert answer["encoders"] == pytest.approx(expected.encoders)


@pytest.mark.parametrize(
    "request_",
    [
        {"content": ' {"sequences": ">p\\nMKVLAAGDEWRRK"}', "headers": FORM},
        {"content": RECORD, "headers": FORM},
        {"data": {"model": "small", "sequences": RECORD}},
        {"content": "sequences=" + RECORD},
        {"content": PARTS + "--b--\r\n", "headers": MULTIPART},
        {"files": {"any": ("p.gz", gzip.compress(RECORD.encode()))}, "data": {"model": "small"}},
    ],
)
def test_sequences_are_read_alike_however_they_are_wrapped(client, small, request_):
    (row,) = client.post("/api/predict", **request_).json()["proteins"]
    assert (row["id"], row["length"]) == ("p", 13)
    assert row["scores"] == pytest.approx(small.predict(["MKVLAAGDEWRRK"]).scores[0], abs=1e-4)


def test_a_download_holds_the_rows_that_are_posted(client):
    path = finished(client, ">a x\nMKVLE\n>b\nMDDRW\n") + "/predictions.fasta"
    assert client.post(path, json=[1]).text.split() == [">b", "MDDRW"]
    for rows in ([2], [-1], [True], [], {}):
        assert client.post(path, json=rows).status_code == 400


def test_a_visitor_can_name_no_file_or_recipe(client, model_file, examples):
    for model in (str(model_file), "small.protloc", "tbpred-composition"):
        answer = client.post("/api/predict", params={"model": model}, content="MKVLE")
        assert (answer.status_code, answer.json()["error"][:8]) == (400, "No model")
    answer = client.post("/api/predict", json={"sequences": str(examples / "proteins.fasta")})
    assert "Q94A84" not in answer.text


@pytest.mark.parametrize(
    ("request_", "status", "message"),
    [
        ({"content": ""}, 400, "is empty"),
        ({"content": b"\x7fELF\0\0"}, 400, "binary file"),
        ({"content": '{"sequence": "MKV"}'}, 400, "object of strings"),
        ({"content": '["MKV"]'}, 400, "object of strings"),
        ({"data": {"seq": "MKV"}}, 400, "neither a file nor a field 'sequences'"),
        ({"content": PARTS + "--b--"}, 400, "must be multipart/form-data"),
        ({"content": PARTS, "headers": MULTIPART}, 400, "cut off"),
        ({"content": ">p\nMKV", "headers": MULTIPART}, 400, "cannot be read"),
        ({"json": ["MKV"]}, 400, "object of strings"),
        ({"json": {"sequences": "MKV", "model": {"use": "svm"}}}, 400, "object of strings"),
        ({"json": {"sequences": "MKV", "recipe": "pslip"}}, 400, "no option 'recipe'"),
        ({"json": {"sequences": "MKV", "organism": "plants"}}, 400, "Did you mean 'plant'"),
        ({"content": "{", "headers": {"content-type": "application/json"}}, 400, "not valid JSON"),
        ({"content": ">p\nMKVLE\n" * 11}, 413, "limit of 10 proteins"),
        ({"content": gzip.compress(b">p\n" + b"MKVLE" * 2**20)}, 413, "limit of 1 MB"),
        ({"content": [b"MKVLE" * 2**16] * 4}, 413, "limit of 1 MB"),
        ({"content": "MKV", "headers": {"host": "other.example"}}, 400, "--allow-host"),
        ({"content": "MKV", "headers": {"host": "localhost.other.example"}}, 400, "--allow-host"),
        ({"content": "MKV", "headers": {"origin": "http://other.example"}}, 403, "other sites"),
    ],
)
def test_a_wrong_request_is_refused_with_its_cause(client, request_, status, message):
    answer = client.post("/api/explain", **request_)
    assert answer.status_code == status
    assert message in answer.json()["error"]


def test_an_upload_past_the_limit_is_refused_before_its_first_byte(client):
    address = client.base_url
    with closing(http.client.HTTPConnection(address.host, address.port, timeout=30)) as connection:
        connection.putrequest("POST", "/api/jobs")
        connection.putheader("Content-Length", str(10**10))
        connection.endheaders()
        assert connection.getresponse().status == 413


def test_a_port_in_use_is_a_clear_mistake(client, cli):
    assert (
        "another --host or --port" in cli("serve", "--port", client.base_url.port, status=2).stderr
    )


@attrs.frozen(eq=False)
class Gated(protloc.Fitted):
    """Scores a block of a proteome only when the test lets one through."""

    inner: protloc.Fitted
    gate: threading.Semaphore

    def predict(self, proteins, context):
        assert len(proteins) < 100 or self.gate.acquire(timeout=30)
        return self.inner.predict(proteins, context)


def in_process(model, **limits):
    app = web.create_app([model], web.Limits(**limits), jobs=1)
    return TestClient(app, base_url="http://localhost")


def test_a_running_proteome_shows_progress_holds_up_no_small_work_and_can_be_cancelled(small):
    gate = threading.Semaphore(3)
    with in_process(attrs.evolve(small, fitted=Gated(small.fitted, gate)), long_work=2) as client:
        first, second, third = (client.post("/api/jobs", content=PROTEOME) for _ in range(3))
        assert (third.status_code, third.headers["retry-after"]) == (503, "5")
        first, second = first.headers["location"], second.headers["location"]
        wait_for(client, first, lambda status: status["progress"] == 0.5)
        assert client.get(second).json()["state"] == "waiting"
        assert client.get(f"{first}/predictions.json").status_code == 409
        assert client.get(f"{finished(client, 'MKVLE')}/explanations/0.json").status_code == 200

        client.delete(first)
        gate.release(1 + 6)  # the block in hand, then all six of the second job
        wait_for(client, second, lambda status: status["state"] == "done")


def test_a_job_that_nobody_watches_gives_way_and_is_not_lost(small):
    gate = threading.Semaphore(0)
    gated = attrs.evolve(small, fitted=Gated(small.fitted, gate))
    with in_process(gated, long_work=2, unwatched_seconds=0) as client:
        jobs = [client.post("/api/jobs", content=PROTEOME) for _ in range(3)]
        assert [job.status_code for job in jobs] == [202] * 3
        gate.release(3 * 6)
        for job in jobs[::-1]:
            wait_for(client, job.headers["location"], lambda status: status["state"] == "done")


def test_requests_whose_visitors_have_left_give_up_their_places(site, held):
    with httpx.Client(base_url=site, trust_env=False) as client:
        for _ in range(5):  # one more than there are places
            with pytest.raises(httpx.ReadTimeout):
                client.post("/api/predict", content=PROTEOME, timeout=httpx.Timeout(30, read=0.4))


def test_the_example_proteins_are_in_the_bundled_reference(client):
    example = protloc.read(io.StringIO(client.get("/example.fasta").text))
    found = Counter()
    for name in get_args(Bundled):
        found[name] = len(set(example.ids) & set(bundled(name).accessions))
    assert (found.total(), min(found.values())) == (len(example), 1)


def test_scripts_have_their_type_whatever_the_system_says(small, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    with in_process(small) as client:
        for script in ("/page.js", "/report/table.js"):
            assert client.get(script).headers["content-type"].startswith("text/javascript")


def test_the_oldest_results_make_room(small):
    with in_process(small, kept_jobs=2) as client:
        jobs = [finished(client, "MKVLE") for _ in range(3)]
        assert [client.get(job).status_code for job in jobs] == [404, 200, 200]
