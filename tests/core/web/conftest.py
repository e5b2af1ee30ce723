import re
import shutil
import socket
import subprocess
import sys
import threading

import pytest

import protloc
from made_up import MadeUp


@pytest.fixture(scope="session")
def small(labelled):
    """A model that gives probabilities."""
    recipe = {"encoder": [{"use": "composition"}], "classifier": {"use": "logistic"}}
    return protloc.train({"name": "small", **recipe}, labelled)


@pytest.fixture(scope="session")
def server(small, model_file, tmp_path_factory):
    """The address of a real `protloc serve`, which takes uploads of 1 MB."""
    pytest.importorskip("uvicorn", reason="the extra 'web' is absent")
    folder = tmp_path_factory.mktemp("served")
    small.save(folder / "small.protloc")
    shutil.copy(model_file, folder / "tbpred.protloc")
    options = "--model small.protloc --model tbpred.protloc --port 0 --upload-mb 1 --quiet"
    command = [sys.executable, "-m", "protloc", "serve", *options.split()]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stderr.readline()
            assert line.startswith("Serving on http://127.0.0.1:"), line
            yield re.search(r"http://\S+", line)[0]
        finally:
            process.terminate()
        assert process.stderr.read() == ""


@pytest.fixture(scope="session")
def made_up(small):
    return MadeUp.around(small)


@pytest.fixture(scope="session")
def site(made_up, labelled):
    """The address of a server in this process, so that a test can hold its jobs up."""
    uvicorn = pytest.importorskip("uvicorn", reason="the extra 'web' is absent")
    from protloc import web

    labels = ["left", "right"] * 10
    other = protloc.train("tbpred-composition", labelled.proteins[:20], labels, identity=1.0)
    app = web.create_app([made_up, other], web.Limits(upload_bytes=2**20), jobs=1)
    running = uvicorn.Server(uvicorn.Config(app, log_level="error", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        running.should_exit = True
        thread.join()


@pytest.fixture
def held(made_up):
    """Large jobs wait until `held.set()`."""
    made_up.flowing.clear()
    yield made_up.flowing
    made_up.flowing.set()
