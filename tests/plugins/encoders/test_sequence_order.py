from statistics import fmean, pvariance, variance

import numpy as np
import pytest
from hypothesis import given
from pytest import approx

import protloc
from descriptor_rows import encoded, filled, row
from protloc import ALPHABET
from protloc.testing import sequences
from protloc_plugins.constants import by_residue

LAGGED = "paac", "apaac", "socn", "qso", "autocorrelation"


def known_pairs(text, lag):
    pairs = zip(text, text[lag:], strict=False)
    return [(ALPHABET.index(a), ALPHABET.index(b)) for a, b in pairs if "X" not in (a, b)]


@pytest.mark.parametrize("encoder", LAGGED)
def test_lags_that_a_peptide_lacks_are_zero_and_it_gets_a_note(encoder):
    values = row(encoder, "ACDEFGHI", lag=30)
    lags = {name: int(name.split(".lag")[1]) for name in values if ".lag" in name}
    assert max(lags.values()) == 30
    assert all((values[name] != 0) == (lag < 8) for name, lag in lags.items())
    assert "too short for a lag of 30" in encoded(encoder, "ACDEFGHI", lag=30).notes[0]
    assert not encoded(encoder, "ACDEFGHI", lag=7).notes


def test_one_line_counts_the_proteins_that_are_too_short(cli):
    fasta = f">short\nACDEFGHI\n>long\n{ALPHABET * 2}\n>single\nM\n>more\nMKLSTACDEFGH\n"
    done = cli("encode", "paac", "-", input=fasta)
    assert len(done.stdout.splitlines()) == 5
    (line,) = [line for line in done.stderr.splitlines() if "too short" in line]
    assert "3 proteins" in line and "single" in line and "--set lag=7 " in line


def test_paac_takes_fractions_where_ifeature_takes_counts():
    # theta = (1 + 1 + 0) / 3 and (0 + 1) / 2; the divisor is 1 + 0.6 x 7/6 = 1.7.
    scale = {"indices": "s", "scales": {"s": range(20)}, "normalise": "none"}
    assert filled("paac", "ACAA", lag=2, weight=0.6, **scale) == approx(
        {"paac.A": 0.75 / 1.7, "paac.C": 0.25 / 1.7, "paac.lag1": 0.4 / 1.7, "paac.lag2": 0.3 / 1.7}
    )


def test_qso_takes_fractions_and_mean_couplings_where_the_peers_take_counts_or_sums():
    # Grantham's distance between A and R is 112, so tau = (112^2 + 112^2 + 0) / 3.
    term = 0.1 * 2 * 112**2 / 3
    expected = {"qso.grantham.A": 0.75, "qso.grantham.R": 0.25, "qso.grantham.lag1": term}
    expected = {name: value / (1 + term) for name, value in expected.items()}
    assert filled("qso", "ARAA", lag=1, distances="grantham") == approx(expected)


def test_the_schneider_wrede_distance_starts_from_the_earlier_residue():
    assert row("socn", "AD", lag=1)["socn.schneider-wrede.lag1"] == approx(0.819**2)
    assert row("socn", "DA", lag=1)["socn.schneider-wrede.lag1"] == approx(0.729**2)


@pytest.mark.parametrize("weight", [0.95, 1.0, 3.0])
def test_apaac_stays_finite_and_says_so_when_its_divisor_fails(weight):
    scale = {"indices": "s", "scales": {"s": [1, -1] * 10}}
    features = encoded("apaac", "ACACAC", lag=1, weight=weight, **scale)
    assert np.isfinite(features.values).all()
    assert "divisor" in features.notes[0]


@given(sequences())
def test_coupling_numbers_are_means_over_the_known_pairs(text):
    table = by_residue("distances", "schneider-wrede") ** 2
    expected = [fmean([table[p] for p in known_pairs(text, d)] or [0]) for d in range(1, 13)]
    assert list(row("socn", text, lag=12, distances="schneider-wrede").values()) == approx(expected)


@given(sequences())
def test_autocorrelations_follow_their_formulas_over_the_known_pairs(text):
    scale = [0.1 * (code % 7) + 0.3 for code in range(20)]
    methods = ["geary", "covariance", "moran", "moreau-broto"]
    options = {"indices": "s", "scales": {"s": scale}, "normalise": "none", "methods": methods}
    found = row("autocorrelation", text, lag=20, **options)
    values = [scale[ALPHABET.index(residue)] for residue in text.replace("X", "")]
    expected = dict.fromkeys(found, 0.0)
    for lag in range(1, 21):
        if pairs := [(scale[a], scale[b]) for a, b in known_pairs(text, lag)]:
            mean = fmean(values)
            covariance = fmean((a - mean) * (b - mean) for a, b in pairs)
            expected[f"covariance.s.lag{lag}"] = covariance
            expected[f"moreau-broto.s.lag{lag}"] = fmean(a * b for a, b in pairs)
            if len(set(values)) > 1:
                squares = fmean((a - b) ** 2 for a, b in pairs)
                expected[f"moran.s.lag{lag}"] = covariance / pvariance(values)
                expected[f"geary.s.lag{lag}"] = squares / 2 / variance(values)
    assert found == approx(expected, abs=1e-9)


def test_a_very_long_constant_protein_has_no_moran_or_geary():
    assert filled("autocorrelation", "W" * 35_000, methods=["moran", "geary"], lag=2) == {}


def test_a_lag_past_the_limit_is_refused():
    with pytest.raises(protloc.UserError, match="'lag' must be at least 1 and at most 10,000"):
        protloc.create("paac", lag=10**9)
