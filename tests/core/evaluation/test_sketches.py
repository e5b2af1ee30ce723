import numpy as np

from families import protein, relative
from protloc.learning.sketches import resemble, sketch_of
from protloc.testing import as_proteins


def found(queries, training):
    return resemble(as_proteins(queries), sketch_of(as_proteins(training)))


def test_relatives_fragments_and_fusions_are_recognised_and_strangers_are_not(labelled):
    sequences = [text.replace("X", "A") for text in labelled.proteins.sequences()]
    training = [text for text in sequences if len(text) > 200][:60]
    assert found([relative(text, 0.8) for text in training], training).mean() > 0.95
    assert found([text[40:190] for text in training], training).mean() > 0.95
    assert found([protein(1) + text[:90] + text[93:] for text in training], training).mean() > 0.95
    # A reversed protein keeps its composition, and a periodic one its pattern too.
    assert found([text[::-1] for text in training], training).mean() < 0.05


def test_a_peptide_with_one_change_is_recognised():
    peptides = [protein(seed, 35) for seed in range(60)]
    assert found([relative(text, 0.97) for text in peptides[:30]], peptides[:30]).all()
    assert not found(peptides[30:], peptides[:30]).any()


def test_a_sketch_cannot_tell_residues_of_one_kind_apart():
    text = protein(0, 600)
    other = text.translate(str.maketrans("ACFILVWYDEGHKNPQRST", "LLLLLLLLSSSSSSSSSSS"))
    assert np.array_equal(*(sketch_of(as_proteins([one])) for one in (text, other)))


def test_empty_proteins_and_an_empty_sketch_match_nothing():
    assert not found(["", "M", protein(0)], ["", "MM"]).any()
    assert found([], [protein(0)]).shape == (0,)
