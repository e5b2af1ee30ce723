import numpy as np
import pytest
from Bio import Align
from hypothesis import given
from hypothesis import strategies as st

import protloc
from families import family, protein, relative
from protloc_plugins.engines.hmmer.extension import align

GROUPER = protloc.create("similarity")


def groups(sequences, identity=0.3, jobs=1):
    return GROUPER.groups(protloc.read(sequences), identity, protloc.Context(jobs=jobs)).tolist()


def together(first, second, identity=0.3):
    return len(set(groups([first, second], identity))) == 1


@pytest.mark.parametrize(("actual", "asked"), [(0.45, 0.3), (0.6, 0.5), (0.92, 0.9)])
def test_proteins_above_the_identity_share_a_group(actual, asked):
    assert all(
        together(protein(n, 300), relative(protein(n, 300), actual), asked) for n in range(9)
    )


@pytest.mark.parametrize(("actual", "asked"), [(0.45, 0.55), (0.85, 0.9)])
def test_proteins_below_the_identity_stay_apart(actual, asked):
    assert not together(protein(1, 300), relative(protein(1, 300), actual), asked)


def test_a_chain_of_relatives_is_one_group():
    first = protein(1, 300)
    middle = relative(first, 0.75, 1)
    last = relative(middle, 0.75, 2)
    assert not together(first, last, 0.7)
    assert groups([first, protein(2), last, middle], 0.7) == [0, 1, 0, 0]


def test_a_fragment_joins_its_protein_but_a_shared_domain_joins_nothing():
    whole, domain = protein(1, 400), protein(2, 80)
    assert together(whole, relative(whole[100:135], 0.8))
    assert not together(whole + domain, domain + protein(3, 400))


def test_relatives_are_found_across_insertions():
    first = protein(1, 300)
    second = relative(first, 0.6)
    assert together(first, second[:90] + "GSGSGSG" + second[90:200] + second[212:], 0.5)


def test_peptides_that_differ_in_one_residue_share_a_group():
    assert together("GLFDIVKKVVGALGSL", "GLFDIVKKVAGALGSL")
    assert not together("MWHCY", "MWHCY" + protein(1)), "five residues can match by chance"
    assert groups(["MK", "MK", "XXXX", "W"]) == [0, 0, 1, 2]


@pytest.mark.parametrize(("count", "length"), [(1000, 200), (5000, 20)])
def test_unrelated_proteins_do_not_chain(count, length):
    assert np.bincount(groups([protein(n, length) for n in range(count)])).max() <= 2


def test_a_shared_low_complexity_tract_joins_nothing():
    found = groups([protein(n, 40) + "Q" * 60 + protein(n, 41) for n in range(30)])
    assert len(set(found)) == 30


def test_giant_and_repetitive_proteins_are_grouped():
    titin = protein(1, 35_000)
    repeats = ["A" * 35_000, "A" * 34_000, "GPP" * 5000, "GPP" * 4900]
    assert groups([titin, relative(titin, 0.7), *repeats]) == [0, 0, 2, 2, 4, 4]


def test_a_family_larger_than_the_partner_limit_is_one_group():
    assert set(groups(family(1, 400, 0.9))) == {0}


def test_two_large_subfamilies_are_joined_or_parted_by_the_identity_between_them():
    ancestors = protein(1), relative(protein(1), 0.7)
    sequences = [relative(ancestors[n % 2], 0.97, n) for n in range(700)]
    assert set(groups(sequences, 0.6)) == {0}
    assert groups(sequences, 0.85) == [0, 1] * 350


def test_groups_depend_on_neither_cores_nor_blocks(monkeypatch):
    sequences = [family(n % 20, 3)[n // 20] for n in range(60)]
    assert groups(sequences) == list(range(20)) * 3
    monkeypatch.setattr("protloc_plugins.similarity.groups.TARGET_RESIDUES", 4000)
    monkeypatch.setattr("protloc_plugins.similarity.groups.QUERY_RESIDUES", 700)
    assert groups(sequences, jobs=3) == list(range(20)) * 3


def test_related_names_the_queries_with_a_relative():
    queries = protloc.read([protein(1), protein(9), protein(2), "MK"])
    targets = protloc.read([*family(1), *family(2), "MK"])
    found = GROUPER.related(queries, targets, 0.3, protloc.Context())
    assert found.tolist() == [True, False, True, True]


RESIDUES = st.text(protloc.ALPHABET, min_size=0, max_size=25)


@given(RESIDUES, RESIDUES, RESIDUES, RESIDUES)
def test_alignment_scores_equal_biopythons_smith_waterman(a, b, c, d):
    core = "WCWHWCWYWCWHWCWYWCWHWCWYWCWHWCWY"
    pair = a + core + b, c + core + d
    ours, theirs = (np.frombuffer(codes, np.uint8) for codes in protloc.read(pair).as_bytes())
    found = align(ours, theirs, len(a) + 16, len(c) + 16, 1000)
    assert found.score == Align.PairwiseAligner("blastp", mode="local").score(*pair)


def test_identity_is_counted_over_columns_with_gaps():
    pair = "WCWHMYWFKDWCWHMYWF", "WCWHMYWFWCWHLYWF"
    ours, theirs = (np.frombuffer(codes, np.uint8) for codes in protloc.read(pair).as_bytes())
    assert align(ours, theirs, 2, 2, 1000)[1:] == (15, 18, 0, 18, 0, 16)


def test_a_copy_is_found_among_many_proteins_of_two_letters():
    rows = np.random.default_rng(0).choice(list("QS"), (400, 200))
    originals = ["".join(row) for row in rows]
    copies = [one[:150] + "W" + one[151:] for one in originals]
    assert groups(originals + copies, 0.9) == [*range(400)] * 2


@given(st.lists(st.text("AQWKX", max_size=45).map("M".__add__), min_size=1, max_size=12))
def test_groups_do_not_depend_on_the_order(sequences):
    forwards, backwards = np.array(groups(sequences)), np.array(groups(sequences[::-1])[::-1])
    assert np.array_equal(forwards == forwards[:, None], backwards == backwards[:, None])
