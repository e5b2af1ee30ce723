import re
import shutil
import subprocess
import sys

import pytest

import protloc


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
