"""No command or function loses a file that it reads, or that was never an output."""

import shlex
import shutil
from pathlib import Path

import pytest

import protloc
from protloc import UserError
from protloc.cli.app import run

RECIPE = """
encoder = [{ use = "properties", table = "scales.tsv", indices = ["mine"] }]
classifier = "logistic"
"""
GRID = """
[[combiner]]
use = "tune"
stages = [{ grid = { "encoder.table" = ["scales.tsv", "other.tsv"] } }]
"""


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder, stored = tmp_path_factory.mktemp("files"), Path(__file__).parents[2] / "stored"
    shutil.copy(stored / "outside" / "training.tsv", folder / "in.tsv")
    for name in ("a.fasta", "b.fasta", "c.fasta"):
        shutil.copy(stored / "outside" / "queries.fasta", folder / name)
    for power, name in enumerate(("scales.tsv", "other.tsv"), 1):
        rows = ["name", *protloc.ALPHABET], ["mine", *(str(n**power) for n in range(20))]
        (folder / name).write_text("".join("\t".join(row) + "\n" for row in rows))
    (folder / "r.toml").write_text(RECIPE)
    (folder / "grid.toml").write_text(RECIPE + GRID)
    (folder / "nested.toml").write_text('combiner = [{ use = "average", learners = ["r.toml"] }]')
    (folder / "odd.csv").write_text("name,translation\na,MKKLLAAV\n")
    return folder


@pytest.fixture(autouse=True)
def files(originals, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(originals, tmp_path / "files"))
    log = protloc.running.context.log
    for name in ("handlers", "propagate", "level"):  # a command sets them for its process
        monkeypatch.setattr(log, name, getattr(log, name))
    protloc.train("r.toml", "in.tsv", jobs=1).save("m.protloc")
    return lambda: {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    "line",
    [
        "train r.toml -o a.fasta b.fasta c.fasta",
        "train r.toml in.tsv -o other.tsv",
        "predict -m m.protloc -o a.fasta b.fasta c.fasta",
        "predict -m m.protloc a.fasta -o ./a.fasta",
        "predict -m m.protloc . -o a.fasta",
        "predict -m m.protloc a.fasta -o scales.tsv",
        "predict -m m.protloc a.fasta -o scales.tsv --report r.html",
        "explain -m m.protloc a.fasta -o scales.tsv",
        "encode length -o in.tsv a.fasta",
        "encode r.toml a.fasta -o scales.tsv",
        "encode properties a.fasta --set table=[other.tsv] --set indices=mine -o other.tsv",
        "evaluate r.toml in.tsv -o scales.tsv",
        "evaluate m.protloc in.tsv --predictions scales.tsv",
        "evaluate r.toml in.tsv --set encoder.table=[scales.tsv,other.tsv] -o other.tsv",
        "evaluate grid.toml in.tsv -o other.tsv",
        "compare nested.toml tbpred-composition --on in.tsv -o scales.tsv",
        "split a.fasta -o in.tsv",
    ],
)
def test_a_command_refuses_to_lose_a_file(files, line):
    before = files()
    with pytest.raises(UserError, match="would be lost"):
        run(shlex.split(line))
    assert files() == before


def test_standard_input_and_output_are_files_too(cli):
    with Path("odd.csv").open() as file:
        done = cli("encode", "length", "-", "-o", "odd.csv", stdin=file, status=2)
    assert "also an input" in done.stderr
    with Path("a.fasta").open("a") as file, pytest.MonkeyPatch.context() as patch:
        patch.setattr("sys.stdout", file)
        with pytest.raises(UserError, match="also an input"):
            protloc.encode_file("length", "a.fasta")


def test_functions_refuse_to_lose_a_file(files):
    before, model = files(), protloc.load("m.protloc")
    Path("link.csv").symlink_to("odd.csv")
    with Path("odd.csv").open() as file:
        for call in (
            lambda: protloc.predict_file("odd.csv", "odd.csv", model),
            lambda: protloc.predict_file([Path("a.fasta"), Path("odd.csv")], "link.csv", model),
            lambda: protloc.predict_file(file, "odd.csv", model),
            lambda: protloc.predict_file(["MKKL"], "scales.tsv", model),
            lambda: protloc.encode_file("r.toml", ["MKKL"], "scales.tsv"),
            lambda: model.save("a.fasta"),
        ):
            with pytest.raises(UserError, match="would be lost"):
                call()
    assert before.items() <= files().items()


@pytest.mark.parametrize(
    "line",
    [
        "predict -m m.protloc a.fasta -o kept.fasta",
        "predict -m m.protloc -o out.tsv a.fasta",
        "train tbpred-composition in.tsv -o tbpred-composition",
    ],
)
def test_an_earlier_output_is_replaced(line):
    assert run(shlex.split(line)) == run(shlex.split(line)) == 0
