import os
import re
import subprocess
from contextlib import suppress

import numpy as np
import pytest
from Bio.Align import substitution_matrices
from hypothesis import given
from hypothesis import strategies as st

import protloc
from families import family, fasta, protein
from protloc import ALPHABET, UserError
from protloc_plugins.profiles.alignment_files import parse_alignment, read_alignment
from protloc_plugins.profiles.pssm_files import parse_pssm, read_pssm

BLAST_ORDER = "ARNDCQEGHILKMFPSTWYV"
SCORES = np.random.default_rng(0).integers(-12, 13, (6, 20))


def pssm_text(sequence, scores=SCORES, width=4):
    rows = [
        f"{n:5} {letter}   "
        + "".join(f"{score:{width}}" for score in row)
        + "   0" * 20
        + " 0.1 inf"
        for n, (letter, row) in enumerate(zip(sequence, scores, strict=False), 1)
    ]
    header = " " * 9 + "".join(f"{letter:>{width}}" for letter in BLAST_ORDER * 2)
    return "\n".join(["", "Last position-specific scoring matrix", header, *rows, "", "  K Lambda"])


def in_our_order(scores):
    return scores[..., [BLAST_ORDER.index(letter) for letter in ALPHABET]]


def letters(codes):
    return "".join((ALPHABET + "X")[code] for code in codes)


def codes(sequence):
    return np.frombuffer(protloc.read([sequence]).as_bytes()[0], np.uint8)


def means(proteins, **source):
    return protloc.encode("pssm-mean", proteins, scaling="raw", **source)


@pytest.mark.parametrize("width", [3, 4])
def test_both_column_widths_are_read(width):
    pssm = parse_pssm(pssm_text("MKXAWC", width=width), "file")
    assert letters(pssm.residues) == "MKXAWC"
    assert np.array_equal(pssm.scores, in_our_order(SCORES))


def test_real_pssms_have_their_stated_lengths(shared):
    lengths = sorted(len(read_pssm(file).scores) for file in (shared / "inputs/pssm").iterdir())
    assert lengths == [25, 87, 102, 108, 124, 153, 219, 246, 1006]


@pytest.mark.parametrize(
    ("encoder", "scaling", "reference", "shape"),
    [
        ("pssm-mean", "raw", "aac_pssm", (20,)),
        ("pssm-composition", "raw", "pssm_composition", (20, 20)),
        ("pssm-dipeptide", "raw", "dpc_pssm", (20, 20)),
        ("pseudo-pssm", "standard", "pse_pssm", (2, 20)),
    ],
)
def test_features_match_pssmpro(encoder, scaling, reference, shape, shared):
    folder = shared / "reference/pssm"
    proteins = {
        file.stem: "".join(re.findall(r"^ *\d+ ([A-Z]) ", file.read_text(), re.MULTILINE))
        for file in sorted(folder.glob("*.pssm"))
    }
    table = np.loadtxt(folder / f"{reference}.pssmpro.tsv", dtype=str, skiprows=1)
    expected = in_our_order(table[:, 1:].astype(float).reshape(2, *shape))
    if shape == (20, 20):
        expected = in_our_order(expected.swapaxes(1, 2)).swapaxes(1, 2)
    found = protloc.encode(encoder, proteins, pssms=folder, scaling=scaling)
    assert np.allclose(found.values, expected.reshape(2, -1), rtol=1e-8, atol=1e-9)


def test_pssm_400_of_a_worked_example(tmp_path):
    (tmp_path / "p.pssm").write_text(pssm_text("AXAC", [[0] * 20, [9] * 20, [2] * 20, [-1] * 20]))
    found = protloc.encode("pssm-composition", {"p": "AXAC"}, pssms=tmp_path)
    values = dict(zip(found.names, found.values[0], strict=True))
    assert values["pssm_AW"] == pytest.approx((0.5 + 0.880797) / 3)
    assert values["pssm_CA"] == pytest.approx(0.268941 / 3, abs=1e-6)
    assert values["pssm_DA"] == 0
    pairs = protloc.encode("pssm-dipeptide", {"p": "AXAC"}, pssms=tmp_path, scaling="raw")
    assert (pairs.values == -2).all(), "only AC is a pair"
    lags = protloc.encode("pseudo-pssm", {"p": "AXAC"}, pssms=tmp_path, scaling="raw", lag=4)
    assert lags.values[0, ::20] == pytest.approx([1 / 3, 9, 4, 1, 0])


def test_a_segment_gets_its_rows_even_without_the_first_methionine(tmp_path):
    (tmp_path / "p.pssm").write_text(pssm_text("MKTAWC"))
    inner = {"use": "pssm-mean", "pssms": tmp_path, "scaling": "raw"}
    parts = {"parts": ["n-terminal", "c-terminal"], "n_length": 2, "c_length": 1}
    encoder = {"use": "segments", "encoders": [inner], **parts}
    found = protloc.encode({"trim_initial_met": True, "encoder": [encoder]}, {"p": "MKTAWC"})
    rows = in_our_order(SCORES)
    assert np.allclose(found.values[0], [*rows[1:3].mean(axis=0), *rows[5]])


def test_files_are_found_by_id_accession_or_sequence(tmp_path, caplog):
    for name, sequence in {
        "a.pssm": "MKTAWC",
        "P1.fasta.pssm": "MKTAWD",
        "7.pssm": "MKTAWE",
    }.items():
        (tmp_path / name).write_text(pssm_text(sequence))
    found = means({"a": "MKTAWC", "sp|P1|N": "MKTAWD", "../x": "MKTAWE", "z": "W"}, pssms=tmp_path)
    assert np.allclose(found.values[:3], in_our_order(SCORES).mean(axis=0))
    blosum = substitution_matrices.load("BLOSUM62")
    assert found.values[3].tolist() == [blosum["W", letter] for letter in ALPHABET]
    assert list(found.notes) == [3] and "no file for z" in caplog.text


@pytest.mark.parametrize(
    ("sequence", "cause"),
    [("MKTGWC", "A at position 4"), ("MKTAW", "6 residues and the protein 5")],
)
def test_a_pssm_of_another_protein_is_an_error(sequence, cause, tmp_path):
    (tmp_path / "p.pssm").write_text(pssm_text("MKTAWC"))
    with pytest.raises(UserError, match=f"p.pssm is not of the protein p: it has {cause}"):
        means({"p": sequence}, pssms=tmp_path)


def test_a_damaged_pssm_is_refused_with_its_line():
    with pytest.raises(UserError, match="line 9: expected position 6"):
        parse_pssm(pssm_text("MKTAWC")[:-130], "file")


def test_the_three_alignment_formats_give_one_profile():
    texts = (
        ">ss_pred\nCCHHH\n>q\nMKTWC\n>a\nMRggT-C\n>b\n-KSWC\n",
        ">q\nMK--T\nWC\n>a\nMRGGT-C\n>b\n-K--SWC\n",
        "# STOCKHOLM 1.0\nq MK..\na MRgg\nb .K..\n#=GC RF xx..\n\nq TWC\na T-C\nb SWC\n//\n",
    )
    first, *others = (parse_alignment(text, "file").profile_of(codes("MKTWC")) for text in texts)
    assert all(np.array_equal(first, other) for other in others)
    assert first[1, ALPHABET.index("R")] > 2, "R was seen, and BLOSUM62 alone gives it 2"


def test_a_lone_sequence_gets_blosum62():
    profile = parse_alignment(f">q\n{ALPHABET}\n", "file").profile_of(codes(ALPHABET))
    blosum = substitution_matrices.load("BLOSUM62")
    assert profile.tolist() == [[blosum[a, b] for b in ALPHABET] for a in ALPHABET]


def test_a_profile_from_an_alignment_is_near_psiblasts(need, tmp_path):
    need("blast")
    (tmp_path / "msa.fa").write_text(fasta([protein(1), *family(1, 15, 0.6)]))
    (tmp_path / "q.fa").write_text(fasta([protein(1)]))
    command = ["psiblast", "-in_msa", "msa.fa", "-subject", "q.fa", "-out_ascii_pssm", "pssm"]
    quiet = {"PATH": os.environ["PATH"], "BLAST_USAGE_REPORT": "false"}
    subprocess.run(command, cwd=tmp_path, env=quiet, check=True, capture_output=True)
    ours = read_alignment(tmp_path / "msa.fa").profile_of(codes(protein(1)))
    theirs = read_pssm(tmp_path / "pssm").scores
    assert np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > 0.9
    assert np.abs(ours - theirs).mean() < 0.7


def test_real_alignments_give_profiles_of_their_queries(shared):
    folder = shared / "inputs/alignments"
    alignments = [read_alignment(file) for file in sorted(folder.iterdir())]
    assert [len(one.rows) for one in alignments] == [4, 59, 8, 426]
    queries = [letters(one.residues) for one in alignments]
    assert queries[3].startswith("MAAPTPADKS")
    assert not means(queries, alignments=folder).notes
    globins = [re.sub("[.-]", "", row) for row in alignments[0].rows]
    assert not means(globins, alignments=folder / "globins4.sto").notes


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (">a\nMKT\n>b\nMK\n", "not aligned"),
        ("# STOCKHOLM 1.0\na MKT\n", "cut off"),
        ("CLUSTAL W\n\na MKT\n", "holds no alignment"),
        (">a\nMK7\n", "neither a residue nor a gap"),
    ],
)
def test_what_is_no_alignment_is_refused(text, cause):
    with pytest.raises(UserError, match=cause):
        parse_alignment(text, "file")


@st.composite
def damaged(draw, *texts):
    text = draw(st.sampled_from(texts))
    junk = (
        st.text("AMxw-.*>#/ \t\n\r\x0c019é", max_size=4) | st.just("9" * 30) | st.text(max_size=3)
    )
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(junk) + text[at + draw(st.sampled_from([0, 1, 2, 50, 999])) :]
    return text


@given(damaged(pssm_text("MKT"), pssm_text("MKT", width=3)))
def test_any_damage_to_a_pssm_gives_a_profile_or_a_user_error(text):
    with suppress(UserError):
        pssm = parse_pssm(text, "file")
        assert pssm.profile_of(pssm.residues).shape == (len(pssm.residues), 20)


@given(damaged(">q\nMKTW\n>a\nMggR-W\n", ">q\nMK-\n>a\nM-T\n", "# STOCKHOLM\nq M.K\na MtK\n//\n"))
def test_any_damage_to_an_alignment_gives_profiles_or_a_user_error(text):
    with suppress(UserError):
        alignment = parse_alignment(text, "file")
        for row in alignment.rows:
            residues = re.sub("[-.~_]", "", row).replace("*", "X")
            if residues:
                assert alignment.profile_of(codes(residues)).shape == (len(residues), 20)


@pytest.mark.parametrize("key", ["pssms", "alignments"])
def test_it_is_an_error_if_no_protein_has_a_file_but_not_if_a_later_batch_has_none(key, tmp_path):
    (tmp_path / "a.pssm").write_text(pssm_text("MKTAWC"))
    (tmp_path / "a.a3m").write_text(">a\nMKTAWC\n")
    encoder, new = protloc.create("pssm-mean", **{key: tmp_path}), protloc.read(["MKW", "MKY"])
    with pytest.raises(UserError, match=f"no file for any of the proteins.*--set {key}=PATH"):
        encoder.encode(new, protloc.Context())
    assert len(encoder.encode(new, protloc.Context(later_batch=True)).notes) == 2


def test_each_residue_gets_its_row_and_its_neighbours(tmp_path):
    (tmp_path / "p.pssm").write_text(pssm_text("MKXAWC"))
    encoder = protloc.create("pssm", pssms=tmp_path, scaling="raw", reach=1)
    residues = protloc.read({"p": "MKXAWC", "q": "W"}).residues()
    found, rows = encoder.encode(residues, protloc.Context()), in_our_order(SCORES)
    assert found.names[::20] == ["pssm-1_A", "pssm_A", "pssm+1_A"]
    assert found.values[0].tolist() == [*[0] * 20, *rows[0], *rows[1]]
    assert found.values[3].tolist() == [*[0] * 20, *rows[3], *rows[4]]
    assert found.values[6, 20 + ALPHABET.index("W")] == 11 and list(found.notes) == [6]


def test_rows_from_the_training_proteins_average_to_pssm_mean():
    labelled = protloc.read_labelled([*family(1), *family(2)], list("aaaabbbb"))
    training, context = protloc.Training.of(labelled.proteins, labelled.labels), protloc.Context()
    pooled = protloc.create("pool", encoders=["pssm"], pools=["mean"], first=[], last=[])
    (rows, found), (mean, expected) = (
        encoder.fit(training, context) for encoder in (pooled, protloc.create("pssm-mean"))
    )
    assert np.allclose(found.values, expected.values)
    query = protloc.read([protein(1)])
    assert np.allclose(rows.encode(query, context).values, mean.encode(query, context).values)
