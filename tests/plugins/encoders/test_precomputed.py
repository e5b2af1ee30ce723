import numpy as np
import pytest

import protloc
from protloc import UserError

PROTEINS = {"sp|P1|ONE": "MKV", "b": "MKV"}


def encode(tmp_path, text, proteins=PROTEINS, **parameters):
    (tmp_path / "own.csv").write_text(text)
    return protloc.encode("precomputed", proteins, features=tmp_path / "own.csv", **parameters)


def test_rows_are_found_by_id_or_accession_in_any_order(tmp_path):
    features = encode(tmp_path, ",ID,x,y\n0,b,3,4\n1,other,,\n2,P1,1,2\n3,b,3,4\n")
    assert features.values.tolist() == [[1, 2], [3, 4]]
    assert list(features.names) == ["x", "y"]


@pytest.mark.parametrize("suffix", ["tsv", "npz"])
def test_what_encode_writes_comes_back(cli, examples, labelled, tmp_path, suffix):
    path = tmp_path / f"features.{suffix}"
    cli("encode", "protparam", examples / "proteins.fasta", "-o", path)
    expected = protloc.encode("protparam", labelled.proteins)
    found = protloc.encode("precomputed", labelled.proteins, features=path)
    assert list(found.names) == list(expected.names)
    np.testing.assert_array_equal(found.values, expected.values)


def test_columns_that_are_not_asked_for_may_hold_anything(tmp_path):
    features = encode(tmp_path, "id,label,x,note\nP1,1,5,fine\nb,0,6,\n", columns="x")
    assert features.values.tolist() == [[5], [6]]


def test_an_npz_may_hold_one_vector_under_each_id(tmp_path):
    np.savez(tmp_path / "e.npz", b=np.float32([3, 4]), P1=np.float32([1, 2]))
    features = protloc.encode("precomputed", PROTEINS, features=tmp_path / "e.npz")
    assert features.values.tolist() == [[1, 2], [3, 4]]


def test_a_model_takes_a_new_table_and_matches_its_columns_by_name(tmp_path):
    old, new = tmp_path / "old.csv", tmp_path / "new.csv"
    old.write_text("id,x,y\n" + "".join(f"p{n},{n % 2},{1 - n % 2}\n" for n in range(8)))
    new.write_text("id,y,extra,x\nquery,0,7,1\n")
    recipe = {
        "encoder": [{"use": "precomputed", "features": str(old)}],
        "classifier": {"use": "knn"},
    }
    proteins = {f"p{n}": "M" + "K" * n for n in range(8)}
    protloc.train(recipe, proteins, ["even", "odd"] * 4).save(tmp_path / "m.protloc")
    old.unlink()
    model = protloc.load(tmp_path / "m.protloc", {"features": str(new)})
    assert list(model.predict({"query": "MW"}).labels) == ["odd"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,x\nP1,1\n", "no row for b"),
        ("id,x\nP1,1\nb,1\nb,2\n", "rows that differ for b"),
        ("id,x\nP1,1\nb,\n", "empty or infinite cells for b"),
        ("id,x\nP1,1\nb,high\n", "line 3: 'high' in column 'x'"),
        ("id,x,label\nP1,1,0\nb,2,1\n", "would give the answer away"),
        ("id,x,x\nP1,1,0\nb,2,1\n", "each with its own name"),
        ("name,x\nP1,1\n", "no header with a column 'id'"),
    ],
)
def test_a_faulty_table_is_refused(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        encode(tmp_path, text)


def test_an_npz_with_pickled_objects_is_refused(tmp_path):
    np.savez(tmp_path / "e.npz", ids=np.array(["b"], dtype=object), values=np.ones((1, 2)))
    with pytest.raises(UserError, match="Cannot read features"):
        protloc.create("precomputed", features=tmp_path / "e.npz")


def test_it_is_refused_on_a_segment(tmp_path):
    (tmp_path / "own.csv").write_text("id,x\nb,1\n")
    inner = {"use": "precomputed", "features": tmp_path / "own.csv"}
    with pytest.raises(UserError, match="Move it out of 'segments'"):
        protloc.encode("segments", {"b": "MKV" * 30}, encoders=[inner])


@pytest.mark.parametrize(
    "copy",
    [
        lambda codes: codes * 1.5 - 7,
        lambda codes: codes == 2,
        lambda codes: codes * 2 + np.arange(300) % 2,
        lambda codes: np.append([4, 3], codes[2:]),
    ],
    ids=["renumbered", "one class", "finer", "with slips"],
)
def test_a_numeric_copy_of_the_label_is_refused_under_any_name(labelled, tmp_path, copy):
    table = protloc.encode("composition", labelled.proteins).to_pandas()
    table["coin"] = np.random.default_rng(0).integers(2, size=300)
    table["where"] = copy(labelled.labels.codes) * 1
    table.to_csv(tmp_path / "own.csv")
    encoder = {"use": "precomputed", "features": str(tmp_path / "own.csv")}
    for call in (protloc.train, protloc.evaluate):
        with pytest.raises(UserError, match=r"csv, where is the label"):
            call({"encoder": [encoder], "classifier": {"use": "knn"}}, labelled, identity=1.0)
    trusting = {"encoder": [encoder | {"trusted": "where"}], "classifier": {"use": "knn"}}
    assert protloc.train(trusting, labelled).classes == labelled.labels.classes
