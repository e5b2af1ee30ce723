import csv
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from protloc import Span, UserError
from protloc.evaluation.segments import measure_spans


def spans(text):
    return [Span(run[0][0], run.start() + 1, run.end()) for run in re.finditer("H+|B+|S+", text)]


def scored(true, called, **options):
    known = [np.array([letter != "U" for letter in text]) for text in true]
    return measure_spans([*map(spans, true)], [*map(spans, called)], known, **options)


def counts(figures):
    return figures["true"], figures["called"], figures["right"]


def helix(start, end):
    return ("." * (start - 1) + "H" * (end - start + 1)).ljust(60, ".")


@pytest.mark.parametrize(
    ("true", "called", "right"),
    [
        ((11, 30), (16, 35), 1),
        ((11, 30), (17, 30), 0),
        ((11, 30), (11, 36), 0),
        ((11, 16), (13, 18), 1),
        ((11, 16), (14, 19), 0),
    ],
)
def test_a_segment_needs_both_ends_within_five_and_half_of_the_union(true, called, right):
    assert counts(scored([helix(*true)], [helix(*called)])["H"]["segments"]) == (1, 1, right)


def test_a_true_segment_is_found_only_once():
    halves = [Span("H", 1, 4), Span("H", 5, 8)]
    found = measure_spans([[Span("H", 1, 8)]], [halves], [np.ones(8, bool)])
    assert counts(found["H"]["segments"]) == (1, 2, 1)


def test_a_call_that_lies_mostly_in_unknown_residues_is_not_counted():
    found = scored(["UUU...", "UU...."], ["HHHH..", "HHHH.."])["H"]
    assert counts(found["segments"]) == counts(found["proteins"]) == (0, 1, 0)


def test_a_signal_peptide_has_one_site_which_must_be_exact():
    true, called = ["SSSS....", "SSSS....", "........"], ["SSSS....", "SSSSS...", "SSS....."]
    assert counts(scored(true, called)["S"]["sites"]) == (2, 3, 1)
    assert counts(scored(true, called, site_tolerance=1)["S"]["sites"]) == (2, 3, 2)
    with pytest.raises(UserError, match="from 0 up"):
        scored(true, called, tolerance=-1)


@given(st.lists(st.text("HS.U", min_size=1), min_size=1))
def test_the_truth_makes_no_error(true):
    for levels in scored(true, true).values():
        assert all(len(set(counts(level))) == 1 for level in levels.values())


def test_tmbeds_own_calls_get_its_known_figures(shared):
    def rows(name):
        with (shared / "data" / "tmbed" / name).open() as file:
            return list(csv.DictReader(file, delimiter="\t"))

    calls = {row["id"]: row["residues"] for row in rows("peer_tmbed.tsv")}
    helical = [
        row
        for row in rows("labels.tsv")
        if (row["fold"], row["excluded"], row["label"]) == ("0", "0", "alpha")
    ]
    true = [row["residues"].upper() for row in helical]
    found = scored(true, [calls[row["id"]] for row in helical])["H"]
    assert counts(found["proteins"]) == (120, 117, 117)
    rates = found["segments"]["recall"], found["segments"]["precision"]
    assert rates == pytest.approx((0.887, 0.884), abs=5e-4)
