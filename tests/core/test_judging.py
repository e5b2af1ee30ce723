"""Streams through a model that judges each input's organism before it predicts."""

import io
import logging
import os

import numpy as np
import pytest

import protloc

RANDOM = np.random.default_rng(0)
LETTERS = {"eukaryote": "MSTNQPDEK", "prokaryote": "MALGVRIW"}
ASSEMBLY = 'organism = "judge.protloc"\noutput.place.model = "place.protloc"'


def fasta(domain, count):
    sequences = ("".join(RANDOM.choice(list(LETTERS[domain]), 60)) for _ in range(count))
    return "".join(f">{domain}{n} a protein\n{one}\n" for n, one in enumerate(sequences))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("judging")
    proteins = protloc.read(io.StringIO(fasta("eukaryote", 30) + fasta("prokaryote", 30)))
    recipe = {"encoder": ["composition"], "classifier": "logistic"}
    labels = ["eukaryote"] * 30 + ["prokaryote"] * 30
    protloc.train(recipe, proteins, labels, jobs=1).save(folder / "judge.protloc")
    protloc.train(recipe, proteins, ["in", "out"] * 30, jobs=1).save(folder / "place.protloc")
    (folder / "both.toml").write_text(ASSEMBLY)
    return protloc.load(folder / "both.toml")


def organisms(path):
    header, *rows = (line.split("\t") for line in path.read_text().splitlines())
    return [row[header.index("organism")] for row in rows]


def test_each_file_is_judged_whole_though_batches_span_files(model, tmp_path, caplog):
    files = [tmp_path / name for name in ("cell.fasta", "germ.fasta", "few.fasta")]
    files[0].write_text(fasta("eukaryote", 600) + fasta("prokaryote", 1) + ">bad\nnot a protein!\n")
    files[1].write_text(fasta("prokaryote", 40))
    files[2].write_text(fasta("prokaryote", 1) + fasta("eukaryote", 1))
    caplog.set_level(logging.INFO, "protloc")
    protloc.predict_file(files, tmp_path / "out.tsv", model, jobs=1)
    found = organisms(tmp_path / "out.tsv")
    assert found[:601] == ["eukaryote"] * 601 and found[602:] == ["prokaryote"] * 41 + ["eukaryote"]
    (line,) = [line for line in caplog.messages if line.startswith("Organism")]
    assert "prokaryote (" in line and "so by protein (" in line
    assert caplog.text.count("could not be used") == 1
    protloc.write_predictions(model.predict(files, jobs=1), tmp_path / "whole.tsv")
    assert (tmp_path / "whole.tsv").read_text() == (tmp_path / "out.tsv").read_text()


def test_a_pipe_gives_what_its_file_does(model, tmp_path):
    (file := tmp_path / "in.fasta").write_text(fasta("prokaryote", 600) + fasta("eukaryote", 1))
    protloc.predict_file(file, tmp_path / "file.tsv", model, jobs=1)
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb") as pipe:
        pipe.write(file.read_bytes())
    with os.fdopen(reading, "rb") as pipe:
        protloc.predict_file(pipe, tmp_path / "pipe.tsv", model, jobs=1)
    assert (tmp_path / "pipe.tsv").read_text() == (tmp_path / "file.tsv").read_text()
    assert organisms(tmp_path / "pipe.tsv") == ["prokaryote"] * 601
