"""Signals are planted in random proteins, so that the right explanation is known."""

import csv
import io
from importlib.resources import files
from typing import ClassVar

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import protloc
from made_up import PLANTED, MadeUp
from protloc.contracts.registry import Entry
from protloc.explanation.calls import calls_in_words

ENCODERS = [
    {"use": "segments", "encoders": ["composition"], "parts": ["n-terminal"], "n_length": 20},
    {"use": "terminal-one-hot", "first": 1, "last": 3},
    {"use": "motifs", "patterns": ["W-W-H-H-W-W"]},
]
PLAIN = {"trim_initial_met": True, "encoder": ENCODERS, "classifier": {"use": "logistic"}}
NESTED = {
    "trim_initial_met": "all",
    "combiner": [
        {
            "use": "average",
            "learners": [
                {**PLAIN, "combiner": [{"use": "one-vs-all"}]},
                {**PLAIN, "combiner": [{"use": "length-clusters", "base_lengths": [50, 150]}]},
            ],
        }
    ],
}
MARGINS = {**PLAIN, "classifier": {"use": "svm", "kernel": "linear"}}


def protein(location, length, seed=0):
    random = np.random.default_rng([seed, length])
    body = "".join(random.choice(list("ACDEFGHIKLNPQRSTVY"), length))
    return (
        "M"
        + {
            "secreted": body[0] + "".join(random.choice(list("LLLAV"), 15)) + body[1:],
            "peroxisome": body + "SKL",
            "nucleus": body[: length // 2] + "WWHHWW" + body[length // 2 :],
            "cytoplasm": body,
        }[location]
    )


def fit(recipe):
    labels = ["secreted", "peroxisome", "nucleus", "cytoplasm"] * 60
    proteins = [protein(label, 60 + row, seed=1) for row, label in enumerate(labels)]
    return protloc.train(recipe, proteins, labels, identity=1.0)


@pytest.fixture(scope="module")
def plain():
    return fit(PLAIN)


@pytest.mark.parametrize("recipe", [PLAIN, NESTED, MARGINS], ids=["plain", "nested", "margins"])
def test_the_planted_signal_and_the_encoder_that_sees_it_come_first(recipe):
    locations = ["secreted", "peroxisome", "nucleus"]
    found = protloc.explain([protein(location, 200) for location in locations], fit(recipe))
    assert [one.prediction for one in found] == locations
    for one, (start, end) in zip(found, [(3, 17), (202, 204), (102, 107)], strict=True):
        top = one.stretches[0]
        assert start - 15 <= top.start <= (start + end) / 2 <= top.end <= end + 15
        assert top.score_without < one.score
    firsts = [next(iter(one.encoders)) for one in found]
    assert firsts == ["composition, first 20", "terminal-one-hot", "motifs"]
    assert found[0].encoders["motifs"] == pytest.approx(0, abs=1e-6)
    assert "pts1" in found[1].motifs(found[1].stretches[0])


def test_the_default_model_points_at_a_signal_peptide_in_either_domain():
    example = files("protloc") / "web" / "static" / "example.fasta"
    found = protloc.explain(example, ids=["PAEP", "malE"])
    assert [one.target for one in found] == ["Extracellular", "Periplasm"]
    for one in found:
        assert one.stretches[0].start < 15 < one.stretches[0].end < 45
        assert one.calls.startswith("a Sec signal peptide")
    assert abs(found[1].encoders["relatives"]) > 0


def test_the_figures_of_a_stretch_are_those_of_predicting_the_masked_protein(plain):
    sequence = protein("peroxisome", 90)
    one = protloc.explain([sequence], plain)[0]
    top = one.stretches[0]
    masked = sequence[: top.start - 1].ljust(top.end, "X") + sequence[top.end :]
    both = plain.predict([sequence, masked])
    before, after = both.scores[:, plain.classes.index("peroxisome")]
    assert (one.score, top.score_without) == pytest.approx((before, after))
    assert top.effect == pytest.approx(np.log(before / (1 - before) * (1 - after) / after))
    assert top.prediction_without == both.labels[1] != "peroxisome"


def test_a_dropped_methionine_changes_nothing(plain):
    sequence = protein("secreted", 80)
    whole, trimmed = protloc.explain([sequence, sequence[1:]], plain)
    assert whole.effects == pytest.approx([0, *trimmed.effects])


def test_a_signal_argues_against_another_target(plain):
    one = protloc.explain([protein("nucleus", 100)], plain, target="CYTOPLASM")[0]
    against = one.stretches[0]
    assert (one.prediction, one.target) == ("nucleus", "cytoplasm")
    assert against.effect < 0
    assert against.start <= 54 <= against.end
    assert next(iter(one.encoders.items())) == ("motifs", min(one.encoders.values()))


def test_a_long_protein_keeps_its_resolution_at_the_ends(plain):
    one = protloc.explain([protein("peroxisome", 20_000)], plain)[0]
    assert one.stretches[0].start > 19_985


@given(sequence=st.text("MKLSWX", max_size=30), window=st.integers(1, 40))
def test_any_protein_keeps_its_row_and_gets_finite_effects(plain, sequence, window):
    found = protloc.explain({"odd": sequence}, plain, window=window, jobs=1)
    assert set(found.columns()["id"]) == {"odd"}
    assert len(found[0].effects) == (len(sequence) if sequence.strip("X") else 0)
    assert np.isfinite([*found[0].effects, *found[0].encoders.values()]).all()
    assert len(set(map(len, found.residue_columns().values()))) == 1


def test_an_explanation_depends_neither_on_its_neighbours_nor_on_the_cores(plain):
    proteins = {name: protein(name, 70) for name in ("secreted", "nucleus")}
    together = protloc.explain(proteins, plain, jobs=2)[1]
    alone = protloc.explain({"nucleus": proteins["nucleus"]}, plain, jobs=1)[0]
    assert together.rows() == alone.rows()


def test_a_model_of_length_credits_that_encoder_and_no_stretch():
    proteins = [protein("cytoplasm", length) for length in (*range(30, 50), *range(300, 320))]
    recipe = {"encoder": [{"use": "length"}], "classifier": {"use": "logistic"}}
    model = protloc.train(recipe, proteins, ["short"] * 20 + ["long"] * 20, identity=1.0)
    one = protloc.explain(proteins[:1], model)[0]
    assert one.encoders["length"] > 1
    assert one.stretches == ()
    assert "does not move" in one.note


@protloc.stored("last-residue.fitted")
@attrs.frozen
class FittedLastResidue(protloc.FittedClassifier):
    def score(self, features, context):
        last = features.proteins.codes[features.proteins.ends - 1]
        margins = 2.0 * (last == protloc.ALPHABET.index("W")) - 1
        return protloc.Scores(np.column_stack([-margins, margins]))


@attrs.frozen
class LastResidue(protloc.Classifier):
    reads_proteins: ClassVar[bool] = True

    def fit(self, features, training, context):
        return FittedLastResidue()


def test_a_classifier_that_reads_residues_counts_as_an_encoder(monkeypatch):
    entry = Entry("classifier", "last-residue", LastResidue, "tests", "")
    monkeypatch.setitem(protloc.REGISTRY._entries, ("plugin", "last-residue"), entry)
    recipe = {"encoder": [{"use": "composition"}], "classifier": {"use": "last-residue"}}
    model = protloc.train(recipe, ["MKV", "MKW"], ["no", "yes"], identity=1.0)
    encoders = protloc.explain(["MKVLAAGDEW"], model)[0].encoders
    assert encoders["last-residue"] > 3
    assert encoders["composition"] == 0


def test_a_stretch_is_measured_with_the_traits_of_its_protein():
    labels = ["secreted", "cytoplasm"] * 20
    proteins = protloc.read([protein(label, 40, seed) for seed, label in enumerate(labels)])
    proteins = proteins.with_traits(missing_start=[label == "cytoplasm" for label in labels])
    recipe = {"encoder": ["traits", "composition"], "classifier": "logistic"}
    model = protloc.train(recipe, proteins, labels, identity=1.0)
    one = protloc.explain(proteins[0].with_traits(missing_start=True), model)[0]
    top = one.stretches[0]
    masked = one.sequence[: top.start - 1].ljust(top.end, "X") + one.sequence[top.end :]
    again = model.predict(protloc.read([masked]).with_traits(missing_start=True))
    assert top.score_without == pytest.approx(again.scores[0, model.classes.index(one.target)])
    assert one.encoders["traits"] == pytest.approx(0, abs=1e-6)  # the decoys have them too


def test_relatives_are_held_while_masking_and_their_effect_is_that_of_searching_none():
    labels = ["secreted", "cytoplasm"] * 20
    founders = [protein(label, 150, seed) for seed, label in enumerate(labels)]
    family = [*founders, *(one[:-20] + "G" * 20 for one in founders)]
    recipe = {"encoder": [{"use": "relatives", "ceilings": [1]}], "classifier": "logistic"}
    model = protloc.train(recipe, family, labels * 2, identity=1.0)
    # Masking would bring the protein's own entry under this limit.
    assert protloc.explain(family[:1], model, max_identity=0.95)[0].stretches == ()
    one = protloc.explain(family[:1], model)[0]
    chances = one.score, model.predict(family[:1], max_identity=0).scores[0, 1]
    with_them, without = (np.log(chance / (1 - chance)) for chance in chances)
    assert with_them > without + 1
    assert one.encoders == pytest.approx({"relatives": with_them - without})


def test_what_the_model_calls_is_a_track_and_is_put_in_words(plain):
    sequence = (
        f"{PLANTED['sec']}DEKR{PLANTED['helix']}DEKR{PLANTED['helix']}{PLANTED['gpi-anchor']}"
    )
    one = protloc.explain([sequence], MadeUp.around(plain))[0]
    assert [(span.name, span.start, span.end) for span in one.tracks[0].spans] == [
        ("Sec signal peptide", 1, 18),
        ("cleavage site", 18, 18),
        ("transmembrane helix", 23, 42),
        ("transmembrane helix", 47, 66),
        ("GPI anchor signal", 67, 76),
    ]
    assert one.calls == (
        "a Sec signal peptide cleaved after residue 18, 2 transmembrane helices and "
        "a GPI anchor signal at 67\N{EN DASH}76"
    )
    spans = protloc.Span("inside", 1, 4), protloc.Span("coil", 5, 9)
    assert calls_in_words(spans) == "coil at 5\N{EN DASH}9"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cox4", ["YGL187C"]),
        ("ompA", ["sp|P0A910|OMPA_ECOLI"]),
        ("P0A910", ["sp|P0A910|OMPA_ECOLI"]),
        ("NP_009403", ["NP_009403.1"]),
        ("SWD1", ["NP_009403.1"]),
        ("subunit", ["YGL187C", "NP_009403.1"]),
    ],
)
def test_a_protein_is_found_by_its_gene_before_those_that_mention_it(plain, name, expected):
    headers = {
        "YGL187C": 'COX4 SGDID:S000003155, "Subunit IV"',
        "YGL188C": "COX41 binds COX4 and ompA",
        "sp|P0A910|OMPA_ECOLI": "Outer membrane protein A OS=Escherichia coli GN=ompA PE=1",
        "NP_009403.1": "COMPASS subunit protein SWD1 [Saccharomyces cerevisiae]",
    }
    proteins = protloc.read(dict.fromkeys(headers, "MKVLE"))
    found = protloc.explain(
        proteins.with_traits(description=[*headers.values()]), plain, ids=[name]
    )
    assert [(one.id, one.description) for one in found] == [(n, headers[n]) for n in expected]


@pytest.mark.parametrize(
    ("sequence", "options", "message"),
    [
        ("MKV", {"window": 0}, "at least 1"),
        ("MKV", {"target": "nucleous"}, "Did you mean 'nucleus'"),
        ("MKV", {"tracks": ["hydropaty"]}, "Did you mean 'hydropathy'"),
        ("MKV" * 20_000, {}, "limit of 50,000"),
        ("MKV", {"ids": ["seq"]}, "No protein has seq as its id"),
        ("MKV", {"max_identity": 70}, "fraction from 0 to 1"),
    ],
    ids=["window", "target", "track", "length", "id", "identity"],
)
def test_mistakes_are_refused(plain, sequence, options, message):
    with pytest.raises(protloc.UserError, match=message):
        protloc.explain([sequence], plain, **options)


def test_the_command_explains_and_draws_the_protein_asked_for(cli, plain, tmp_path):
    plain.save(tmp_path / "m.protloc")
    fasta = f">other\nMKVLE\n>sp|P1|CAT\n{protein('peroxisome', 96)}\n"
    command = "explain", "-", "--model", tmp_path / "m.protloc", "--plot", tmp_path / "p.png"
    assert "--id" in cli(*command, input=fasta, status=2).stderr
    done = cli(*command, "--id", "P1", input=fasta)
    first = next(csv.DictReader(io.StringIO(done.stdout), delimiter="\t"))
    assert (first["id"], first["kind"], first["end"]) == ("sp|P1|CAT", "stretch", "100")
    assert first["name"].endswith("SKL")
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")
