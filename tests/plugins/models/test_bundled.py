import subprocess
import sys
import zipfile

import numpy as np
import pytest

import protloc
from protloc_plugins.references import bundled

ALONE = ["eukaryote", "mycobacteria", "prokaryote", "secretory"]
ALL = [*ALONE, "eukaryote-accurate"]
TEST_ROWS = ("deeploc2", "fold", "0"), ("deeplocpro", "fold", "0"), ("swissprot", "near_test", "1")

# Green fluorescent protein, the usual passenger in sorting experiments, and albumin's signal.
GFP = (
    "MSKGEELFTGVVPILVELDGDVNGHKFSVSGEGEGDATYGKLTLKFICTTGKLPVPWPTLVTTFSYGVQCFSRYPDHMKQHDFFKSAMPE"
    "GYVQERTIFFKDDGNYKTRAEVKFEGDTLVNRIELKGIDFKEDGNILGHKLEYNYNSHNVYIMADKQKNGIKVNFKIRHNIEDGSVQLAD"
    "HYQQNTPIGDGPVLLPDNHYLSTQSALSKDPNEKRDHMVLLEFVTAAGITHGMDELYK"
)
SECRETED_GFP = "MKWVTFISLLFLFSSAYS" + GFP[1:]
SV40 = "PKKKRKV"


@pytest.fixture(scope="module")
def models():
    return {name: protloc.load(name) for name in ALL}


@pytest.mark.parametrize("name", ALONE)
def test_the_first_methionine_changes_nothing(models, name):
    sequences = [GFP, SECRETED_GFP, "M" + GFP]
    whole, cut = (models[name].predict([s[start:] for s in sequences]).scores for start in (0, 1))
    np.testing.assert_array_equal(whole, cut)


@pytest.mark.parametrize(
    ("passenger", "signal", "location"),
    [(GFP, "SKL", "Peroxisome"), (SECRETED_GFP, "KDEL", "Endoplasmic reticulum")],
    ids=["SKL", "KDEL"],
)
def test_a_c_terminal_signal_redirects_a_protein(models, passenger, signal, location):
    found = models["eukaryote"].predict([passenger, passenger + signal, passenger + signal + "GS"])
    without, tagged, buried = found.scores[:, found.classes.index(location)]
    assert tagged > max(without, buried) + 0.4


def test_kdel_needs_a_signal_peptide_and_a_nuclear_signal_needs_nothing(models):
    kdel, *nuclear = (
        models["eukaryote"].predict([GFP + "KDEL", GFP + SV40, "M" + SV40 + GFP]).labels
    )
    assert "Endoplasmic reticulum" not in kdel
    assert [label.split(";")[0] for label in nuclear] == ["Nucleus"] * 2


@pytest.mark.parametrize(
    ("name", "peptide"),
    [("eukaryote", "MKWVTFISLLFLFSSAYS"), ("prokaryote", "MKYLLPTAAAGLLLLAAQPAMA")],
    ids=["albumin", "PelB"],
)
def test_a_signal_peptide_outweighs_an_identical_relative(models, name, peptide):
    reference = bundled(f"swissprot-2014_01-{name}")
    rows = [row for row in range(0, 20_000, 50) if reference.location(row) == "Cytoplasm"][:20]
    bodies = reference.proteins()[rows].sequences()
    plain, fused = (models[name].predict([lead + one for one in bodies]) for lead in ("M", peptide))
    assert np.median(fused.extras["relative_identity"]) == 1
    assert sum(label.startswith("Cytoplasm") for label in plain.labels) >= 18
    assert sum(label.startswith("Cytoplasm") for label in fused.labels) <= 2


def test_random_peptides_are_not_taken_for_secreted_ones(models):
    random = np.random.default_rng(0)
    peptides = ["".join(random.choice([*protloc.ALPHABET], n)) for n in [*range(10, 71)] * 3]
    found = models["eukaryote"].predict(peptides)
    assert np.mean(found.scores[:, found.classes.index("Extracellular")] >= 0.7) <= 0.04


@pytest.mark.parametrize("name", ["eukaryote", "prokaryote"])
def test_only_what_can_be_judged_gets_locations(models, name):
    found = models[name].predict(["M", "W", "MXXXK", GFP[:40] + "X" * 50, "Q" * 35_000, GFP])
    assert [label == "unknown" for label in found.labels] == [True] * 4 + [False] * 2
    assert {0, 1, 2, 3} <= set(found.notes)


def test_a_signal_peptide_makes_a_protein_secretory(models):
    assert models["secretory"].predict([GFP, SECRETED_GFP]).labels == ["Non-secretory", "Secretory"]


def test_a_lipobox_anchors_a_mycobacterial_protein(models):
    lipoprotein = "MKRGLTVAVAGAAILVAGLSGCSSNKSTTGSGETTTAAGTTASPGAASGPK" + GFP[1:]
    assert models["mycobacteria"].predict([lipoprotein]).labels == ["Lipid anchored"]


@pytest.mark.parametrize("name", ["mycobacteria", "secretory"])
def test_odd_proteins_get_probabilities(models, name):
    scores = models[name].predict(["M", "W", "MXXXK", "Q" * 35_000, GFP]).scores
    np.testing.assert_allclose(scores.sum(axis=1), 1)


@pytest.mark.parametrize("name", ALL)
def test_a_model_is_small_and_has_a_card(models, name):
    assert protloc.REGISTRY.file("model", name).stat().st_size < 20e6
    assert {"summary", "organisms", "training", "figures", "limits"} <= set(models[name].card)


def test_no_training_sequence_is_inside(shared):
    proteins = protloc.read(shared / "data" / "deeploc1" / "sequences.fasta.gz")[::300]
    pieces = proteins.segment(5, 30)
    for name in ALL:
        with zipfile.ZipFile(protloc.REGISTRY.file("model", name)) as archive:
            content = b"".join(map(archive.read, archive.namelist()))
        spellings = [*pieces.as_bytes(), *map(str.encode, pieces.sequences())]
        assert not any(piece in content for piece in spellings)


@pytest.mark.parametrize("name", ["eukaryote", "eukaryote-accurate", "prokaryote"])
def test_no_test_protein_was_learned_from(models, shared, name):
    for folder, column, mark in TEST_ROWS:
        files = (shared / "data" / folder / file for file in ("sequences.fasta.gz", "labels.tsv"))
        data = protloc.read_labelled(*files)
        hashes = data.proteins[np.array(data.column(column)) == mark].hashes()
        assert len(hashes) > 2000
        assert not np.isin(hashes, models[name].seen).any()


def test_predicting_imports_neither_torch_nor_scikit_learn():
    script = (
        f"import sys, protloc; protloc.load('eukaryote').predict(['{GFP}']); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "protloc" in loaded
    assert not {"torch", "sklearn"} & set(loaded)
