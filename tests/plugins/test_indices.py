import subprocess
import sys

import numpy as np
import pytest

import protloc
from protloc import ALPHABET, UserError

RAMP = list(range(20))
THREE_LETTERS = "Ala Cys Asp Glu Phe Gly His Ile Lys Leu Met Asn Pro Gln Arg Ser Thr Val Trp Tyr"


def values_of(**parameters):
    encoder = protloc.create("properties", **parameters)
    return dict(zip(encoder.indices, encoder.index_values().tolist(), strict=True))


def write_table(path, *rows, delimiter="\t"):
    path.write_text("".join(delimiter.join(map(str, row)) + "\n" for row in rows))
    return path


@pytest.fixture
def table(tmp_path):
    holed = ["NA", *RAMP[1:]]
    rows = ["name", *ALPHABET], ["up", *RAMP], ["down", *RAMP[::-1]], ["holed", *holed]
    return write_table(tmp_path / "scales.tsv", *rows)


def test_an_accession_gives_the_published_values_in_any_case():
    raw = values_of(indices="kytj820101", normalise="none")["KYTJ820101"]
    assert [raw[ALPHABET.index(residue)] for residue in "AIRY"] == [1.8, 4.5, -4.5, -1.3]


@pytest.mark.parametrize(
    ("normalise", "first", "last"),
    [("none", 0, 19), ("range", 0, 1), ("standard", -9.5 / 33.25**0.5, 9.5 / 33.25**0.5)],
)
def test_normalisations_are_taken_over_the_twenty_residues(normalise, first, last):
    found = values_of(indices="up", scales={"up": RAMP}, normalise=normalise)["up"]
    assert found == pytest.approx(np.linspace(first, last, 20))


@pytest.mark.parametrize("normalise", ["range", "standard"])
def test_a_constant_scale_becomes_zeros(normalise):
    found = values_of(indices="flat", scales={"flat": [0.1] * 20}, normalise=normalise)
    assert found == {"flat": [0] * 20}


def test_all_of_aaindex_leaves_out_the_entries_with_missing_values():
    names = values_of(indices="all")
    assert len(names) == 553
    assert "AVBF000101" not in names


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"indices": "AVBF000101"}, "AVBF000101, which has no value for P"),
        ({"indices": "KYTJ820111"}, "Did you mean 'KYTJ820101'"),
        ({"indices": "greasiness"}, "protloc indices KEYWORD"),
        ({"indices": []}, "'indices' is empty"),
        ({"indices": "x", "scales": {"x": [1, 2]}}, "has 2 values. It needs 20"),
        ({"indices": "x", "table": "absent.tsv"}, "absent.tsv"),
    ],
)
def test_an_unusable_index_is_refused_by_name(parameters, message):
    with pytest.raises(UserError, match=message):
        values_of(**parameters)


def test_all_means_the_complete_scales_of_a_table_and_aaindex_still_answers(table):
    assert list(values_of(indices="all", table=table)) == ["up", "down"]
    assert list(values_of(indices=["down", "KYTJ820101"], table=table)) == ["down", "KYTJ820101"]
    with pytest.raises(UserError, match="holed, which has no value for A"):
        values_of(indices="holed", table=table)


def test_residues_may_be_columns_or_rows_in_any_order(tmp_path):
    pairs = list(zip(THREE_LETTERS.split(), RAMP, strict=True))[::-1]
    upright = write_table(tmp_path / "a.csv", ["Residue", "up"], *pairs, delimiter=",")
    wide = write_table(tmp_path / "b.tsv", *zip(("scale", "up"), *pairs, strict=True))
    for path in (upright, wide):
        assert values_of(indices="all", table=path, normalise="none") == {"up": RAMP}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["name", *ALPHABET[:-1]], ["x", *RAMP[:-1]]], "one column for each residue. Check: Y"),
        ([["name", *ALPHABET], ["x", *RAMP], ["x", *RAMP]], "two scales named 'x'"),
        ([["name", *ALPHABET], ["x", "high", *RAMP[1:]]], "line 2: 'high' in column 'A'"),
        ([ALPHABET, RAMP], "does not name its scales"),
        ([["id", "label"], ["P1", "ER"]], "no header with a name column and the 20 residues"),
    ],
)
def test_a_faulty_table_is_refused_with_its_fault(tmp_path, rows, message):
    with pytest.raises(UserError, match=message):
        values_of(indices="all", table=write_table(tmp_path / "bad.tsv", *rows))


def test_an_edited_table_is_read_again(table):
    assert list(values_of(indices="all", table=table)) == ["up", "down"]
    write_table(table, ["name", *ALPHABET], ["new", *RAMP])
    assert list(values_of(indices="all", table=table)) == ["new"]


def test_the_protscale_table_agrees_with_aaindex_on_hydropathy(shared):
    own = values_of(indices="all", table=shared / "data/protscale/protscale.tsv")
    assert len(own) == 55
    assert own["Hphob.Doolittle"] == values_of(indices="KYTJ820101")["KYTJ820101"]


def test_a_model_predicts_without_its_table_and_without_loading_aaindex(table, labelled, tmp_path):
    encoder = {"use": "properties", "indices": ["up", "KYTJ820101"], "table": str(table)}
    model = protloc.train({"encoder": [encoder], "classifier": {"use": "svm"}}, labelled)
    model.save(tmp_path / "own.protloc")
    table.unlink()
    script = (
        "import sys, protloc; scores = protloc.load(sys.argv[1]).predict(['MKLLF']).scores;"
        "assert 'aaindex' not in sys.modules; print(*scores[0])"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "own.protloc"])
    assert list(map(float, printed.split())) == pytest.approx(model.predict(["MKLLF"]).scores[0])


def test_the_command_finds_entries_by_every_keyword_and_prints_a_usable_table(cli, tmp_path):
    (found := tmp_path / "found.tsv").write_text(
        cli("indices", "KYTE", "hydropathy index", "--values").stdout
    )
    assert values_of(indices="all", table=found) == values_of(indices="KYTJ820101")
    assert "No AAindex entry matches 'zzz'" in cli("indices", "zzz", status=2).stderr


def test_all_says_which_scales_of_a_table_it_leaves_out(table, caplog):
    protloc.encode("properties", ["MKV"], indices="all", table=table)
    assert "empty cell in holed" in caplog.text


def test_own_scales_that_nothing_names_are_refused(table):
    for own in ({"table": table}, {"scales": {"up": RAMP}}):
        with pytest.raises(UserError, match="names none of them"):
            protloc.encode("properties", ["MKV"], **own)
    with pytest.raises(UserError, match="set candidates"):
        protloc.Recipe.load("pslip", {"table": str(table)})
    for candidates in ("all", ["down", "KYTJ820101"]):
        assert protloc.Recipe.load(
            "pslip", {"table": str(table), "candidates": candidates}
        ).trainable
