from itertools import product

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import protloc
from protloc import ALPHABET
from protloc.testing import as_proteins
from protloc_plugins.encoders.index_composition import five_groups
from protloc_plugins.indices import find_indices

CODES = {"indices": "code", "scales": {"code": list(range(20))}, "normalise": "none"}
proteins = st.text(ALPHABET, min_size=1, max_size=120)


def row(encoder, sequence, **parameters):
    features = protloc.encode(encoder, as_proteins([sequence]), jobs=1, **parameters)
    return dict(zip(features.names, features.values[0].tolist(), strict=True))


def test_a_short_protein_is_stretched_with_the_earlier_residues_taking_the_extra_copies():
    found = row("aaindex-profile", "AMKMSF", parts=10, **CODES)
    assert "".join(ALPHABET[int(code)] for code in found.values()) == "AAMMKKMMSF"


def test_a_profile_averages_each_index_over_each_part_position_by_position():
    found = row("aaindex-profile", "IRAAK", parts=2, indices=["KYTJ820101", "KLEP840101"])
    assert list(found) == ["1.KYTJ820101", "1.KLEP840101", "2.KYTJ820101", "2.KLEP840101"]
    assert list(found.values()) == pytest.approx([0.5, 0.75, (6.3 + 6.3 + 0.6) / 27, 2 / 3])


def test_unknown_residues_keep_their_place_and_count_toward_no_mean():
    assert list(row("aaindex-profile", "CXXXYW", parts=3, **CODES).values()) == [1, 9.5, 18.5]
    assert row("properties", "CXXXYW", **CODES) == {"code": pytest.approx(38 / 3)}


@given(st.integers(1, 90), st.integers(1, 90))
def test_the_parts_cover_the_protein_exactly_once_in_order_and_near_equally(length, parts):
    marked = ["A" * place + "C" + "A" * (length - place - 1) for place in range(length)]
    shares = protloc.encode("aaindex-profile", marked, parts=parts, jobs=1, **CODES).values
    residues, cells = np.nonzero(shares)
    assert shares.sum(axis=0) == pytest.approx(np.ones(parts))
    assert len(cells) == max(length, parts)
    assert set(residues) == set(range(length))
    assert (np.diff(cells) >= 0).all()
    assert np.ptp(np.bincount(cells)) <= 1
    assert np.ptp(np.bincount(residues)) <= 1


@pytest.mark.parametrize(
    ("encoder", "width"),
    [
        ("aaindex-profile", 50),
        ("properties", 33),
        ("weighted-composition", 20),
        ("group-composition", 5),
        ("group-dipeptide", 25),
        ("aaindexloc", 210),
    ],
)
@given(sequence=st.text(ALPHABET + "X", max_size=120))
@example(sequence="")
def test_any_length_gives_a_fixed_width_of_finite_values(encoder, width, sequence):
    values = np.array(list(row(encoder, "K" + sequence).values()))
    assert values.shape == (width,)
    assert ((values >= 0) & (values <= 1 + 1e-12)).all()


@given(proteins, st.sampled_from(sorted(find_indices(["aaindex"]))))
def test_groups_sum_to_one_for_any_index(sequence, index):
    assert sum(row("group-composition", sequence, indices=index).values()) == pytest.approx(1)
    pairs = row("group-dipeptide", sequence, indices=index)
    assert sum(pairs.values()) == pytest.approx(min(len(sequence) - 1, 1))


def test_an_index_with_three_values_fills_the_first_three_groups():
    found = row("group-composition", "KRAD", indices="KLEP840101")
    assert list(found.values()) == [0.5, 0.25, 0.25, 0, 0]


def test_groups_are_the_best_of_all_assignments_not_only_of_runs():
    levels, counts = np.array([0, 1, 2.5, 6, 7, 11, 19]), [6, 1, 2, 4, 3, 1, 3]
    values = np.repeat(levels, counts)

    def squares(groups):
        sums, sizes = np.bincount(groups, values), np.bincount(groups)
        return values @ values - (sums**2 / np.maximum(sizes, 1)).sum()

    least = min(squares(np.repeat((0, *rest), counts)) for rest in product(range(5), repeat=6))
    assert squares(five_groups(tuple(values))) == pytest.approx(least)


def test_a_profile_too_wide_for_memory_is_refused():
    with pytest.raises(protloc.UserError, match="past the limit"):
        row("aaindex-profile", "MKT", parts=10**9)
