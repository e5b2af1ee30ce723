import attrs
import numpy as np
import pytest

import protloc
from families import family, protein, relative
from protloc import Context, Labels, Training, UserError
from protloc_plugins.references import bundled

ENZYME, OTHER = "MK" + protein(1, 298), "MS" + protein(2, 298)
PEPTIDE = "MKWVTFISLLFLFSSAYSRGV"
EUKARYOTES = "swissprot-2014_01-eukaryote"


def training_of(sequences, labels, ids=None):
    proteins = protloc.read(dict(zip(ids or map(str, range(999)), sequences, strict=False)))
    return Training.of(proteins, Labels.from_names(labels))


def fit(training, **parameters):
    return protloc.create("relatives", **parameters).fit(training, Context())


def rows(encoder, sequences, **traits):
    found = encoder.encode(protloc.read(sequences).with_traits(**traits), Context())
    return found.to_pandas().reset_index(drop=True).assign(**found.columns)


def moved(encoder, **settings):
    return attrs.evolve(encoder, settings=attrs.evolve(encoder.settings, **settings))


@pytest.fixture(scope="module")
def encoder():
    sequences = [ENZYME, relative(ENZYME, 0.6), OTHER]
    return fit(training_of(sequences, ["in", "out", "out;wall"], ["sp|P1|A", "P2", "P3"]))[0]


def test_the_nearest_relative_is_named_and_weighs_most(encoder):
    found = rows(encoder, [ENZYME, relative(OTHER, 0.5), protein(3, 300)])
    assert list(found.relative) == ["P1", "P3", ""]
    assert list(found.relative_location) == ["in", "out;wall", ""]
    np.testing.assert_allclose(found.relative_identity, [1, 0.5, np.nan], atol=0.02)
    assert 0.8 < found.vote_in[0] < 0.95  # the other hit has about half the bits
    assert found.vote_in[0] + found.vote_out[0] == pytest.approx(1)
    assert found.vote_out[1] == found.vote_wall[1] == 1
    assert not found.iloc[2, :-3].any()


@pytest.mark.parametrize(("ceiling", "expected"), [(1, "P1"), (0.7, "P2"), (0.5, ""), (0, "")])
def test_max_identity_hides_nearer_relatives(encoder, ceiling, expected):
    assert rows(moved(encoder, max_identity=ceiling), [ENZYME]).relative[0] == expected


def test_changed_ends_show_although_the_relative_is_identical(encoder):
    found = rows(encoder, [OTHER, PEPTIDE + OTHER, OTHER[30:], OTHER + "KDEL", OTHER[:-3]])
    assert (found.vote_wall == 1).all()
    assert list(found.start_vote_wall.round()) == [1, 0, 0, 1, 1]
    assert list(found.start_extra > 0.6) == [False, True, False, False, False]
    assert list(found.start_lacking > 0.6) == [False, False, True, False, False]
    assert list(found.end_extra) == [0, 0, 0, 0.5, 0]
    assert list(found.end_lacking) == [0, 0, 0, 0, 3 / 7]


def test_an_end_that_is_known_to_be_missing_does_not_count(encoder):
    found = rows(encoder, [OTHER[30:-30]], missing_start=True, missing_end=True)
    assert (found.start_vote_wall[0], found.start_lacking[0], found.end_lacking[0]) == (1, 0, 0)


def test_a_long_insertion_does_not_cut_the_alignment_short(encoder):
    found = rows(encoder, [OTHER[:150] + protein(5, 120) + OTHER[150:]])
    assert (found.coverage[0], found.start_unaligned[0], found.end_unaligned[0]) == (1, 0, 0)


def test_neither_the_batch_nor_the_first_methionine_matters(encoder):
    batch = rows(encoder, [OTHER, ENZYME, "M", "XXXXXXXXXXA", ENZYME[1:]]).values.tolist()
    assert batch[1] == batch[4] == rows(encoder, [ENZYME]).values.tolist()[0]


def test_a_shared_tract_makes_no_relative():
    tracts = "Q" * 60, "SP" * 40, "EEEKKEEKEKKKEEEEKKEKEEKKKEKEEEKKEKKEEEKEKKKEEKEEKK"
    encoder, _ = fit(training_of([protein(n) + one for n, one in enumerate(tracts)], "aab"))
    assert not rows(encoder, [one + protein(9) for one in tracts]).found.any()


def test_a_training_protein_sees_no_copy_piece_or_other_version_of_itself():
    sequences = [ENZYME, ENZYME[1:], ENZYME[50:200], OTHER, relative(OTHER, 0.9)]
    _, features = fit(training_of(sequences, "aaabb", [*"xyz", "sp|P9|A", "P9"]), ceilings=[1])
    assert not features.values.any()


def test_training_proteins_meet_near_relatives_far_ones_and_none():
    near = [one for seed in range(30) for one in family(seed, 2, 0.95)]
    far = [relative(protein(seed), 0.6, 7) for seed in range(30)]
    _, features = fit(training_of(near + far, "ab" * 45))
    identities = features.columns["relative_identity"][:60]
    assert min((identities > 0.85).sum(), (identities < 0.7).sum(), np.isnan(identities).sum()) > 5


def test_a_labs_reference_stays_in_the_model_and_another_can_be_named(tmp_path):
    path, other = tmp_path / "lab.csv", tmp_path / "other.csv"
    path.write_text(f"id,sequence,label\nL1,{ENZYME},in\nL2,{OTHER},out\n")
    other.write_text(f"id,sequence,label\nM1,{ENZYME},OUT\nM2,{OTHER},elsewhere\n")
    recipe = {"encoder": [{"use": "relatives", "reference": str(path), "ceilings": [1]}]}
    sequences = [relative(one, 0.8, seed) for one in (ENZYME, OTHER) for seed in range(4)]
    recipe["classifier"] = {"use": "logistic"}
    protloc.train(recipe, sequences, list("aaaabbbb")).save(tmp_path / "m.protloc")
    path.unlink()
    found = protloc.load(tmp_path / "m.protloc").predict(sequences[:1]).to_pandas().iloc[0]
    assert (found.prediction, found.relative) == ("a", "L1")
    model = protloc.load(tmp_path / "m.protloc", settings={"reference": other})
    found = model.predict(sequences[:1]).to_pandas().iloc[0]
    assert (found.prediction, found.relative) == ("b", "M1")


def test_rows_near_a_test_serve_users_but_neither_training_nor_a_test_that_asks():
    reference = bundled(EUKARYOTES)
    marked = np.flatnonzero(reference.near_test & (reference.lengths > 100))[::900]
    names = [reference.accessions[row] for row in marked]
    sequences = reference.proteins()[marked].sequences()
    mutants = [relative(one.replace("X", "A"), 0.9) for one in sequences]
    encoder, features = fit(training_of(mutants, "a" * len(marked)), reference=EUKARYOTES)
    assert list(rows(encoder, mutants).relative) == names
    allowed = {"", *np.array(reference.accessions)[~reference.near_test]}
    assert set(features.columns["relative"]) <= allowed
    assert set(rows(encoder, mutants, held_out=True).relative) <= allowed
    assert set(rows(moved(encoder, near_test=False), mutants).relative) <= allowed
    with pytest.raises(UserError, match="not the one with which this model was trained"):
        rows(attrs.evolve(encoder, fingerprints={EUKARYOTES: "another"}), mutants)


def test_a_mistyped_reference_lists_the_bundled_ones():
    with pytest.raises(UserError, match=EUKARYOTES):
        fit(training_of([ENZYME, OTHER], "ab"), reference="swissprot")
