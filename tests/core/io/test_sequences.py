import bz2
import csv
import gzip
import io
import lzma
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import protloc
from protloc import ALPHABET, UserError
from protloc.data import limits
from protloc.io import text

A, B = "MKTAYIAKQRQISFVKSHFSRQ", "MLEERLGLIEVQAPILSRVGDGTQ"
CLEAN = f">a first\n{A}\n>b second\n{B}\n"


def records(content):
    proteins = protloc.read(io.BytesIO(content.encode() if isinstance(content, str) else content))
    return list(zip(proteins.ids, proteins.sequences(), strict=True))


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.lower(),
        CLEAN.rstrip(),
        "My proteins, 2 -> in all\n\n" + CLEAN,
        "Sequences\n" + CLEAN,
        f"# note\n> a\n;note > here\n{A[:10]}\n\n!note\n{A[10:]}\n  >b\n{B}\n\n",
        f">a\n  1 {A[:10]} {A[10:20]}\n 21 {A[20:]}\n>b\n{B}//\n",
        f'>a\n"{A[:5]}\u00a0{A[5:9]}\u200b,{A[9:]}"\n\ufeff>b\n{B}**\n',
        f">a\n-{A[:5]}..{A[5:]}*-\n>b\n{B}*\n",
        f">a caf\xe9\n{A}\n>b\n{B}\n".encode("cp1252"),
        gzip.compress(CLEAN.encode()),
        bz2.compress(CLEAN.encode()),
        lzma.compress(CLEAN.encode()),
        f"Entry\tProtein names\tSequence\na\tx, y\t{A}\nb\tz\t{B}\n",
        f'Export\n\nID,Note,SEQUENCE\na,"x, y",{A}\n,,\nb,,{B}\n',
        f"sep=;\nsequence;id\n{A};a\n{B};b\n",
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(content):
    assert records(content) == [("a", A), ("b", B)]


@pytest.mark.parametrize(
    "pasted", [A + B, (A + B).lower() + "\n", f"{(A + B)[:30]}\n{(A + B)[30:]}", f"1 {A} 23 {B}"]
)
def test_a_bare_sequence_is_one_protein(pasted):
    assert records(pasted) == [("seq1", A + B)]


def test_full_width_letters_are_letters():
    assert protloc.read(["M\uff2b\uff4c"]).sequences() == ["MKL"]


def test_rare_letters_keep_their_place():
    assert protloc.read(["MUOXBZJ*K*"]).sequences() == ["MCKXXXXXK"]


def test_ids_are_the_first_word_unchanged():
    long = "x::y|(+)/" * 34
    ids = [name for name, _ in records(f">sp|P1|A d\nMK\n>sp|P2|B\nMK\n>{long}\nMK\n>é=1\nMK")]
    assert ids == ["sp|P1|A", "sp|P2|B", long, "é=1"]


def test_empty_and_repeated_records_keep_their_rows():
    found = records(">a\n>a\nXX\n>b\nSequence unavailable\n>a\nMK\n")
    assert found == [("a", ""), ("a", "XX"), ("b", ""), ("a", "MK")]


def test_missing_cells_are_empty_records():
    found = records("id,sequence\na,NULL\nb,nan\nc,NAN\n")
    assert found == [("a", ""), ("b", ""), ("c", "NAN")]


def test_lower_case_peptides_are_not_prose():
    assert len(records("".join(f">p\n{A[: 6 + n % 4].lower()}\n" for n in range(20)))) == 20


def test_dna_is_judged_over_all_records():
    assert len(records(f">a\n{'GAGAGTGAGC' * 4}\n>b\n{A + B}\n")) == 2


def test_short_peptides_spelled_in_acgt_pass():
    assert len(records(">a\nGATTACA\n>b\nACGTAC\n")) == 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (">a\n" + "ACGTTGCA" * 10, "DNA or RNA"),
        ("acguugca" * 10, "DNA or RNA"),
        ("@r1\nACGT\n+\nIIII\n", "FASTQ"),
        ("Dear colleague, please find the proteins attached.\n", "prose"),
        (
            "> you wrote\nthanks for the list of proteins, I will look at all of them soon\n",
            "prose",
        ),
        ("<!DOCTYPE html>\n<html\n><body>404</body></html>", "HTML"),
        ("id\tlabel\nP1\tNucleus\n", "table without a 'sequence' column"),
        ("", "empty"),
        (" \n\n", "empty"),
        (b"PK\x03\x04\x00\x00", "binary"),
        (CLEAN.encode("utf-16"), "UTF-16"),
        (gzip.compress(CLEAN.encode())[:-12], "cut-off archive"),
        (f"{A}\n{B}\n", "one protein or several"),
        (f"{A + B}\n{B}\n", "one protein or several"),
        ("SIINFEKLM\nGILGFVFTL\nNLVPMVATV\n", "one protein or several"),
        (">primer\nACGTTGCA\n>gene\n" + "ACGTTGCA" * 99, "DNA or RNA"),
        (">a\nMetLysThrAlaTyr\n", "three letters"),
        ('id,sequence\na,"MK\nb,MK\n', "double quotes"),
    ],
)
def test_other_things_are_refused_by_cause(content, cause):
    with pytest.raises(UserError, match=cause):
        records(content)


def test_input_past_a_limit_is_refused():
    with pytest.raises(UserError, match="limit of 1,000,000 residues"):
        records(">a\n" + "MK" * 500_001)
    with pytest.raises(UserError, match="header is past the limit"):
        records(">" + "a" * (limits.HEADER_LENGTH + 1) + "\nMK")


def test_a_proteome_of_260000_records_and_a_titin_meet_no_limit():
    proteins = protloc.read(io.StringIO(">p\nMKLV\n" * 260_000 + ">titin\n" + "MKLVE" * 7000))
    assert (len(proteins), proteins.lengths[-1]) == (260_001, 35_000)


def test_python_objects_read_as_files_do():
    import pandas
    from Bio.Seq import Seq
    from Bio.SeqRecord import SeqRecord

    for source in (
        {"a": A, "b": B.lower() + "*"},
        [SeqRecord(Seq(A), id="a"), SeqRecord(Seq(B), id="b")],
        pandas.Series({"a": A, "b": B}),
        pandas.DataFrame({"Entry": ["a", "b"], "Sequence": [A, B]}),
    ):
        proteins = protloc.read(source)
        assert (list(proteins.ids), proteins.sequences()) == (["a", "b"], [A, B])


def test_file_names_and_fasta_text_are_not_taken_for_sequences(examples):
    for wrong in ([str(examples / "proteins.fasta")], ["absent.fasta"], [CLEAN], [None]):
        with pytest.raises(UserError):
            protloc.read(wrong)


def test_wild_files_give_their_expected_records(shared):
    folder = shared / "inputs" / "fasta_wild"
    for row in csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t"):
        if row["file"] == "nucleotide_by_mistake.fasta":
            with pytest.raises(UserError, match="DNA"):
                protloc.read(folder / row["file"])
            continue
        proteins = protloc.read(folder / row["file"])
        inner_stops = {"all_letters.fasta": 1, "internal_stops.pep": 7}.get(row["file"], 0)
        expected = int(row["records"]), row["first_id"], int(row["first_length"]) + inner_stops
        assert (len(proteins), proteins.ids[0], proteins.lengths[0]) == expected


def test_a_uniprot_export_without_sequences_says_so(shared):
    with pytest.raises(UserError, match="without a 'sequence' column"):
        protloc.read(shared / "inputs" / "tables" / "uniprot_export_no_sequence.tsv.gz")


@given(
    st.lists(
        st.tuples(st.from_regex(r"[!-~]{1,20}", fullmatch=True), st.text(ALPHABET, max_size=29)),
        min_size=1,
    ),
    st.integers(10, 80),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.integers(30, 200),
)
def test_records_survive_any_wrapping_line_ending_and_chunking(expected, width, ending, chunk):
    lines = [
        line
        for name, sequence in expected
        for line in (
            f">{name} x",
            *(sequence[i : i + width] for i in range(0, len(sequence), width)),
        )
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "CHUNK", chunk)
        assert records(ending.join(lines)) == expected


PIECES = [
    ">",
    "\n",
    "\r",
    ";",
    "#",
    "*",
    " ",
    "\t",
    ",",
    '"',
    "MKV",
    "id",
    "sequence",
    "é",
    "\ufeff",
]


@given(st.binary(max_size=60) | st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_content_gives_proteins_or_a_clear_error(content):
    with suppress(UserError):
        assert all(set(sequence) <= set(ALPHABET + "X") for _, sequence in records(content))
