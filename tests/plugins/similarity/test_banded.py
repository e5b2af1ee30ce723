import numpy as np
import pytest
from Bio.Align import PairwiseAligner, substitution_matrices
from hypothesis import given
from hypothesis import strategies as st

import protloc
from families import protein, relative
from protloc_plugins.similarity.banded import align_band, aligner_for
from protloc_plugins.similarity.substitution import BLOSUM62

PEER = PairwiseAligner(mode="local", open_gap_score=-12, extend_gap_score=-1)
PEER.substitution_matrix = substitution_matrices.load("BLOSUM62")


def aligned(query, target, here, there):
    ours, theirs = (
        np.frombuffer(one, np.uint8) for one in protloc.read([query, target]).as_bytes()
    )
    aligner = aligner_for(ours, BLOSUM62[ours])
    return align_band(aligner, theirs, here, there, 60), aligner.partners, ours, theirs


@pytest.mark.parametrize("gap", [1, 7, 25])
@pytest.mark.parametrize("swapped", [False, True])
def test_the_score_is_that_of_smith_waterman(gap, swapped):
    query = protein(gap, 400)
    other = relative(query, 0.6)
    target = other[:90] + other[90 + gap : 180] + query[180:220] + other[220:310]
    pair = [(query, 200), (target + protein(9, gap) + other[310:], 200 - gap)]
    (query, here), (target, there) = pair[::-1] if swapped else pair
    assert aligned(query, target, here, there)[0].score == PEER.score(query, target)


def test_a_score_past_16_bits_is_right():
    long = protein(1, 20_000)
    found, _, codes, _ = aligned(long, long, 3, 3)
    assert found == (BLOSUM62[codes, codes].sum(), 20_000, 20_000, 0, 20_000, 0, 20_000)


@given(st.text("AWKL", min_size=1, max_size=150), st.text("AWKLX", min_size=1), st.data())
def test_the_path_has_the_identity_and_at_least_the_score_reported(query, target, data):
    here, there = (data.draw(st.integers(0, len(one) - 1)) for one in (query, target))
    found, partners, ours, theirs = aligned(query, target + "A", here, there)
    places = np.arange(found.query_start, found.query_end)
    places = places[partners[places] >= 0]
    steps = [
        np.diff([first - 1, *path, stop]) - 1
        for first, path, stop in (
            (found.query_start, places, found.query_end),
            (found.target_start, partners[places], found.target_end),
        )
    ]
    gaps = np.concatenate(steps)
    assert (gaps >= 0).all()
    assert found.columns == len(places) + gaps.sum()
    assert found.identical == (ours[places] == theirs[partners[places]]).sum()
    score = BLOSUM62[ours[places], theirs[partners[places]]].sum() - (gaps[gaps > 0] + 11).sum()
    assert score - found.score in (0, 11, 22)  # a gap through the anchor is opened on both sides
