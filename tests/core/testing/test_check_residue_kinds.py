"""The kit catches a residue encoder or a decoder that breaks any one rule."""

import attrs
import numpy as np
import pytest

from protloc import Decoder, Features, ResidueEncoder, Span
from protloc.data.columns import objects
from protloc.testing import check_decoder, check_encoder


def residue_encoder(values):
    @attrs.frozen
    class Faulty(ResidueEncoder):
        def encode_residues(self, proteins, context):
            notes = {row: "short" for row, length in enumerate(proteins.lengths) if length < 9}
            return Features(np.array(values(proteins), dtype=float).reshape(-1, 1), ["x"], notes)

    return Faulty()


def decoder(spans, chance=lambda residues: 0.5):
    @attrs.frozen
    class Faulty(Decoder):
        def decode(self, proteins, scores, classes, context):
            values = np.array([[chance(one)] * len(classes) for one in scores.residues])
            found = [spans(length, row) for row, length in enumerate(proteins.lengths.tolist())]
            return attrs.evolve(scores, values=values, spans=objects(found))

    return Faulty()


def whole(length, row):
    return (Span("first", 1, length),) if length else ()


def test_sound_ones_pass():
    check_encoder(residue_encoder(lambda p: p.codes[p.residues().starts]), examples=5)
    check_decoder(decoder(whole), examples=5)


@pytest.mark.parametrize(
    ("values", "rule"),
    [
        (lambda p: p.lengths, "give a row for each residue"),
        (lambda p: np.append(p.codes, 0)[p.residues().ends], "not depend on the batch"),
        (lambda p: np.arange(p.lengths.sum()), "not depend on the order"),
    ],
)
def test_a_residue_encoders_broken_rule_is_named(values, rule):
    with pytest.raises(AssertionError, match=f"must {rule}"):
        check_encoder(residue_encoder(values), examples=5)


@pytest.mark.parametrize(
    ("faulty", "rule", "protein"),
    [
        (decoder(lambda n, _: (Span("first", 0, n),) * (n > 0)), "keep spans inside", "A"),
        (decoder(lambda n, _: (Span("first", 1, 3),) * (n > 1)), "keep spans inside", "AA"),
        (decoder(lambda n, _: 2 * whole(n, 0)), "give spans in order", "A"),
        (decoder(lambda n, _: (Span("helix", 1, n),) * (n > 0)), "name each span by a class", "A"),
        (decoder(lambda n, _: [*whole(n, 0)]), "give each protein a tuple", "an empty one"),
        (decoder(lambda n, row: whole(n, 0) * (row > 0)), "not depend on the order", ""),
        (decoder(whole, lambda one: one.max(initial=0)), "keep probabilities between", "A"),
        (decoder(whole, lambda one: one[0].min() * 0), "stay within its arrays", "an empty one"),
        (decoder(whole, lambda one: one.fill(0) or 0), "leave its input alone", "A"),
    ],
)
def test_a_decoders_broken_rule_is_named_with_the_shortest_protein(faulty, rule, protein):
    with pytest.raises(AssertionError, match=f"The decoder 'Faulty' must {rule}") as caught:
        check_decoder(faulty, examples=5)
    assert str(caught.value).endswith(protein)
