import io

import numpy as np
import pandas
import pytest

import protloc
from protloc import UserError
from protloc.toolbox import label_key, read_table

PROTEINS = {"sp|P1|ONE": "MKKK", "P2": "MLLL", "P3": "MDDD"}


def names(table, proteins=PROTEINS, **options):
    return protloc.read_labelled(proteins, io.StringIO(table), **options).labels.names()


@pytest.mark.parametrize(
    "table",
    [
        "id\tlabel\nP1\tx\nP2\ty\nP3\tx\n",
        "\ufeffID,Label\r\nP3,x\r\nP2,y\r\nsp|P1|ONE,x",
        "Locations, May\n\nLABEL;Protein ID;;\nx;P1;;\n;;;\n y ; sp|P2|TWO;;\nx;P3;;\n",
        '#id, label\n"P1", "x"\nP2, y\n# checked\nP3, X.\nP1,x\n',
    ],
)
def test_a_table_as_people_save_it_reads_as_the_clean_one(table):
    assert names(table) == ["x", "y", "x"]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("P1\nP2\n", "no header with the columns 'id' and 'label'"),
        ("id,label\nQ1,x\n", "match no protein"),
        ("id,label\nP1,x\nP1,y\n", "line 3: P1 is labelled both"),
        ("id;label\nP1;x;y\n", "line 2: 3 cells under 2 columns"),
        ("id,label,Label\nP1,x,y\n", "two columns"),
        ("id,label\n", "no rows"),
    ],
)
def test_an_ambiguous_table_names_the_cause(table, cause):
    with pytest.raises(UserError, match=cause):
        names(table)


def test_what_is_left_out_is_counted_and_named(caplog):
    assert names("id,label\nP1,x\nP2,NA\nP4,y\nP9,y\n", {**PROTEINS, "P4": "XX"}) == ["x"]
    assert "1 label without a protein: P9" in caplog.text
    assert "2 proteins without a label: P2, P3" in caplog.text
    assert "1 protein without a known residue: P4" in caplog.text


def test_one_id_for_two_sequences_cannot_be_labelled():
    assert names("id,label\na,x\n", io.StringIO(">a\nMK\n>a\nMK\n")) == ["x", "x"]
    with pytest.raises(UserError, match="id a stands for two different sequences"):
        names("id,label\na,x\n", io.StringIO(">a\nMK\n>a\nML\n"))


@pytest.mark.parametrize(
    ("content", "field"),
    [
        ("id,sequence,label\na,MK,Cell membrane\nb,ML,Nucleus\n", None),
        (">a label=Cell membrane OS=Mus\nMK\n>b|LABEL=Nucleus\nML\n", None),
        (">a [loc=Cell membrane]\nMK\n>b loc=Nucleus\nML\n", "loc"),
        (">a Cell_membrane train\nMK\n>b|Nucleus\nML\n", "2"),
    ],
)
def test_labels_come_from_the_input_itself(content, field):
    found = protloc.read_labelled(io.StringIO(content), label_field=field).labels.names()
    assert [label_key(name) for name in found] == ["cellmembrane", "nucleus"]


def test_each_of_several_files_is_a_class(tmp_path):
    files = [tmp_path / "secreted.fasta", tmp_path / "nuclear.fa"]
    for file in files:
        file.write_text(">a\nMK\n>b\nML\n")
    assert protloc.read_labelled(files).labels.names() == ["secreted"] * 2 + ["nuclear"] * 2


def test_several_labels_and_only():
    table = "id,label\nP1,y; x\nP2,y\nP3,z\n"
    assert names(table) == ["x;y", "y", "z"]
    assert names(table, only="X,z") == ["x", "z"]
    with pytest.raises(UserError, match="No class 'w'"):
        names(table, only="w")


def test_signs_tell_classes_apart_and_plus_comes_last():
    assert protloc.Labels.from_names(["+1", "-1"]).classes == ("-1", "+1")
    assert protloc.Labels.from_names(["Gram+", "Gram-"]).classes == ("Gram-", "Gram+")


def test_a_list_of_labels_must_match_the_proteins():
    with pytest.raises(UserError, match="3 proteins but 2 labels"):
        protloc.read_labelled(PROTEINS, ["x", "y"])


def test_numbers_take_decimal_commas_but_never_guess():
    def numbers(text):
        return read_table(io.StringIO(text), lambda cells: "a" in cells, "a").numbers([0, 1])

    np.testing.assert_equal(numbers("a;b\n0,5;1,234\n\u22122;NA\n"), [[0.5, 1.234], [-2, np.nan]])
    with pytest.raises(UserError, match="line 2: '1,234'"):
        numbers("a;b\n5;1,234\n")


def test_an_isoform_does_not_take_the_canonical_label():
    proteins = {"sp|P1|A_HUMAN": "MK", "sp|P1-2|A_HUMAN": "ML", "B_HUMAN": "MD"}
    assert names("id,label\nsp|P1|A_HUMAN,x\nsp|P2|B_HUMAN,y\n", proteins) == ["x", "y"]


def test_a_series_goes_by_id_even_if_ids_are_numbers():
    labels = pandas.Series({102: "b", 101: "a"})
    assert protloc.read_labelled({101: "MK", 102: "ML"}, labels).labels.names() == ["a", "b"]
    assert protloc.read_labelled(["MK", "ML"], labels).labels.names() == ["b", "a"]


@pytest.mark.parametrize("labels", [np.eye(2), [[1, 0], [0, 1]]])
def test_an_indicator_matrix_is_refused(labels):
    with pytest.raises(UserError, match="name"):
        protloc.read_labelled(["MK", "ML"], labels)


def test_markers_of_no_label_never_become_classes():
    assert names("id,label\nP1,x;unknown\nP2,-\nP3,y\n") == ["x", "y"]
