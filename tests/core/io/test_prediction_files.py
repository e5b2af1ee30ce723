import gzip
import io
import json
import shutil
import subprocess

import attrs
import numpy as np
import pandas
import pytest
from Bio import SeqIO

import protloc
from protloc import Span, UserError
from protloc.data.columns import objects
from protloc.io.prediction_files import predictions_bytes, write_predictions

CLASSES = (
    *("sec", "lipoprotein", "tat", "tat-lipoprotein", "pilin", "mitochondrial", "plastid"),
    *("thylakoid", "gpi-anchor", "helix", "strand", "inside", "outside", "own; a=b,100%\tsure"),
)


@pytest.fixture(scope="module")
def fasta(examples, tmp_path_factory):
    """Two batches, of which the second holds one empty record."""
    records = (examples / "proteins.fasta").read_text().split(">")[1:] * 2
    path = tmp_path_factory.mktemp("formats") / "proteins.fasta"
    titled = (f'>p{n} say "é", {n} {record}' for n, record in enumerate(records[:512]))
    path.write_text("".join(titled) + ">empty\n", encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def model(labelled):
    return protloc.train({"encoder": ["composition"], "classifier": "logistic"}, labelled, jobs=1)


def with_spans(sequences, *spans):
    """Predictions by residue, with a column of whole numbers that the last protein lacks."""
    proteins = protloc.read(sequences)
    scores = np.zeros((len(proteins), len(CLASSES)))
    cleavage = np.ma.masked_equal([one[0].end if one else 0 for one in spans], 0)
    extras = {"cleavage": cleavage}
    return protloc.Predictions(
        list(sequences), CLASSES, scores, scores > 0, True, {}, proteins, extras, objects(spans)
    )


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("p.json", lambda path: pandas.DataFrame(json.loads(path.read_bytes()))),
        ("p.json.gz", lambda path: pandas.DataFrame(json.load(gzip.open(path)))),  # noqa: SIM115
        ("p.jsonl", lambda path: pandas.read_json(path, lines=True)),
        ("p.parquet", pandas.read_parquet),
    ],
)
@pytest.mark.parametrize("keep", [None, "Secreted,nucleus"])
def test_each_format_holds_what_the_csv_does(fasta, model, tmp_path, name, read, keep):
    for output in (name, "p.csv"):
        protloc.predict_file(fasta, tmp_path / output, model, keep=keep, jobs=1)
    numbers = {name: [""] for name in ("confidence", *(f"p_{one}" for one in model.classes))}
    expected = pandas.read_csv(tmp_path / "p.csv", keep_default_na=False, na_values=numbers)
    assert len(expected) == 513 or set(expected["prediction"]) == {"Secreted", "Nucleus"}
    found = read(tmp_path / name)
    pandas.testing.assert_frame_equal(found, expected, check_dtype=False, atol=1.01e-4)


def test_a_file_that_keeps_nothing_is_still_valid(fasta, model, tmp_path):
    for name in ("p.json", "p.parquet", "p.tsv"):
        protloc.predict_file(fasta, tmp_path / name, model, min_confidence=1, jobs=1)
    assert json.loads((tmp_path / "p.json").read_text()) == []
    names = pandas.read_parquet(tmp_path / "p.parquet").columns
    assert (tmp_path / "p.tsv").read_text() == "\t".join(names) + "\n"


def test_whole_numbers_stay_whole_and_may_be_missing():
    found = with_spans({"a": "MKKLLAAV", "b": "MSTNPQ"}, (Span("sec", 1, 3),), ())
    assert [row["cleavage"] for row in json.loads(predictions_bytes(found, "json"))] == [3, None]
    table = pandas.read_parquet(
        io.BytesIO(predictions_bytes(found, "parquet")), dtype_backend="pyarrow"
    )
    assert table["cleavage"].dtype == "int64[pyarrow]" and table["cleavage"].isna().tolist() == [
        False,
        True,
    ]


def test_fasta_holds_the_proteins_kept_with_their_headers(cli, fasta, model, tmp_path):
    model.save(tmp_path / "m.protloc")
    options = "--keep", "Secreted", "--min-confidence", 0.7, "-o", tmp_path / "kept.fasta"
    done = cli("predict", fasta, "-m", tmp_path / "m.protloc", *options)
    table = model.predict(fasta, jobs=1).to_pandas()
    wanted = table.index[(table["prediction"] == "Secreted") & (table["confidence"] >= 0.7)]
    given, kept = (
        [
            (one.description, one.seq)
            for one in SeqIO.parse(path, "fasta")
            if one.id in wanted or every
        ]
        for path, every in ((fasta, False), (tmp_path / "kept.fasta", True))
    )
    assert kept and kept == given and f"Kept {len(kept)} of 513 proteins" in done.stderr


def test_mature_proteins_lack_their_first_peptide_alone():
    spans = (Span("sec", 1, 3), Span("gpi-anchor", 7, 8)), (Span("inside", 1, 2),)
    found = with_spans({"a": "MKKLLAAV", "b c": "MSTNPQ"}, *spans)
    assert predictions_bytes(found, "fasta", mature=True) == b">a\nLLAAV\n>b_c\nMSTNPQ\n"


def test_gff3_gives_sides_only_beside_a_membrane():
    spans = (Span("outside", 1, 2), Span("helix", 3, 6, 0.5)), (Span("outside", 1, 6),)
    assert predictions_bytes(with_spans({"a|b c": "MKKLLAAV", "d": "MSTNPQ"}, *spans), "gff3") == (
        b"##gff-version 3\n"
        b"a|b%20c\tprotloc\tnon_cytoplasmic_polypeptide_region\t1\t2\t.\t.\t.\tName=outside\n"
        b"a|b%20c\tprotloc\ttransmembrane_helix\t3\t6\t0.5000\t.\t.\tName=helix\n"
    )


@pytest.mark.skipif(not shutil.which("gt"), reason="needs genometools")
def test_a_real_validator_accepts_every_kind_of_span_and_odd_ids(tmp_path):
    spans = tuple(Span(name, n + 1, n + 2, 0.9) for n, name in enumerate(CLASSES))
    found = with_spans(dict.fromkeys("abcd", "MKKLLAAV" * 3), *[spans] * 4)
    write_predictions(attrs.evolve(found, ids=["#é;1", ">x", "same", "same"]), tmp_path / "p.gff3")
    command = ["gt", "gff3validator", "-typecheck", "so", tmp_path / "p.gff3"]
    assert "input is valid" in subprocess.run(command, capture_output=True, text=True).stdout
    assert len((tmp_path / "p.gff3").read_text().splitlines()) == 1 + 4 * len(CLASSES)


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("p.gff3", {}, "predicts none"),
        ("p.fasta", {"mature": True}, "needs a model that predicts signal"),
        ("p.tsv", {"mature": True}, "applies to sequences"),
        ("p.tsv", {"keep": "Secretd"}, "Did you mean 'Secreted'"),
    ],
)
def test_what_a_model_cannot_give_is_refused_before_reading(model, tmp_path, name, options, words):
    with pytest.raises(UserError, match=words):
        protloc.predict_file(tmp_path / "absent.fasta", tmp_path / name, model, **options)
