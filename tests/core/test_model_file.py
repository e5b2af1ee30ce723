"""What a model file holds on to, and what it says when it cannot be opened."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import protloc
from protloc import UserError
from protloc_plugins import constants

STORED = Path(__file__).parents[1] / "stored"
QUERIES = STORED / "outside" / "queries.fasta"


def edited(source, path, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            new.writestr(name, change(content.decode()) if name == "manifest.json" else content)
    return path


def test_scores_do_not_move_when_the_constants_do(tmp_path, monkeypatch):
    encoders = ["motifs", "protparam", "ctd", "socn", "z-scales", "grouped-composition"]
    recipe = {"encoder": encoders, "classifier": "logistic"}
    model = protloc.train(recipe, STORED / "outside" / "training.tsv", jobs=1)
    model.save(tmp_path / "new.protloc")
    text, before = constants._text, [protloc.encode(name, QUERIES).values for name in encoders]

    def changed(file):
        content = text(file).replace("[DENQ]-E-L>", "[NQ]-E-L>").replace(".1", ".2")
        return (
            content.replace('"FYW"', '"FYWK"').replace("KRH", "RH")
            if file == "alphabets"
            else content
        )

    monkeypatch.setattr(constants, "_text", changed)
    for name, values in zip(encoders, before, strict=True):
        assert name == "ctd" or not np.array_equal(protloc.encode(name, QUERIES).values, values)
    found = protloc.load(tmp_path / "new.protloc").predict(QUERIES)
    np.testing.assert_array_equal(found.scores, model.predict(QUERIES).scores)
    old = json.loads((STORED / "version-1-blocks.json").read_text())["scores"]
    found = protloc.load(STORED / "version-1-blocks.protloc").predict(QUERIES)
    np.testing.assert_allclose(found.scores, old, atol=1e-4)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"width":', '"height":1,"width":', r"field 'height'.*saved with protloc .*upgrade"),
        ('"svm.machines"', '"svm.later"', r"'svm.later'.*upgrade"),
    ],
)
def test_a_model_from_a_later_release_asks_for_an_upgrade(model_file, tmp_path, old, new, words):
    with pytest.raises(UserError, match=words):
        protloc.load(edited(model_file, tmp_path / "m.protloc", lambda t: t.replace(old, new)))


def test_a_missing_plugin_is_named_with_its_package(model_file, tmp_path):
    def change(text):
        manifest = json.loads(text.replace('"composition"', '"elsewhere"'))
        manifest["plugins"]["elsewhere"] = "protloc-elsewhere 2.1"
        return json.dumps(manifest)

    with pytest.raises(UserError, match=r"'elsewhere', from protloc-elsewhere 2\.1\. Install"):
        protloc.load(edited(model_file, tmp_path / "m.protloc", change))


def test_a_change_in_a_further_output_alone_is_noticed(tmp_path, monkeypatch):
    outputs = {"first": {}, "second": {"label": "label", "encoder": ["length"]}}
    recipe = {"encoder": ["composition"], "classifier": "logistic", "output": outputs}
    protloc.train(recipe, STORED / "outside" / "training.tsv", jobs=1).save(tmp_path / "m.protloc")
    change = lambda text: text.replace('"log":true', '"log":false')  # noqa: E731
    with pytest.raises(UserError, match="no longer gives the scores"):
        protloc.load(edited(tmp_path / "m.protloc", tmp_path / "other.protloc", change))
