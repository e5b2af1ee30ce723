import numpy as np
import pytest

import protloc
from protloc import Context, Training

PLAIN = {"encoder": ["composition"], "classifier": "logistic"}


@pytest.fixture(scope="module")
def training(labelled):
    rows = np.arange(len(labelled.proteins))
    return Training.of(labelled.proteins, labelled.labels, rows, weights=1 / (1 + rows))


@pytest.fixture(scope="module")
def added(training):
    combiner = protloc.create("fragments", lost_start=1, lost_end=1, pieces=1, noise=1)
    return combiner.made_of(training, Context())


@pytest.mark.parametrize(
    ("kind", "holds", "marks"),
    [
        (0, str.endswith, {(True, False)}),
        (1, str.startswith, {(False, True)}),
        (2, lambda whole, piece: piece in whole[10:-10], {(True, True), (False, False)}),
        (3, lambda whole, piece: piece not in whole, {(True, True), (False, False)}),
    ],
    ids=["lost start", "lost end", "piece", "noise"],
)
def test_a_fragment_has_the_label_weight_and_group_of_its_protein(
    training, added, kind, holds, marks
):
    made = added[kind]
    source = training[made.groups]
    assert len(made) > 250
    assert all(map(holds, source.proteins.sequences(), made.proteins.sequences()))
    assert (made.proteins.lengths >= 15).all()
    assert (made.proteins.lengths <= source.proteins.lengths - 10).all()
    assert made.labels.names() == source.labels.names()
    assert made.weights.tolist() == source.weights.tolist()
    traits = map(made.proteins.trait, ("missing_start", "missing_end"))
    assert set(zip(*traits, strict=True)) == marks


def test_fragments_stop_a_model_from_calling_whatever_is_short(labelled):
    whole = [one for one in labelled.proteins.sequences() if len(one) > 200][:120]
    sequences, labels = whole[:100] + [one[:40] for one in whole[100:]], ["in"] * 100 + ["out"] * 20
    recipe = {"encoder": ["length"], "classifier": "logistic"}
    pieces = {"use": "fragments", "pieces": 2.0}
    plain, wary = (
        protloc.train(recipe | more, sequences, labels).predict([whole[0][90:130]])
        for more in ({}, {"combiner": [pieces]})
    )
    assert (plain.labels, wary.labels) == (["out"], ["in"])


def test_too_short_or_too_unknown_gets_no_call_and_a_note(labelled):
    model = protloc.train(PLAIN | {"combiner": ["abstain"]}, labelled)
    twenty = protloc.ALPHABET
    sequences = [twenty[1:], twenty, twenty + "X" * 20, twenty + "X" * 21]
    found = model.predict(sequences)
    assert [label == "unknown" for label in found.labels] == [True, False, False, True]
    assert found.notes[0] == "too short to judge"
    assert found.notes[3].endswith("too many unknown residues to judge")
    expected = protloc.train(PLAIN, labelled).predict(sequences).scores
    np.testing.assert_allclose(found.scores[1:3], expected[1:3])
    assert model.predict(sequences[:1]).labels == ["unknown"]


def test_fragments_of_proteins_too_short_to_cut_are_none():
    recipe = {"encoder": ["composition"], "classifier": "logistic", "combiner": ["fragments"]}
    model = protloc.train(recipe, ["MKKKRK", "MKRKRK", "MLLVLL", "MLVVLL"], list("aabb"))
    assert model.predict(["MKKRRK"]).labels == ["a"]
