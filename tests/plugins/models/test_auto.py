"""The default model as a whole: its parts agree with each other and with the organism."""

import numpy as np
import pytest

import protloc

GFP = (
    "MSKGEELFTGVVPILVELDGDVNGHKFSVSGEGEGDATYGKLTLKFICTTGKLPVPWPTLVTTFSYGVQCFSRYPDHMKQHDFFKSAMPE"
    "GYVQERTIFFKDDGNYKTRAEVKFEGDTLVNRIELKGIDFKEDGNILGHKLEYNYNSHNVYIMADKQKNGIKVNFKIRHNIEDGSVQLAD"
    "HYQQNTPIGDGPVLLPDNHYLSTQSALSKDPNEKRDHMVLLEFVTAAGITHGMDELYK"
)
LPP = "MKATKLVLGAVILGSTLLAGCSSNAKIDQLSSDVQTLNAKVDQLSNDVNAMRSDVQAAKDDAARANQRLDNMATKYRK"
ORGANELLES = ["Nucleus", "Mitochondrion", "Plastid", "Endoplasmic reticulum", "Golgi apparatus"]


@pytest.fixture(scope="module")
def auto():
    return protloc.load()


def test_a_few_proteins_are_judged_one_by_one(auto):
    found = auto.predict([LPP, GFP + "PKKKRKV"]).to_pandas()
    assert found.organism.tolist() == ["prokaryote", "eukaryote"]
    assert found.prediction.str.split(";").str[0].tolist() == ["Outer membrane", "Nucleus"]
    assert found.signal.tolist() == ["lipoprotein", "none"]
    assert found.p_Nucleus.iloc[0] == found.p_Periplasm.iloc[1] == 0


def test_no_helix_lies_in_a_peptide_or_anchor(auto, labelled):
    sides = {"inside", "outside"}
    spans = [
        [s for s in one if s.name not in sides] for one in auto.predict(labelled.proteins).spans
    ]
    assert sum({"sec", "helix"} <= {span.name for span in one} for one in spans) > 3
    for one in spans:
        covered = [place for span in one for place in range(span.start, span.end + 1)]
        assert len(covered) == len(set(covered))


def test_the_first_methionine_only_moves_positions(auto, labelled):
    sequences = [one for one in labelled.proteins.sequences()[::5] if one[0] == "M"]
    whole, cut = (auto.predict([s[start:] for s in sequences]).to_pandas() for start in (0, 1))
    assert whole.prediction.tolist() == cut.prediction.tolist()
    assert whole.cleavage.notna().any()
    np.testing.assert_array_equal(whole.cleavage, cut.cleavage + 1)


def test_a_protein_without_its_start_has_no_peptide(auto):
    found = auto.predict(protloc.read([LPP]).with_traits(missing_start=True)).to_pandas()
    assert found.signal.tolist() == ["none"]


def test_a_name_or_one_residue_gets_no_location(auto):
    found = auto.predict(["EGFR", "M"]).to_pandas()
    assert found.prediction.tolist() == ["unknown"] * 2
    assert found.helices.tolist() == [0, 0]


@pytest.mark.parametrize(
    ("file", "organism", "absent"),
    [
        ("ecoli.fasta.gz", "gram-negative", ORGANELLES),
        ("mtb_uniprot.fasta.gz", "gram-positive", ORGANELLES),
        ("enterococcus.faa.gz", "gram-positive", [*ORGANELLES, "Outer membrane", "Periplasm"]),
        ("yeast_sgd.fasta.gz", "fungi", ["Plastid"]),
    ],
)
def test_a_proteome_gets_only_its_own_places(auto, shared, file, organism, absent):
    found = auto.first_output().predict(shared / "inputs" / "proteomes" / file)
    assert set(found.extras["organism"]) == {organism}
    assert len(found.select(keep=absent)) == 0
