"""Packages that `new-plugin` writes, and the example plugin, installed as a user's would be."""

import os
import subprocess
import sys

import pytest

PLUGINS = {
    "charged-start": "encoder",
    "centres": "classifier",
    "committee": "combiner",
    "near-ends": "residue-encoder",
    "runs": "decoder",
}
RECIPE = """
[[encoder]]
use = "charged-start"
first = 40
[[encoder]]
use = "entropy"
[classifier]
use = "centres"
[[combiner]]
use = "committee"
"""


@pytest.fixture(scope="module")
def folder(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugins")
    for name, kind in PLUGINS.items():
        cli("new-plugin", name, "--kind", kind, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def installed(folder, examples):
    """An environment in which the packages are installed, apart from the one that tests run in."""
    packages = [*(folder / name for name in PLUGINS), examples / "entropy-plugin"]
    offline = "--no-deps", "--no-build-isolation", "--no-index", "--disable-pip-version-check"
    command = [sys.executable, "-m", "pip", "install", "-q", *offline, "--target", folder / "site"]
    subprocess.run([*command, *packages], check=True)
    return {"PYTHONPATH": os.pathsep.join([str(folder / "site"), *sys.path])}


def test_the_packages_own_tests_pass(folder, installed):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *PLUGINS]
    env = {**os.environ, **installed}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert "8 passed" in done.stdout


def test_installed_plugins_are_listed_with_their_packages(cli, installed):
    rows = {
        tuple(line.split("\t")[:3]) for line in cli("plugins", env=installed).stdout.splitlines()
    }
    expected = {**PLUGINS, "entropy": "encoder", "near-ends": "encoder"}
    assert {(name, kind, f"protloc-{name}") for name, kind in expected.items()} <= rows


def test_check_runs_the_kit_on_an_installed_plugin(cli, installed):
    assert "keeps its contract" in cli("check", "entropy", env=installed).stdout


def test_a_model_of_installed_plugins_predicts_and_names_them_where_they_are_missing(
    cli, examples, installed, tmp_path
):
    fasta, model = examples / "proteins.fasta", tmp_path / "own.protloc"
    (tmp_path / "own.toml").write_text(RECIPE)
    labels = "--labels", examples / "labels.tsv", "--identity", 1
    cli("train", tmp_path / "own.toml", fasta, *labels, "-o", model, env=installed)
    assert len(cli("predict", fasta, "--model", model, env=installed).stdout.splitlines()) == 301
    assert "committee" in cli("predict", fasta, "--model", model, status=2).stderr


def test_check_prints_the_shortest_protein_for_a_broken_plugin(cli, examples, tmp_path):
    source = examples / "entropy-plugin"
    broken = (source / "protloc_entropy.py").read_text().replace("np.log(20)", "np.log(2)")
    (tmp_path / "protloc_entropy.py").write_text(broken)
    (tmp_path / "registry.toml").write_text((source / "registry.toml").read_text())
    message = cli("check", "entropy", "--registry", tmp_path / "registry.toml", status=2).stderr
    assert "must stay between 0 and 1" in message
    assert len(message.split("The shortest protein that shows it: ")[1].strip()) == 3


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("../outside", "cannot name a plugin"),
        ("svm", "is taken by protloc"),
        ("plugins", "protloc_plugins, which is installed"),
        ("mine", "File exists"),
    ],
)
def test_a_name_that_would_do_harm_is_refused_and_nothing_changes(cli, tmp_path, name, message):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "README.md").write_text("kept")
    assert message in cli("new-plugin", name, cwd=tmp_path, status=2).stderr
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["README.md", "mine"]
    assert (tmp_path / "mine" / "README.md").read_text() == "kept"
