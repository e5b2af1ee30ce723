"""Judging the organism, with a stand-in for the bundled models: a protein's first letters tell."""

import attrs
import numpy as np
import pytest

import protloc
from protloc import Scores
from protloc.learning.outputs import Output, Outputs, Step
from protloc.model.survey import SAMPLE

KINDS = ("archaea", "gram-negative", "gram-positive")
PLACES = ("Cytoplasm", "Outer membrane")


def _chosen(proteins, place, letters):
    told = np.array(
        [[sequence[place] == one for one in letters] for sequence in proteins.sequences()]
    )
    return np.where(told, 1 - 0.001 * (len(letters) - 1), 0.001)


@attrs.frozen
class Judge(protloc.Fitted):
    """E or P is the domain, and A, N or P the kind."""

    def predict(self, proteins, context):
        kinds = Scores(_chosen(proteins, 1, "ANP"), True)
        return Scores(_chosen(proteins, 0, "EP"), True, outputs={"prokaryote": kinds})


@attrs.frozen
class Places(protloc.Fitted):
    """C or W is the place."""

    def predict(self, proteins, context):
        return Scores(_chosen(proteins, 2, "CW"), True)


@pytest.fixture(scope="module")
def model():
    judged = Output("domain", ("eukaryote", "prokaryote")), Output("prokaryote", KINDS)
    steps = (Step(Places(), (Output("location", PLACES),)),)
    fitted = Outputs(steps, Outputs((Step(Judge(), judged),)), {"organism": "O"})
    return protloc.Model(fitted, PLACES, False, True, {}, {}, np.empty(0))


def proteins(**counts):
    random = np.random.default_rng(0)
    starts = [start for start, count in counts.items() for _ in range(count)]
    return [start + "".join(random.choice(list("DEKLS"), 40)) for start in starts]


@pytest.mark.parametrize(
    ("counts", "organisms"),
    [
        ({"PNC": 90, "PNW": 9, "ENC": 1}, {"gram-negative"}),
        ({"PPC": 100}, {"gram-positive"}),
        ({"PPC": 50, "PNC": 50}, {"prokaryote"}),
        ({"PPC": 90, "PPW": 10}, {"prokaryote"}),
        ({"PPC": SAMPLE // 2, "PNC": SAMPLE}, {"gram-positive"}),
        ({"ENC": 100}, {"eukaryote"}),
        ({"ENC": 900, "PNC": 100}, {"eukaryote", "prokaryote"}),
        ({"PNC": 5}, {"prokaryote"}),
    ],
    ids=[
        "a stray",
        "plain",
        "two kinds",
        "has a place",
        "lacks a place",
        "no kinds",
        "mixed",
        "tiny",
    ],
)
def test_a_file_is_judged_by_its_proteins(model, counts, organisms):
    assert set(model.predict(proteins(**counts)).columns()["organism"]) == organisms


def test_each_file_is_judged_apart(model, tmp_path):
    files = {"PPC": tmp_path / "a.fasta", "ENC": tmp_path / "b.fasta"}
    for start, path in files.items():
        path.write_text(
            "".join(f">{start}{n}\n{s}\n" for n, s in enumerate(proteins(**{start: 30})))
        )
    found = model.predict(list(files.values())).columns()["organism"]
    assert found.tolist() == ["gram-positive"] * 30 + ["eukaryote"] * 30


def test_a_given_organism_is_kept_and_rules_out_its_places(model):
    found = model.predict(proteins(PNW=30), organism="archaea")
    assert set(found.columns()["organism"]) == {"archaea"}
    assert set(found.labels) == {"Cytoplasm"}
