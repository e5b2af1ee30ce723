import io
import logging
import random
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import protloc
from protloc import ALPHABET, UserError
from protloc.io import text
from protloc.io.sequences.names import possible_names


def made_up(length, seed=0, first="M"):
    return first + "".join(random.Random(seed).choices(ALPHABET, k=length - len(first)))


def wrap(sequence, width=60):
    return [sequence[start : start + width] for start in range(0, len(sequence), width)]


A, B, C = made_up(150, 1), made_up(83, 2), made_up(120, 3)
WRAPPED = "\n".join(wrap(A))


def rows(content):
    proteins = protloc.read(io.StringIO(content))
    return list(zip(proteins.ids, proteins.sequences(), proteins.trait("note"), strict=True))


def between_good_ones(body):
    first, record, last = rows(f">a\n{B}\n>x\n{body}\n>c\n{C}\n")
    assert (first, last) == (("a", B, ""), ("c", C, ""))
    return record[1:]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (f"{A}\ncurl: (56) Failure when receiving data", "line 5: 'curl: (56) Failure"),
        (f"{WRAPPED}\n\nDownloaded on Friday", "line 8: 'Downloaded on Friday' is prose"),
        (f"{WRAPPED}\nEND", "line 7: 'END' is prose"),
        (f"{A}\nACCESS DENIED", "line 5: 'ACCESS DENIED' is prose"),
        (f"{A[:120]}\nconnection reset", "line 5: 'connection reset' is prose"),
        (f"{A[:60]}\nTimeout\n{A[60:]}", "line 5: 'Timeout' is prose"),
        (f"{A[:25]}\nconnection closed\n{A[25:60]}\n{A[60:120]}", "line 5: 'connection"),
        (f"{A}Aborted", "line 4: 'Aborted' is prose"),
        (f"{A[:100]} FAILED {A[100:]}", "is prose"),
        (f"{A[:137]}\n{B}", "line 5: 'M"),
        (f"{WRAPPED}\nSECRETED", "line 7: 'SECRETED' is prose"),
        ("CYTOPLASM", "is prose"),
        (f"precursor\n{WRAPPED}", "line 4: 'precursor' is prose"),
        (f"{A} [Homo sapiens]", "line 4: '[' is not an amino acid letter"),
        (f"{A[:70]}\n{'S' * 20}{'I' * 50}", "line 5: 'SSSS"),
        (f"{A}\n{'0' * 100}{'1' * 50}", "looks like labels"),
        (f"{WRAPPED}\n" + "\n".join(wrap("C" * 70 + "H" * 80)), "line 7: 'CCCC"),
        (f"{WRAPPED}\n{WRAPPED}", "line 7: 'M"),
        (f"{A[:9]}\N{CYRILLIC CAPITAL LETTER A}{A[9:]}", "is not an amino acid letter"),
        (f"{A[:30]}0{A[30:]}", "line 4: 'M"),
        (f"{A}:{B}", "':' is not an amino acid letter"),
        (f"{A}, {B}", "could be several sequences"),
        ("SIINFEKL GILGFVFTL NLVPMVATV", "could be several sequences"),
        ("Met-Ala-Gly-Ser", "three letters"),
        ("MET-ALA-GLY-SER-LYS", "three letters"),
        ("MET ALA GLY SER LYS", "three letters"),
        ("Obsolete", "is prose"),
        ("DELETED", "is prose"),
        ("no hits", "is prose"),
        *((name, "name or accession") for name in ("TP53", "P02768", "ALBU_HUMAN", "NP_000468.1")),
        ("CGCGAATTCGCG", "line 4: DNA or RNA"),
        ("augcRYgauuacaggcuaagcuaguagcuaggcaucg", "DNA or RNA"),
        ("M" + "X" * 90, "too few known residues"),
    ],
)
def test_a_bad_record_keeps_its_row_and_its_note_names_the_line(body, cause):
    sequence, note = between_good_ones(body)
    assert sequence == ""
    assert cause in note


@pytest.mark.parametrize(
    "body",
    [
        "\n\n".join(wrap(A)),
        "\n".join(f"{line}  " for line in wrap(A)),
        "\n".join(wrap(A[:130] + A[130:].lower())),
        "\n".join(wrap(A[:143] + A[143:].lower(), 70)),
        f"{A[:33]}\n{A[33:110]}\n{A[110:]}",
        f"{A[:27]} {A[27:101]} {A[101:]}",
        " ".join(A),
        "\n".join(
            f"{60 * n + 1:>9} {' '.join(wrap(line.lower(), 10))}" for n, line in enumerate(wrap(A))
        ),
        "\n".join(f"{line}{60 * n + len(line)}" for n, line in enumerate(wrap(A))),
        f"        10         20\n{A[:10]} {A[10:20]}\n{A[20:]}",
        f"{A[:40]}---{A[40:90]}.{A[90:]}",
        f"{A[:40]}....{A[40:]}.",
    ],
)
def test_layout_is_not_damage(body):
    assert between_good_ones(body) == (A, "")


def test_a_line_broken_anywhere_is_still_the_protein():
    whole = made_up(200, 5).replace("M", "K")
    lines = "\n".join(wrap("M" + whole))
    broken = [f"{lines[:cut]}\n{lines[cut:]}" for cut in range(1, len(lines))]
    rewrapped = ["\n".join(wrap("M" + whole[:cut]) + wrap(whole[cut:])) for cut in range(200)]
    assert set(protloc.read(broken + rewrapped).sequences()) == {"M" + whole}
    assert between_good_ones(f"{A[:20]}\nM{A[21:60]}\n{A[60:120]}\n{A[120:]}")[1] == ""


@given(
    st.lists(st.text(ALPHABET + "X-.* ", max_size=40), max_size=4),
    st.lists(st.sampled_from([A, B, C, "MK", ""]), min_size=1, max_size=4),
    st.sampled_from([" ", "-", "---", " \n"]),
)
def test_the_screen_reads_blocks_and_gaps_as_the_rule_does(others, sequences, between):
    texts = [*(between.join(wrap(one, 10)) for one in sequences), *others, A]
    found = protloc.read(texts).sequences()
    assert found[: len(sequences)] == sequences
    for text_, sequence in zip(others, found[len(sequences) :], strict=False):
        assert sequence.replace("X", "") in ("", re.sub("[X.* -]", "", text_))


def test_repeats_and_selenocysteine_are_residues():
    for sequence in (A[:60] + "Q" * 60, A[:60] + "GAGAGS" * 10, A[:120] + "GCUG", "G" * 40):
        assert between_good_ones("\n".join(wrap(sequence))) == (sequence.replace("U", "C"), "")


@pytest.mark.parametrize("stop", ".*")
def test_an_inner_stop_keeps_its_neighbours_apart_and_is_noted(stop):
    sequence, note = between_good_ones(f"MKW{stop}WKM{stop}")
    assert (sequence, "inner stop" in note) == ("MKWXWKM", True)


def test_a_lone_dot_in_an_alignment_is_a_gap():
    assert [row[1:] for row in rows(">a\nMKW.WKM\n>b\nMKWaW-M\n")] == [
        ("MKWWKM", ""),
        ("MKWAWM", ""),
    ]


def test_many_unknown_residues_are_noted():
    assert "unknown" in between_good_ones(A[:100] + "X" * 50)[1]
    assert between_good_ones(A[:100] + "XXXXX")[1] == ""


def test_a_lost_header_is_a_row_of_its_own_wherever_it_stands():
    found = rows(f"first one\n{B}\n>a\n{WRAPPED}\nXP_2.1 second\n{B}\n{A}\n")
    assert [row[:2] for row in found] == [("first", ""), ("a", A), ("XP_2.1", "")]
    assert [row[2][:7] for row in found] == ["line 1:", "", "line 7:"]
    assert "line 1: a sequence stands before" in rows(f"{B}\n>a\n{A}\n")[0][2]


def test_a_name_beside_a_sequence_is_its_id_or_a_doubt():
    assert rows(f"MYC\t{A}") == rows(f"MYC {A}") == [("MYC", A, "")]
    assert "line 1: the sequence stands on the header's" in rows(f">a {A}\n>b\n{B}")[0][2]


def test_files_joined_without_a_line_break_lose_only_the_doubtful_record():
    first, second = rows(f">a\n{A}>b second\n{B}\n")
    assert (first[1], first[2][:18], second) == ("", "line 2: '>' stands", ("b", B, ""))


def test_three_line_fasta_gives_its_sequences():
    content = f">a\n{A}\n{'S' * 20}{'o' * 130}\n>b\n{B}\n{'.' * 83}\n>c\n{C}\n{'EB' * 60}\n>d\n{C}"
    assert rows(content) == [("a", A, ""), ("b", B, ""), ("c", C, ""), ("d", C, "")]


def test_cells_are_judged_as_records_are():
    table = f'id,sequence\na,#REF!\nb,see above\nc,">c note\n{WRAPPED}"\nd,BRCA1\ne,{B}\n'
    found = rows(table)
    assert [row[1] for row in found] == ["", "", A, "", B]
    assert [row[2][:7] for row in found] == ["line 2:", "line 3:", "", "line 8:", ""]


@pytest.mark.parametrize(
    "name",
    [
        "TP53",
        "P02768\n",
        "ALBU_HUMAN",
        "TP53\nBRCA1\n",
        "EGFR\nKRAS\n",
        "APOE",
        "KRAS EGFR",
        "TP53 human",
    ],
)
def test_names_are_told_to_bring_the_sequence(name):
    with pytest.raises(UserError, match=r"(?i)bring the (protein's )?sequence"):
        rows(name)


def test_a_short_word_is_a_peptide_that_a_model_can_doubt():
    proteins = protloc.read(["KRAS", "YGGFM", "SIINFEKLAA", "TP53", B])
    assert proteins.lengths.tolist() == [4, 5, 10, 0, 83]
    assert list(possible_names(proteins, np.ones(len(proteins), bool))) == [0, 1]


@pytest.mark.parametrize(
    "lines",
    [[made_up(60, n) for n in range(4)], [made_up(30, n, "K") for n in range(4)], [A, B], [B, A]],
)
def test_one_protein_a_line_is_never_joined(lines):
    with pytest.raises(UserError, match="one protein or several"):
        rows("\n".join(lines))


def test_one_line_counts_the_bad_records_and_another_names_repeated_ids(caplog):
    assert len(rows(f">a\n{A}\n>b\nTP53\n>a\n{B}\n>c\nno such entry\n")) == 4
    repeated, counted = caplog.records
    assert (repeated.levelno, repeated.getMessage()) == (30, "Several rows share an id: a.")
    assert counted.levelno == logging.ERROR  # so that --quiet shows it
    assert counted.getMessage().startswith("2 records could not be used (b, c).")


def test_a_bad_record_gets_no_features():
    features = protloc.encode("composition", [A, "not available"])
    assert np.isnan(features.values).all(axis=1).tolist() == [False, True]
    assert "is prose" in features.notes[1]


WORDS = st.lists(
    st.sampled_from(["Error", "server", "reset", "by", "peer", "404", "not", "found", "(n=3)"]),
    min_size=2,
    max_size=6,
).filter(lambda words: not words[0].isdecimal())


@st.composite
def damaged_files(draw):
    """Records as lines, which of them was damaged, and the sequences before that."""
    lengths = draw(st.lists(st.integers(25, 200), min_size=2, max_size=6))
    seed, width = draw(st.integers(0, 999)), draw(st.sampled_from([60, 70, 80, 1000]))
    header = draw(
        st.sampled_from(["p{}", "{}", "XP_00{}.1 kinase [Mus]", "sp|P1234{}|A_RAT A OS=R"])
    )
    sequences = [
        made_up(n, seed + row, draw(st.sampled_from("MK"))) for row, n in enumerate(lengths)
    ]
    records = [[f">{header.format(row)}", *wrap(one, width)] for row, one in enumerate(sequences)]
    row = draw(st.integers(0, len(records) - 1))
    lines, size = records[row], lengths[row]
    place = draw(st.integers(1, len(lines) - 1))
    match draw(st.sampled_from(["lost >", "words", "letter", "labels", "DNA"])):
        case "lost >":
            lines[0] = lines[0][1:]
        case "words":
            lines.insert(place + draw(st.booleans()), " ".join(draw(WORDS)))
        case "letter":
            cut, letter = (
                draw(st.integers(1, 20)),
                draw(st.sampled_from("\u03b2\u0416\xe9\ufffd@%?")),
            )
            lines[place] = lines[place][:cut] + letter + lines[place][cut:]
        case "labels":
            one, other = draw(st.sampled_from(["SO", "HC", "Mi", "10", "SI"]))
            lines += wrap(one * 15 + other * (size - 15), draw(st.sampled_from([width, 1000])))
        case "DNA":
            lines[1:] = wrap(("ATGGCTAAGCT" * 20)[:size], width)
    return records, row, sequences, [header.format(n).split()[0] for n in range(len(records))]


@given(damaged_files(), st.sampled_from([300, 2**20]))
def test_damage_to_one_record_changes_no_other_and_is_never_misread(file, chunk):
    records, row, sequences, ids = file
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "CHUNK", chunk)
        found = rows("".join(f"{line}\n" for lines in records for line in lines))
    _, damaged, note = found.pop(row)
    whole, _ = sequences.pop(row), ids.pop(row)
    assert found == [(id, one, "") for id, one in zip(ids, sequences, strict=True)]
    assert damaged == whole or (damaged == "" and note.startswith("line "))


@pytest.mark.parametrize("name", ["deeploc2", "signalp6", "targetp2", "netgpi", "deeplocpro"])
def test_no_real_protein_is_taken_for_text_or_dna(name, shared):
    assert protloc.read(shared / "data" / name / "sequences.fasta.gz").lengths.all()
