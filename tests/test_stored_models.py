"""Models and recipes stored by a release open in every later one. Never rewrite tests/stored.

To add one, write its recipe there and run tools/freeze_models.py.
"""

import json
import re
import shutil
import zipfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import protloc
from protloc.contracts.storage import STORED_CLASSES

STORED = Path(__file__).with_name("stored")
OUTSIDE = STORED / "outside"
MODELS = sorted(STORED.glob("*.protloc"))


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_a_stored_model_gives_its_stored_scores(path):
    stored = json.loads(path.with_suffix(".json").read_text())
    for need in stored.get("needs", ()):
        if not (find_spec(need) or shutil.which(need)):
            pytest.skip(f"{need} is not installed")
    settings = {key: str(OUTSIDE / name) for key, name in stored.get("settings", {}).items()}
    model = protloc.load(path, settings)
    assert list(model.classes) == stored["classes"]
    found = model.predict(stored.get("proteins", OUTSIDE / "queries.fasta"), jobs=1)
    np.testing.assert_allclose(found.scores, stored["scores"], atol=stored.get("tolerance", 1e-4))
    for name, scores in stored.get("outputs", {}).items():
        np.testing.assert_allclose(found.outputs[name].scores, scores, atol=1e-4)
    spans = [[[one.name, one.start, one.end] for one in row] for row in found.spans]
    assert spans == stored.get("spans", [[]] * len(found))


@pytest.mark.parametrize("path", sorted(STORED.glob("*.toml")), ids=lambda path: path.stem)
def test_a_stored_recipe_is_still_valid(path):
    if '"assembled"' in path.read_text():
        assert protloc.load(path).classes
    else:
        assert protloc.Recipe.load(path).trainable


def test_every_stored_class_and_plugin_is_in_a_stored_model():
    held = set()
    for path in MODELS:
        with zipfile.ZipFile(path) as archive:
            manifest = archive.read("manifest.json").decode()
        held.update(re.findall(r'"(?:plugin|stored|use)":"([^"]+)"', manifest))
        held.update(json.loads(manifest)["plugins"])
    entries = protloc.REGISTRY.entries("encoder", "classifier", "combiner", "engine", "decoder")
    plugins = {entry.name for entry in entries if entry.package == "protloc"}
    for name in plugins:
        protloc.REGISTRY.plugin(name)
    ours = {name for name, cls in STORED_CLASSES.items() if cls.__module__.startswith("protloc")}
    held.add("scikit-learn")  # whose estimators no file can hold
    assert not (missing := sorted((plugins | ours) - held)), " ".join(missing)
