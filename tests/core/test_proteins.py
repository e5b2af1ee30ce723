import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import protloc
from protloc.running.batches import cut_batches

sequences = st.lists(st.text("MKLWX", max_size=12), max_size=12)


@given(sequences, st.integers(0, 14), st.integers(0, 14))
def test_segments_are_slices_that_know_their_protein(texts, start, stop):
    segments = protloc.read(texts).segment(start, stop)
    assert segments.sequences() == [text[start:stop] for text in texts]
    assert segments.offsets.tolist() == [min(start, len(text)) for text in texts]
    assert segments.whole().sequences() == texts


@given(sequences)
def test_trimming_drops_one_methionine_or_their_run(texts):
    proteins = protloc.read(texts)
    assert proteins.without_initial_met().sequences() == [t.removeprefix("M") for t in texts]
    assert proteins.without_initial_met(run=True).sequences() == [t.lstrip("M") for t in texts]


@given(sequences)
def test_empty_and_all_unknown_proteins_are_found(texts):
    assert protloc.read(texts).has_known_residue().tolist() == [bool(t.strip("X")) for t in texts]


@given(st.lists(sequences, max_size=5), st.integers(1, 7))
def test_blocks_keep_order_and_have_one_size(runs, size):
    blocks = list(cut_batches(map(protloc.read, runs), size))
    assert [s for block in blocks for s in block.sequences()] == [s for run in runs for s in run]
    assert all(len(block) == size for block in blocks[:-1])


def test_subsets_share_the_codes():
    proteins = protloc.read(["MK", "ML", "MK"])
    assert np.shares_memory(proteins[[2, 0]].codes, proteins.codes)
    assert proteins.identical().tolist() == [0, 1, 0]
