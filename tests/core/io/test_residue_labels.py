import io

import pytest

import protloc
from protloc import UserError
from protloc.data.targets import Target

A, B = "MKTAYIAKQRQISFVKSHFS", "MLEERLGLIEVQAPILSRVGDGTQ"
LABELS_A, LABELS_B = "ooooHHHHHHHHHHHHUUUU", "o" * 24
FASTA = f">a\n{A}\n>b\n{B}\n"
HELIX = Target(name="helix", per="residue", unknown=("U",), classes={"H": (), "rest": ("*",)})
EXPECTED = ["....HHHHHHHHHHHH????", "." * 24]


def drawn(labels, proteins):
    spans = zip(proteins.starts, proteins.ends, strict=True)
    return ["".join("H.?"[code] for code in labels.residues[start:end]) for start, end in spans]


def gff(*features):
    lines = [
        f"{id}\tmade\t{kind}\t{first}\t{last}\t.\t.\t.\t." for id, kind, first, last in features
    ]
    return "##gff-version 3\n##sequence-region b 1 24\n" + "\n".join(lines)


def read(source, labels=None, targets=(HELIX,)):
    labels = io.StringIO(labels) if isinstance(labels, str) else labels
    return protloc.read_labelled(io.StringIO(source), labels, targets=targets)


@pytest.mark.parametrize(
    ("source", "labels"),
    [
        (f">a\n{A}\n{LABELS_A}\n>b\n{B}\n{LABELS_B}\n", None),
        (f">a\n{A[:12]}\n{A[12:]}\n{LABELS_A[:12]}\n{LABELS_A[12:]}\n>b\n{B}*\n{LABELS_B}", None),
        (f"id,sequence,label,residues\na,{A},x,{LABELS_A}\nb,{B},y,{LABELS_B}\n", None),
        (FASTA, f"id\tlabel\nb\t{LABELS_B}\na\t{LABELS_A}\n"),
        (FASTA, f">b\n{B}\n{LABELS_B}\n>a\n{A}\n{LABELS_A}\n"),
        (FASTA, f">b\n{LABELS_B}\n>a\n{LABELS_A}\n"),
        (FASTA, gff(("a", "U", 17, 20), ("a", "H", 5, 18), ("a", "Chain", 1, 20))),
        (FASTA, {"b": LABELS_B, "a": LABELS_A}),
        (FASTA, [list(LABELS_A), list(LABELS_B)]),
    ],
)
def test_every_form_gives_the_same_labels(source, labels):
    data = read(source, labels)
    assert data.proteins.sequences() == [A, B]
    assert drawn(data.labels, data.proteins) == EXPECTED


@pytest.mark.parametrize(
    ("source", "labels", "cause"),
    [
        (
            f">a\n{A}\n{LABELS_A}\n>b\n{B}\n{LABELS_B[2:]}\n>c\n{A}\n{LABELS_A}\n",
            None,
            "b has 24 residues but 22 labels",
        ),
        (FASTA, f"id,residues\na,{LABELS_A}o\n", "a has 20 residues but 21 labels"),
        (FASTA, gff(("a", "H", 5, 21)), "line 3: 5 to 21 is not within"),
        (FASTA, "##gff-version 3\na made H 5 9\n", "line 2: a line of GFF3"),
        (FASTA, None, "no labels by residue"),
    ],
)
def test_labels_that_do_not_fit_name_the_cause(source, labels, cause):
    with pytest.raises(UserError, match=cause):
        read(source, labels)


def test_spans_of_two_classes_may_not_overlap():
    with pytest.raises(UserError, match="line 4: 'E' overlaps 'H'"):
        read(FASTA, gff(("a", "H", 5, 9), ("a", "E", 9, 12)), [Target(name="x", per="residue")])


def test_a_protein_is_kept_if_it_has_any_of_the_labels():
    table = f"id,place,residues\na,,{LABELS_A}\nb,Nucleus,\nc,NA,\nbad,Golgi,ooo\n"
    targets = [
        Target(name="place", label="place"),
        HELIX,
        Target(name="x", label="x", optional=True),
    ]
    data = read(f"{FASTA}>c\n{A}\n>bad\nno sequence\n", table, targets)
    assert (data.proteins.ids.tolist(), data.labels.classes) == (["a", "b"], ("Nucleus",))
    assert data.labels.known.tolist() == [False, True]
    assert {name: one.known.tolist() for name, one in data.outputs.items()} == {
        "helix": [True, False]
    }
    again = protloc.read_labelled(data[::-1], targets=targets)
    assert drawn(again.outputs["helix"], again.proteins) == ["?" * 24, EXPECTED[0]]
    with pytest.raises(UserError, match="no column 'x'"):
        read(FASTA, table, [HELIX, Target(name="x", label="x")])


def test_a_class_that_the_recipe_names_is_never_taken_for_no_label():
    target = Target(name="signal", classes={"absent": ("None", "-"), "sec": ("SP",)})
    assert read(FASTA, "id,label\na,None\nb,SP\n", [target]).labels.names() == ["absent", "sec"]
