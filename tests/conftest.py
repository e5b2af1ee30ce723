import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import protloc

ROOT = Path(__file__).parents[1]

settings.register_profile(
    "quick",
    max_examples=50,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "long", settings.get_profile("quick"), max_examples=5000, derandomize=False
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """No test reads or fills the user's cache of profiles and embeddings."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PROTLOC_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of real data beside the checkout."""
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the real data in ../shared is absent")
    return folder


@pytest.fixture(scope="session")
def examples():
    """The folder with proteins.fasta and labels.tsv."""
    return ROOT / "docs" / "examples"


@pytest.fixture(scope="session")
def labelled(examples):
    """The 300 example proteins: `.proteins` and `.labels`."""
    return protloc.read_labelled(examples / "proteins.fasta", examples / "labels.tsv")


@pytest.fixture(scope="session")
def training(labelled):
    """The examples as plugins are fitted on them, with only identical sequences grouped."""
    return protloc.Training.of(labelled.proteins, labelled.labels)


@pytest.fixture(scope="session")
def model_file(labelled, tmp_path_factory):
    """A small trained model."""
    path = tmp_path_factory.mktemp("model") / "small.protloc"
    protloc.train("tbpred-composition", labelled).save(path)
    return path


@pytest.fixture(scope="session")
def cli():
    """Runs the real command: `cli("predict", path)`, which must end with `status`."""

    def run(*arguments, status=0, env=None, **options):
        command = [sys.executable, "-m", "protloc", *map(str, arguments)]
        env = {**os.environ, **(env or {})}
        done = subprocess.run(command, capture_output=True, encoding="utf-8", env=env, **options)
        lines = done.stderr.splitlines(keepends=True)  # whichever test runs a kernel first compiles
        done.stderr = "".join(line for line in lines if "Compiling for this processor" not in line)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run
