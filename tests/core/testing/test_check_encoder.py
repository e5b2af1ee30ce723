"""The kit catches an encoder that breaks any one rule, and shows the shortest protein."""

import itertools
from collections.abc import Callable

import attrs
import numpy as np
import pytest
from hypothesis import given

import protloc
from protloc import Encoder, Features, Promises
from protloc.testing import check_encoder, profiles, proteins


def encoder(encode, **promises):
    """An encoder from a function of the proteins, which may return just one column."""

    @attrs.frozen
    class Faulty(Encoder):
        def encode(self, proteins, context):
            found = encode(proteins)
            if isinstance(found, Features):
                return found
            return Features(np.array(found, dtype=float).reshape(-1, 1), ["x"])

        def promises(self):
            return Promises(**promises)

    return Faulty()


def each(value):
    return lambda proteins: [value(text) for text in proteins.sequences()]


def zeros(proteins, names):
    return Features(np.zeros((len(proteins), len(names))), names)


def moves_the_ends(proteins):
    proteins.ends[:] = proteins.starts
    return proteins.lengths


def overwrites_residues(proteins):
    proteins.codes[proteins.codes == protloc.UNKNOWN] = 0
    return proteins.lengths


def reads_past_the_end(proteins):
    return np.append(proteins.codes, 0)[proteins.ends]


def ignores_segments(proteins):
    return Features(np.ones((len(proteins), 1)), ["x" if proteins.offsets.any() else "y"])


CALLS = itertools.count()
FAULTS = {
    "random": (encoder(each(lambda t: "W" in t and next(CALLS))), "be deterministic", "W"),
    "nan": (encoder(each(lambda t: np.nan if "HC" in t else 0)), "give finite values", "HC"),
    "infinite": (encoder(each(lambda t: 0 if t else np.inf)), "give finite", "an empty one"),
    "unknown": (encoder(each(lambda t: {"X": []}.get(t[:1], 1) + 1)), "not fail", "X"),
    "long": (encoder(each(lambda t: np.nan if t.count("A") > 99 else 0)), "give finite", "A" * 100),
    "width": (
        encoder(lambda p: zeros(p, [f"n{n}" for n in range(p.lengths.max(initial=0))])),
        "have a fixed width",
        None,
    ),
    "names": (encoder(lambda p: zeros(p, ["a", "b", "a"])), "have unique names.*repeats a", None),
    "rows": (
        encoder(lambda p: [1 for text in p.sequences() if text]),
        "give a row",
        "an empty one",
    ),
    "batch": (encoder(lambda p: [p.lengths.sum()] * len(p)), "not depend on the batch", None),
    "neighbour": (encoder(reads_past_the_end), "not depend on the batch", None),
    "order": (encoder(lambda p: range(len(p))), "not depend on the order", None),
    "notes": (
        encoder(lambda p: attrs.evolve(zeros(p, ["x"]), notes={0: "first"})),
        "not depend on the order.*notes",
        None,
    ),
    "spans": (encoder(moves_the_ends), "leave its input alone", None),
    "residues": (encoder(overwrites_residues), "leave its input alone", None),
    "segments": (encoder(ignores_segments), "have a fixed width and names, also on segments", None),
    "no proteins": (encoder(lambda p: p.lengths + 0 * p.lengths.max()), "not fail", None),
    "sum": (encoder(each(lambda t: 1 + ("Y" in t)), sums_to_one=True), "sum to one", "Y"),
    "bounds": (encoder(each(lambda t: t.count("P")), bounds=(0, 2)), "stay between 0 and 2", "PPP"),
    "shuffling": (
        encoder(each(lambda t: "KL" in t or "LK" in t), unchanged_by=("reversal", "shuffling")),
        "be unchanged by shuffling",
        None,
    ),
    "reversal": (
        encoder(each(lambda t: "MK" in t), unchanged_by=("reversal",)),
        "be unchanged by reversal",
        "MK",
    ),
    "repetition": (encoder(each(len), unchanged_by=("repetition",)), "be unchanged by repeti", "A"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_broken_rule_is_named_with_the_shortest_protein_that_shows_it(fault):
    faulty, rule, protein = FAULTS[fault]
    with pytest.raises(AssertionError, match=f"The encoder 'Faulty' must {rule}") as caught:
        check_encoder(faulty)
    if protein:
        assert str(caught.value).endswith(f"The shortest protein that shows it: {protein}")


def test_a_sound_encoder_passes():
    sound = encoder(each(lambda text: "W" in text), sums_to_one=True, bounds=(0, 1))
    check_encoder(sound)


def test_a_field_that_no_model_file_can_hold_is_caught():
    @attrs.frozen
    class HoldsCode(Encoder):
        value: Callable = len

        def encode(self, proteins, context):
            return zeros(proteins, ["x"])

    with pytest.raises(AssertionError, match="survive a model file"):
        check_encoder(HoldsCode())


def test_a_plugin_that_is_not_frozen_is_caught():
    @attrs.define
    class Changeable(Encoder):
        size: int = 1

        def encode(self, proteins, context):
            return zeros(proteins, ["x"])

    with pytest.raises(AssertionError, match=r"@attrs\.frozen"):
        check_encoder(Changeable())


def test_given_proteins_are_reported_by_id():
    faulty = encoder(each(lambda text: np.nan if "W" in text else 0))
    with pytest.raises(AssertionError, match=r"shows it: short$"):
        check_encoder(faulty, {"fine": "MK", "long": "MWWWK", "short": "MW", "last": "MV"})


@given(proteins(), profiles())
def test_the_strategies_give_what_plugins_take(batch, profiled):
    text, profile = profiled
    assert [len(sequence) for sequence in batch.sequences()] == batch.lengths.tolist()
    assert profile.shape == (len(text), 20) and profile.dtype == np.int8


WEIGHTS = np.arange(20.0)


@protloc.kernel
def weight_of(code):
    return WEIGHTS[code]


@protloc.kernel
def total_weight(codes):
    return sum([weight_of(code) for code in codes] + [0.0])


def test_a_kernel_that_reads_past_its_table_is_caught_though_it_is_compiled_already():
    def weights(proteins):
        spans = zip(proteins.starts, proteins.ends, strict=True)
        return [total_weight(proteins.codes[start:end]) for start, end in spans]

    unchecked = total_weight
    assert weights(protloc.read(["CD"])) == [3]
    with pytest.raises(AssertionError, match=r"(?s)must stay within its arrays.*shows it: X$"):
        check_encoder(encoder(weights))
    assert total_weight is unchecked


def test_a_kernel_that_only_a_method_can_name_is_checked_too():
    @protloc.kernel
    def first_weights(codes, starts):
        return np.array([WEIGHTS[codes[start]] for start in starts])

    @attrs.frozen
    class First(Encoder):
        def encode(self, proteins, context):
            return Features(first_weights(proteins.codes, proteins.starts)[:, None], ["x"])

    with pytest.raises(AssertionError, match=r"(?s)must stay within its arrays.*an empty one$"):
        check_encoder(First())
