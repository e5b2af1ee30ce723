import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import protloc
from protloc import ALPHABET, Context, UserError

RAMP = {"indices": "up", "scales": {"up": list(range(1, 21))}, "normalise": "none"}


def rows(sequences, **parameters):
    proteins = protloc.read([f"M{sequence}" for sequence in sequences]).without_initial_met()
    return protloc.create("window", **parameters).encode_residues(proteins, Context())


@given(st.lists(st.text("ACWX", max_size=6), min_size=1, max_size=4), st.sampled_from([1, 3, 9]))
def test_a_feature_is_one_where_its_name_says(sequences, width):
    found = rows(sequences, width=width)
    expected = [
        {
            f"{other - place:+}.{letter}"
            for other, letter in enumerate(sequence)
            if abs(other - place) <= width // 2 and letter in ALPHABET
        }
        for sequence in sequences
        for place in range(len(sequence))
    ]
    assert [set(np.array(found.names)[row == 1]) for row in found.dense()] == expected
    assert found.dense().sum() == sum(map(len, expected))


def test_indices_stand_in_for_residues_and_zeros_for_what_is_not_there():
    found = rows(["ACX", "Y"], width=3, **RAMP)
    assert list(found.names) == ["-1.up", "+0.up", "+1.up"]
    assert found.values.tolist() == [[0, 1, 2], [1, 2, 0], [2, 0, 0], [0, 20, 0]]
    scales = RAMP["scales"] | {"down": list(range(-1, -21, -1))}
    both = rows(["AC"], width=3, indices="all", scales=scales, normalise="none")
    assert list(both.names[:3]) == ["-1.up", "-1.down", "+0.up"]
    assert both.values.tolist() == [[0, 0, 1, -1, 2, -2], [1, -1, 2, -2, 0, 0]]


def test_pools_of_single_residues_are_compositions(labelled):
    proteins, window = labelled.proteins, {"use": "window", "width": 1}
    found = protloc.encode("pool", proteins, encoders=[window], pools=["mean"], first=[30])
    parts = {"encoders": ["composition"], "parts": ["full", "n-terminal", "c-terminal"]}
    known = ["X" not in sequence for sequence in proteins.sequences()]
    expected = protloc.encode("segments", proteins, **parts).values
    np.testing.assert_allclose(found.values[known], expected[known], atol=1e-6)
    assert [found.names[n] for n in (0, 20, 59)] == ["mean.+0.A", "n30.+0.A", "c10.+0.Y"]


def test_a_pooled_segment_sees_its_neighbours_in_the_whole_protein():
    window = {"use": "window", "width": 3, **RAMP}
    pool = protloc.create("pool", encoders=[window], pools=["max", "spread"], first=[], last=[])
    found = pool.encode(protloc.read(["ACDE"]).segment(1, 3), Context())
    assert found.values.tolist() == [[2, 3, 4, 0.5, 0.5, 0.5]]


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("window", {"width": 4}, "must be odd"),
        ("window", {"alphabet": ["ACDEFGHIKL", "MNPQRSTVWY"], **RAMP}, "exclude each other"),
        ("window", {}, "inside the encoder 'pool'"),
        ("pool", {"encoders": ["composition"]}, "encoders of residues"),
    ],
)
def test_mistakes_are_refused(name, parameters, message):
    with pytest.raises(UserError, match=message):
        protloc.encode(name, ["MKV"], **parameters)
