import io

import numpy as np
import pandas
import pytest

import protloc
from protloc import UserError
from protloc.io.locations import match_classes, uniprot_locations

PROTEINS = {"P1": "MKKK", "P2": "MLLL", "P3": "MDDD"}


def names(table, proteins=PROTEINS, **options):
    return protloc.read_labelled(proteins, io.StringIO(table), **options).labels.names()


def cleaned(*labels, **options):
    data = protloc.read_labelled(["MK"] * len(labels), labels, **options)
    found = dict(zip(data.proteins.ids, data.labels.names(), strict=True))
    return [found.get(f"seq{n + 1}", "") for n in range(len(labels))]


@pytest.mark.parametrize(
    "table",
    [
        "P1\tx\nP2\ty\nP3\tx\n",
        "P9,y\nP1,x\nP2,y\nP3,x\n",
        "P1 x\nP2 y\nP3 x\n",
        "x;P1\ny;P2\nx;P3\n",
        "Sheet one\n\ngene,place\nP1,x\nP2,y\nP3,x\n",
        ",gene,label\n0,P1,x\n1,P2,y\n2,P3,x\n",
        '"","x"\n"P1","x"\n"P2","y"\n"P3","x"\n',
        "label\tfold\nP1\tx\t1\nP2\ty\t1\nP3\tx\t2\n",
        '"id" "label"\n"1" "P1" "x"\n"2" "P2" "y"\n"3" "P3" "x"\n',
        "id,fold,x,y,size\nP1,0,1,0,30\nP2,1,0,1,40\nP3,0,1.0,0.0,50\n",
        ",places,\nid,x,y\nP1,1.0e+00,n/a\nP2,0,1\nP3,1,0\n",
        "P1,x,\nP2,y,\nP3,x,\n",
        "id,x,y\nP1,TRUE,FALSE\nP2,,TRUE\nP3,TRUE,\n",
    ],
)
def test_a_sheet_of_any_shape_gives_the_same_labels(table):
    assert names(table) == ["x", "y", "x"]


def test_a_stray_cell_in_a_column_of_ticks_is_named_and_loses_no_class():
    rows = "".join(f"P{n},1,0,{'maybe' if n == 3 else 1}\n" for n in range(1, 9))
    with pytest.raises(UserError, match="line 4: 'maybe' in the column 'z'"):
        names(f"id,x,y,z\n{rows}")


def test_the_label_field_chooses_among_columns():
    assert names("P1,x,7\nP2,y,8\nP3,x,9\n", label_field="2") == ["x", "y", "x"]
    ticks = "id,x,y,membrane\nP1,1,0,1\nP2,1,1,0\nP3,0,1,1\n"
    assert names(ticks, label_field="x,y") == ["x", "x;y", "y"]
    with pytest.raises(UserError, match="--label-field: one of id, site, tissue"):
        names("id,site,tissue\nP1,x,a\nP2,y,b\n")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Nucleus {ECO:0000269|PubMed:1}. Note=Moves; see Fig. 2.", ["Nucleus"]),
        ("Cytoplasm, cytosol. Nucleus speckle (By similarity).", ["Cytoplasm", "Nucleus"]),
        ("Mitochondrion inner membrane; Multi-pass membrane protein.", ["Mitochondrion"]),
        ("Apical cell membrane. Host cell membrane.", ["Cell membrane", "Host cell membrane"]),
        (
            "[Isoform 1.2]: Secreted. Note=A.; SUBCELLULAR LOCATION: Isoform 2: Plastid, stroma.",
            ["Secreted", "Plastid"],
        ),
        ("Note=Not known.", []),
    ],
)
def test_uniprots_text_is_its_top_level_locations(text, expected):
    assert uniprot_locations(f"SUBCELLULAR LOCATION: {text}") == expected


def test_a_real_uniprot_export_gives_locations_and_no_prose(shared):
    path = shared / "inputs" / "tables" / "uniprot_export_no_sequence.tsv.gz"
    ids = pandas.read_csv(path, sep="\t")["Entry"]
    data = protloc.read_labelled(dict.fromkeys(ids, "MK"), path)
    assert {"Nucleus", "Cytoplasm", "Secreted", "Mitochondrion"} < set(data.labels.classes)
    assert all(len(name.split()) <= 5 and name[0].isupper() for name in data.labels.classes)


def test_numbers_are_one_class_however_they_are_spelled():
    assert cleaned("1", "1.0", 1.0, "0,0", 0, "None", "n.d.", np.nan) == [*"11100", "", "", ""]


def test_none_is_a_class_beside_other_words():
    assert cleaned("none", "sec", "#N/A", "#DIV/0!") == ["none", "sec", "", ""]


def test_labels_joined_in_other_ways_are_several_or_a_doubt():
    both = ["Cytoplasm;Nucleus"] * 4
    joined = "Nucleus, Cytoplasm", "Cytoplasm|Nucleus", "Nucleus and Cytoplasm"
    assert cleaned(*joined, "['Nucleus', 'Cytoplasm']") == both
    assert cleaned("Lysosome/Vacuole", "type I, short") == ["Lysosome/Vacuole", "type I, short"]
    with pytest.raises(UserError, match="'Nucleus, rim' could be one class or several"):
        cleaned("Nucleus", "Nucleus, rim")


def test_a_map_gives_labels_their_classes():
    labels = "Nucleus-U", "nucleus-S", "Golgi", "junk", "both, maybe"
    table = 'Nucleus-U,Nucleus\nNucleus-S,Nucleus\njunk,\n"both, maybe",Golgi;Nucleus\n'
    expected = ["Nucleus", "Nucleus", "Golgi", "", "Golgi;Nucleus"]
    for text in (table, f"label,class\n{table}", f"from,to\n{table}"):
        assert cleaned(*labels, label_map=io.StringIO(text)) == expected
    assert cleaned("nuclear", "ER", "x", label_map="locations")[1:] == [
        "Endoplasmic reticulum",
        "x",
    ]
    with pytest.raises(UserError, match="maps 'A' to both"):
        cleaned("a", label_map={"a": "x", "A": "y"})


def test_synonyms_find_a_models_own_spelling():
    classes = ["Cell.membrane", "Lysosome/Vacuole", "cytoplasmic", "Outer membrane"]
    labels = ["plasma_membrane", "vacuolar", "Cytosol", "OuterMembrane", "Membrane", "nuclear"]
    assert match_classes(labels, classes) == dict(zip(labels, classes, strict=False))
    assert match_classes(["Lysosome"], ["lysosomal", "vacuolar"]) == {}


def test_labels_that_are_not_utf_8_are_refused():
    table = io.BytesIO("id,label\nP1,\u044f\u0434\nP2,\u044d\u043f\n".encode("cp1251"))
    with pytest.raises(UserError, match="Save it as UTF-8"):
        protloc.read_labelled(PROTEINS, table)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ([f"{n % 40 / 10 + 4:.1f}" for n in range(400)], "measurements"),
        ([100 + 7 * (n % 50) for n in range(400)], "measurements"),
        (["0,31", "1,2e-3", "45,5", "7,25"], "measurements"),
        ([f"gene{n % 16}" for n in range(20)], "nearly as many classes as proteins"),
    ],
)
def test_what_is_plainly_not_classes_is_refused(labels, cause):
    with pytest.raises(UserError, match=cause):
        cleaned(*labels)


def test_many_numbered_classes_are_classes():
    assert len(set(cleaned(*(n % 30 for n in range(300))))) == 30


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["Nucleus.fasta.txt", "E.coli.faa"], ["Nucleus", "E.coli"]),
        (["a/protein.faa", "b/protein.faa"], ["a", "b"]),
        (["a/x.fa", "b/x.fa", "b/y.fa"], ["a/x", "b/x", "b/y"]),
        (["x.fa", "x.faa"], ["x.fa", "x.faa"]),
    ],
)
def test_files_name_their_classes_and_never_merge(files, expected, tmp_path):
    for file in files:
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_text(">p\nMK\n")
    assert protloc.read_labelled([tmp_path / file for file in files]).labels.names() == expected


@pytest.fixture
def frame():
    """Shuffled, with ids that are other rows' numbers."""
    columns = {"id": [1, 2, 3, 0], "sequence": ["MK", "ML", "MD", "MW"], "label": [*"KLDW"]}
    return pandas.DataFrame(columns).iloc[[2, 0, 3, 1]]


def test_labels_follow_their_frame(frame):
    ticks = pandas.get_dummies(frame["label"]).sort_index()
    by_id = frame.set_index("id")["label"].sort_index()
    for labels in (None, frame["label"], frame["label"].sort_index(), by_id, frame[::-1], ticks):
        assert protloc.read_labelled(frame, labels).labels.names() == [*"DKWL"]
    series = protloc.read_labelled(frame["sequence"], frame["label"].sort_index())
    assert series.labels.names() == [*"DKWL"]


def test_results_keep_the_callers_index(frame):
    frame["K"] = protloc.encode("composition", frame).to_pandas().iloc[:, 8]
    assert frame.loc[frame["K"] > 0, "label"].tolist() == ["K"]


def test_infinity_is_no_label_among_numbers_and_a_class_among_words():
    sequences = ["MKWVTFISLL", "MKTAYIAKQR", "MLEERLGLIE", "MSRRNKNGPK"]
    assert protloc.read_labelled(sequences, [0, 1, float("inf"), "-Inf"]).labels.names() == [
        "0",
        "1",
    ]
    assert len(protloc.read_labelled(sequences, ["inf", "mock", "inf", "mock"]).proteins) == 4


@pytest.mark.parametrize("spelling", ["{:.1f} kDa", "<{:.1f}", "{:.1f}"])
def test_measurements_are_refused_when_rounded_bounded_or_with_a_unit(spelling):
    with pytest.raises(UserError, match="measurements"):
        protloc.read_labelled(
            ["MKWVTFISLL"] * 60, [spelling.format(n % 12 / 10) for n in range(60)]
        )


def test_an_index_that_could_be_rows_or_ids_is_refused():
    import pandas

    proteins, labels = {1: "MKWVTFISLL", 0: "MKTAYIAKQR"}, pandas.Series(["a", "b"])
    with pytest.raises(UserError, match="could count rows or hold the proteins' ids"):
        protloc.read_labelled(proteins, labels)
    assert protloc.read_labelled(proteins, labels.to_dict()).labels.names() == ["b", "a"]
    assert protloc.read_labelled(proteins, list(labels)).labels.names() == ["a", "b"]
