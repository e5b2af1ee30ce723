import io
import json
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import protloc
from protloc import UserError
from protloc.data import limits

LOGISTIC = {"encoder": [{"use": "composition"}], "classifier": {"use": "logistic"}}


def rewritten(source, target, change):
    """A copy of a model file after `change(members)`, the manifest among them as a dict."""
    with zipfile.ZipFile(source) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members["manifest.json"] = json.loads(members["manifest.json"])
    change(members)
    members["manifest.json"] = json.dumps(members["manifest.json"])
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return target


def npy(array):
    np.save(content := io.BytesIO(), array)
    return content.getvalue()


def test_saving_and_loading_keeps_the_scores_and_the_bytes(labelled, model_file, tmp_path):
    model = protloc.train("tbpred-composition", labelled, jobs=1)
    loaded = protloc.load(model_file)
    expected = model.predict(labelled.proteins).scores
    np.testing.assert_array_equal(loaded.predict(labelled.proteins).scores, expected)
    model.save(tmp_path / "again.protloc")
    assert (tmp_path / "again.protloc").read_bytes() == model_file.read_bytes()


def test_a_tbpred_model_predicts_the_tuberculosis_proteome(shared, tmp_path):
    data = shared / "data" / "tbpred"
    model = protloc.train("tbpred-dipeptide", data / "sequences.fasta.gz", data / "labels.tsv")
    model.save(tmp_path / "tb.protloc")
    proteome = protloc.read(shared / "inputs" / "proteomes" / "mtb_uniprot.fasta.gz")
    found = protloc.predict(proteome, tmp_path / "tb.protloc")
    assert len(found) == 3993 and set(found.labels) == set(model.classes)
    np.testing.assert_array_equal(found.scores, model.predict(proteome).scores)


def test_unusable_records_keep_their_rows_and_leave_the_others_alone(model_file):
    model = protloc.load(model_file)
    found = model.predict({"a": "MKLSKL", "b": "", "c": "XXX", "d": "K", "e": "MKLSKL*"})
    assert [bool(label) for label in found.labels] == [True, False, False, True, True]
    assert sorted(found.notes) == [1, 2]
    assert found.scores[0] == pytest.approx(model.predict(["MKLSKL"]).scores[0])
    assert found.scores[0] == pytest.approx(found.scores[4])
    assert list(found.to_pandas().index) == list("abcde")


def test_an_organism_rules_out_what_it_lacks(labelled):
    names = [name.replace("Mitochondrion", "Plastid") for name in labelled.labels.names()]
    model = protloc.train(LOGISTIC, labelled.proteins, names)
    assert "Plastid" in model.predict(labelled.proteins, organism="plant").labels
    animal = model.predict(labelled.proteins, organism="animal")
    assert "Plastid" not in animal.labels
    assert animal.scores.sum(axis=1) == pytest.approx(1)
    with pytest.raises(UserError, match="Did you mean 'fungi'"):
        model.predict(["MK"], organism="fungus")


def test_a_threshold_moves_the_call_between_two_classes(labelled):
    model = protloc.train(LOGISTIC, labelled, only="Nucleus,Secreted")
    for positive, column in ((None, 1), ("nucleus", 0)):
        found = model.predict(labelled.proteins, threshold=0.9, positive=positive)
        called = np.array(found.labels) == model.classes[column]
        np.testing.assert_array_equal(called, found.scores[:, column] >= 0.9)


def test_several_labels_are_learned_and_joined():
    proteins = ["KKKKAL", "DDDDAL", "KKDDKD", "KKKKLA", "DDDDLA", "DKDKDK"] * 3
    labels = ["basic", "acid", "acid;basic"] * 6
    assert protloc.train(LOGISTIC, proteins, labels).predict(proteins).labels == labels


def test_one_class_is_refused():
    with pytest.raises(UserError, match=r"one class only \(x\)"):
        protloc.train(LOGISTIC, ["MK", "ML"], ["x", "X"])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda m: m["manifest.json"].update(format_version=99), "Upgrade protloc"),
        (lambda m: m["manifest.json"]["fitted"].update(stored="os.system"), "Unknown plugin 'os'"),
        (lambda m: m["manifest.json"].update(classes=["one"]), "damaged"),
        (lambda m: m.update({"arrays/0.npy": npy(np.array([print]))}), "damaged"),
        (lambda m: m.update({"arrays/2.npy": npy(np.zeros(5))}), "no longer gives the scores"),
    ],
)
def test_an_altered_model_is_refused(model_file, tmp_path, change, cause):
    with pytest.raises(UserError, match=cause):
        protloc.load(rewritten(model_file, tmp_path / "altered.protloc", change))


def test_a_model_past_the_limit_is_refused_unread(model_file, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MODEL_BYTES", 2**20)
    path = rewritten(model_file, tmp_path / "large.protloc", lambda m: m.update(x=bytes(2**20)))
    with pytest.raises(UserError, match="unpacks past the limit"):
        protloc.load(path)


def test_loading_writes_nothing(model_file, tmp_path, monkeypatch):
    (folder := tmp_path / "inner").mkdir()
    monkeypatch.chdir(folder)
    protloc.load(rewritten(model_file, folder / "m.protloc", lambda m: m.update({"../x": b"x"})))
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["inner", "m.protloc"]


def places(node):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key
        yield from places(node[key])


junk = st.sampled_from([None, -1, 10**12, 0.5, "", "svm", [], [[]], {}, {"array": 0}, {"array": 9}])


@given(st.data())
def test_any_damage_gives_a_working_model_or_a_clear_error(model_file, data):
    def damage(members):
        node, key = data.draw(st.sampled_from(list(places(members["manifest.json"]))))
        node[key] = data.draw(junk)

    with tempfile.TemporaryDirectory() as folder, suppress(UserError):
        path = rewritten(model_file, Path(folder, "m.protloc"), damage)
        if data.draw(st.booleans()):
            content = bytearray(model_file.read_bytes())
            content[data.draw(st.integers(0, len(content) - 1))] ^= 0xFF
            path.write_bytes(content)
        assert len(protloc.load(path).predict(["MKLV"]).columns()["prediction"]) == 1
