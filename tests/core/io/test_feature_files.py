import numpy as np
import pandas
import pytest
from scipy import sparse
from sklearn.datasets import load_svmlight_file

import protloc


@pytest.fixture(scope="module")
def proteins(labelled):
    """Two blocks, with an empty record in the second."""
    sequences = [*labelled.proteins.sequences() * 2, "", "MK"]
    return {f"p{'x' * (n // 512)}{n}": sequence for n, sequence in enumerate(sequences)}


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("f.tsv", lambda path: pandas.read_csv(path, sep="\t")),
        ("f.CSV.gz", pandas.read_csv),
        ("f.parquet", pandas.read_parquet),
    ],
)
def test_a_table_reads_back_in_full_precision(proteins, tmp_path, name, read):
    protloc.encode_file("composition", proteins, tmp_path / name)
    expected = protloc.encode("composition", proteins).to_pandas()
    pandas.testing.assert_frame_equal(
        read(tmp_path / name).set_index("id"), expected, rtol=1e-14, atol=0
    )
    assert expected.iloc[-2].isna().all() and [path.name for path in tmp_path.iterdir()] == [name]


def test_npz_holds_ids_names_and_values(proteins, tmp_path):
    protloc.encode_file("dipeptide", proteins, tmp_path / "f.npz")
    expected, found = protloc.encode("dipeptide", proteins), np.load(tmp_path / "f.npz")
    assert (found["ids"].tolist(), found["names"][1]) == (list(proteins), "AC")
    np.testing.assert_array_equal(found["values"], expected.values)


def test_wide_features_stay_sparse(proteins, tmp_path):
    expected = protloc.encode("kmer", proteins, k=4).values
    for name in ("f.npz", "f.svm"):
        protloc.encode_file("kmer", proteins, tmp_path / name, settings={"k": 4})
    assert (sparse.load_npz(tmp_path / "f.npz") != expected).nnz == 0
    found, _ = load_svmlight_file(tmp_path / "f.svm", n_features=20**4, zero_based=False)
    assert (found != expected).nnz == 0


def test_svmlight_numbers_features_from_one_and_signs_two_classes(tmp_path):
    proteins, labels = {"a": "AAAD", "b": "Y"}, {"a": "yes", "b": "no"}
    protloc.encode_file("composition", proteins, tmp_path / "f.svmlight", labels=labels)
    assert (tmp_path / "f.svmlight").read_text() == "+1 1:0.75 3:0.25 # a\n-1 20:1.0 # b\n"


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(protloc.UserError, match=r"\.tsv, \.csv"):
        protloc.encode_file("composition", ["MK"], tmp_path / "f.xlsx")


def test_libsvm_has_no_comments_which_that_program_rejects(tmp_path):
    protloc.encode_file("composition", {"a": "AAAD", "b": "Y"}, tmp_path / "f.libsvm")
    assert (tmp_path / "f.libsvm").read_text() == "0 1:0.75 3:0.25\n0 20:1.0\n"
