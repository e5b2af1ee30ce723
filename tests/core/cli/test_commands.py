import csv
import gzip
import json
import shutil

import numpy as np
import pytest

import protloc
from protloc.cli import options
from protloc.model import loading


@pytest.fixture
def folder(examples, model_file, tmp_path):
    shutil.copy(examples / "proteins.fasta", tmp_path)
    shutil.copy(examples / "labels.tsv", tmp_path)
    shutil.copy(model_file, tmp_path / "m.protloc")
    return tmp_path


def test_predict_writes_the_contracts_columns(cli, model_file):
    done = cli("predict", "-", "--model", model_file, input=">a b c\nMKKRKRKV\n>b\n>a\nMLLLLAVF\n")
    header, first, empty, last = (line.split("\t") for line in done.stdout.splitlines())
    classes = ["Cytoplasm", "Membrane", "Mitochondrion", "Nucleus", "Secreted"]
    scores = [f"score_{name}" for name in classes]
    assert header == ["id", "prediction", "confidence", *scores, "note", "description"]
    expected = protloc.predict(["MKKRKRKV"], model_file)
    cells = [f"{score:.4f}" for score in expected.scores[0]]
    assert first == ["a", expected.labels[0], "", *cells, "", "b c"]
    assert empty == ["b", *[""] * 7, "empty, or no known residue", ""] and last[0] == "a"
    assert "1 protein (b): empty" in done.stderr and "Model: tbpred-composition" in done.stderr


def test_evaluate_prints_json_whatever_the_jobs_and_hash_seed(cli, folder):
    arguments = "evaluate tbpred-composition proteins.fasta --labels labels.tsv --json --identity 1"
    one, two = (
        cli(
            *arguments.split(),
            "--jobs",
            n,
            "--predictions",
            f"{n}.tsv",
            cwd=folder,
            env={"PYTHONHASHSEED": n},
        ).stdout
        for n in "12"
    )
    assert one == two and (folder / "1.tsv").read_text() == (folder / "2.tsv").read_text()
    figures = json.loads(one)
    assert {"protocol", "n", "balanced_accuracy", "mcc", "coverage", "confusion"} <= set(figures)
    rows = list(csv.DictReader((folder / "1.tsv").read_text().splitlines(), delimiter="\t"))
    assert figures["accuracy"] == np.mean([row["label"] == row["prediction"] for row in rows])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("train typo.toml proteins.fasta --labels labels.tsv", "typo.toml, line 5: Unknown key"),
        ("train unknown.toml proteins.fasta --labels labels.tsv", "Did you mean 'dipeptide'"),
        ("predict proteins.fasta dna.fasta --model m.protloc", "dna.fasta holds DNA"),
        ("train tbpred-dipeptide proteins.fasta --labels other.tsv", "labels match no protein"),
        ("predict proteins.fasta --model cut.protloc", "cut.protloc is cut off"),
        ("predict proteins.fasta --model tbpred-dipeptide", "is a recipe"),
        ("encode dipeptide proteins.fasta --set gap=1", "Unknown key 'gap'"),
        ("encode dipeptide missing.fasta", "No such file"),
        ("encode dipeptide out.tsv", "also an input"),
        ("encode precomputed proteins.fasta --set features=out.tsv", "also an input"),
        ("predict proteins.fasta --model m.protloc --report m.protloc", "end its name with .html"),
        ("evaluate m.protloc proteins.fasta --predictions ./out.tsv", "named for two outputs"),
    ],
)
def test_a_mistake_ends_with_one_message_and_leaves_the_output(cli, folder, arguments, cause):
    recipe = '[[encoder]]\nuse = "dipeptide"\n[classifier]\nuse = "svm"\n'
    (folder / "typo.toml").write_text(recipe + "gama = 1\n")
    (folder / "unknown.toml").write_text(recipe.replace("dipeptide", "dipeptid"))
    (folder / "dna.fasta").write_text(">gene\n" + "ATGGCGTACC" * 20)
    (folder / "other.tsv").write_text("id\tlabel\nnobody\tx\n")
    (folder / "cut.protloc").write_bytes((folder / "m.protloc").read_bytes()[:5000])
    output = folder / ("out.protloc" if arguments.startswith("train") else "out.tsv")
    output.write_text("earlier")
    before = set(folder.iterdir())
    done = cli(*arguments.split(), "-o", output.name, status=2, cwd=folder)
    assert cause in done.stderr and done.stderr.count("\n") == 1
    assert output.read_text() == "earlier" and set(folder.iterdir()) == before


def test_a_printed_recipe_can_be_checked_as_a_file(cli, tmp_path):
    (tmp_path / "copy.toml").write_text(cli("recipes", "tbpred-dipeptide").stdout)
    assert (
        "valid recipe (dipeptide, svm, one-vs-all)" in cli("check", tmp_path / "copy.toml").stdout
    )


def test_the_command_and_python_have_one_default_model():
    assert options.DEFAULT_MODEL == loading.DEFAULT_MODEL


def test_help_loads_no_numerical_library(cli):
    done = cli("--help", env={"PYTHONVERBOSE": "1"})
    assert "predict" in done.stdout and "import 'typer'" in done.stderr
    assert "import 'numba'" not in done.stderr and "import 'sklearn'" not in done.stderr


def test_csv_guards_formulas_and_tsv_keeps_ids_exact(model_file, tmp_path):
    proteins = {"=1+1": "MK", '-a,"b"': "MK"}
    for write in (
        lambda path: protloc.predict_file(proteins, path, model_file),
        lambda path: protloc.encode_file("composition", proteins, path),
    ):
        write(tmp_path / "out.csv")
        rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
        assert [row[0] for row in rows] == ["id", "'=1+1", '\'-a,"b"']
        write(tmp_path / "out.tsv.gz")
        lines = gzip.decompress((tmp_path / "out.tsv.gz").read_bytes()).decode().splitlines()
        assert [line.split("\t")[0] for line in lines] == ["id", *proteins]


def test_a_model_trained_by_one_command_opens_in_the_next(cli, folder):
    arguments = "train tbpred-dipeptide proteins.fasta --labels labels.tsv -o trimmed.protloc"
    cli(
        *arguments.split(),
        "--set",
        "trim_initial_met=true",
        "--only",
        "nucleus,secreted",
        cwd=folder,
    )
    assert "Nucleus (60), Secreted (60)" in cli("models", folder / "trimmed.protloc").stdout
