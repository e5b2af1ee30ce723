"""The models `signals` and `topology`, on textbook signals put before or after a passenger."""

from itertools import pairwise

import numpy as np
import pytest

import protloc

GFP = (
    "SKGEELFTGVVPILVELDGDVNGHKFSVSGEGEGDATYGKLTLKFICTTGKLPVPWPTLVTTFSYGVQCFSRYPDHMKQHDFFKSAMPE"
    "GYVQERTIFFKDDGNYKTRAEVKFEGDTLVNRIELKGIDFKEDGNILGHKLEYNYNSHNVYIMADKQKNGIKVNFKIRHNIEDGSVQLAD"
    "HYQQNTPIGDGPVLLPDNHYLSTQSALSKDPNEKRDHMVLLEFVTAAGITHGMDELYK"
)
# The peptide, and the first residues after it.
ALBUMIN = "MKWVTFISLLFLFSSAYS", "RGVFRRDAHK"
OMPA = "MKKTAIAIAVALAGFATVAQA", "APKDNT"
LPP = "MKATKLVLGAVILGSTLLAG", "CSSNAKIDQ"
TORA = "MNNNDLFQASRRRFLAQLGGLTVAGMLGPSLLTPRRATA", "AQAATDA"
COX4 = "MLSLRQSIRFFKPATRTLCSSRYLL", "QQKPVVKT"
RUBISCO = "MASSMLSSATMVASPAQATMVAPFNGLKSSAAFPATRKANNDITSITSNGGRVNC", "MQVWPP"
DAF_ANCHOR = "PNKGSGTTSGTTRLLSGHTCFTLTGLLGTLVTMGLLT"
LDLR_HELIX = "EKKPSSVRALSIVLPIVLLVFLCLGVFLLWKNWRLKNINSINFDNPVYQKTTEDEVHICHNQDGYSYPSRQMVSLEDDVA"
SECRETED = "".join(ALBUMIN) + GFP


@pytest.fixture(scope="module")
def signals():
    return protloc.load("signals")


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    path = tmp_path_factory.mktemp("both") / "both.toml"
    path.write_text('[output.signals]\nmodel = "signals"\n[output.topology]\nmodel = "topology"\n')
    return protloc.load(path)


@pytest.mark.parametrize(
    ("start", "organism", "kind"),
    [
        (ALBUMIN, "animal", "sec"),
        (ALBUMIN, None, "sec"),
        (OMPA, "gram-negative", "sec"),
        (LPP, "prokaryote", "lipoprotein"),
        (TORA, "gram-negative", "tat"),
        (COX4, "fungi", "mitochondrial"),
        (RUBISCO, "plant", "plastid"),
    ],
)
def test_a_known_peptide_is_found_on_a_passenger(signals, start, organism, kind):
    sequence = "".join(start) + GFP
    found = signals.predict([sequence, sequence[1:], "M" + GFP], organism=organism)
    assert found.labels == [kind, kind, "none"]
    np.testing.assert_allclose(found.scores[0], found.scores[1], atol=1e-5)
    (whole,), (cut,), none = found.spans
    assert (whole.name, whole.start, cut.start, cut.end, none) == (kind, 1, 1, whole.end - 1, ())
    if kind in ("sec", "lipoprotein"):
        assert whole.end == len(start[0])


def test_invertase_albumin_and_lpp_are_cleaved_where_they_are_known_to_be(signals, shared):
    for path, name, organism, kind, site in [
        ("inputs/proteomes/yeast_sgd.fasta.gz", "YIL162W", "fungi", "sec", 19),
        ("data/multiloc/sequences.fasta.gz", "P02768", "animal", "sec", 18),
        ("inputs/proteomes/ecoli.fasta.gz", "P69776", "gram-negative", "lipoprotein", 20),
    ]:
        proteins = protloc.read(shared / path)
        protein = proteins[[row for row, one in enumerate(proteins.ids) if name in one]]
        for given in organism, None:
            found = signals.predict(protein, organism=given)
            assert (found.labels[0], found.extras["cleavage"][0]) == (kind, site)


def test_a_peptide_needs_a_start_and_an_organism_that_has_it(signals):
    sequences = ["".join(start) + GFP for start in (RUBISCO, COX4, LPP)]
    assert not {"plastid", "mitochondrial"} & {
        *signals.predict(sequences, organism="archaea").labels
    }
    assert not {"plastid", "lipoprotein"} & {*signals.predict(sequences, organism="animal").labels}
    found = signals.predict(protloc.read(sequences).with_traits(missing_start=True))
    assert found.labels == ["none"] * 3 and list(found.spans) == [()] * 3


def test_an_anchor_needs_a_signal_peptide_unless_the_start_is_missing(signals):
    starts = SECRETED, "M" + GFP, GFP, SECRETED
    proteins = protloc.read([*(start + DAF_ANCHOR for start in starts), SECRETED]).with_traits(
        missing_start=[0, 0, 1, 0, 0], missing_end=[0, 0, 0, 1, 0]
    )
    found = signals.predict(proteins, organism="animal")
    expected = [True, False, True, False, False]
    assert (found.extras["p_gpi"] > 0.5).tolist() == expected
    assert [any(one.name == "gpi-anchor" for one in spans) for spans in found.spans] == expected


def test_a_receptor_has_one_helix_and_its_signal_peptide_is_none(both):
    for model in both, protloc.load("topology"):
        found = model.predict([SECRETED + LDLR_HELIX, SECRETED, "M" + GFP])
        assert found.extras["helices"].tolist() == [1, 0, 0]
        receptor, secreted, cytoplasmic = found.extras["topology"]
        assert (receptor[0], receptor[-1], secreted, cytoplasmic) == ("o", "i", "", "")
        start, end = (int(place) - len(SECRETED) for place in receptor[1:-1].split("-"))
        assert abs(start - 9) <= 5 and abs(end - 30) <= 5


def test_peptides_helices_and_anchors_never_overlap(both):
    whole = SECRETED[:40] + LDLR_HELIX[:40] + DAF_ANCHOR
    pieces = [whole[:stop] for stop in range(2, len(whole))]
    pieces += [whole[:18] + whole[start:] for start in range(18, len(whole))]
    found = both.predict([*pieces, "W", "Q" * 35_000], organism="animal")
    for spans, length, kind in zip(found.spans, found.proteins.lengths, found.labels, strict=True):
        ordered = sorted(spans, key=lambda span: span.start)
        assert all(one.end < other.start for one, other in pairwise(ordered))
        assert all(1 <= span.start <= span.end <= length for span in spans)
        assert kind == "none" or kind == ordered[0].name
    assert {"sec", "helix", "gpi-anchor"} <= {span.name for spans in found.spans for span in spans}


def test_a_lone_methionine_gets_an_answer(both):
    found = both.predict(["M"])
    assert (found.labels, found.extras["helices"].tolist()) == (["none"], [0])
