"""Recipes with several outputs, labels by residue, traits and weights."""

from collections import Counter
from typing import ClassVar

import attrs
import numpy as np
import pytest

import protloc
from protloc import UserError

RANDOM = np.random.default_rng(0)


def _run(letters, length):
    return "".join(RANDOM.choice(list(letters), length))


def _protein(number):
    """Polar residues, with a leader of prolines in every second and a helix in every third."""
    parts = [("M", "."), (_run("P", 8 * (number % 2)), "S"), (_run("DEKNQS", 25), ".")]
    parts += [(_run("LIV", 20 * (number % 3 == 0)), "H"), (_run("DEKNQS", 20), ".")]
    labels = "".join(label * len(text) for text, label in parts)
    return "".join(text for text, _ in parts), "S" + labels[1:] if number % 2 else labels


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    lines = ["id\tsequence\tlabel\tleader\tresidues\tkingdom\tweight"]
    for number in range(48):
        sequence, residues = _protein(number)
        place, leader = "soluble" if number % 3 else "membrane", "yes" if number % 2 else "no"
        cells = [place, leader, residues]
        if number >= 42:
            cells[number % 3] = ""
        kingdom = "Metazoa" if number % 2 else "archaea"
        lines.append("\t".join([f"p{number}", sequence, *cells, kingdom, "1"]))
    path = tmp_path_factory.mktemp("outputs") / "proteins.tsv"
    path.write_text("\n".join(lines) + "\n")
    return path


HELIX = {
    "label": "residues",
    "per": "residue",
    "classes": {"helix": "H", "leader": "S", "loop": "*"},
    "encoder": ["window"],
    "columns": {
        "helices": "count:helix",
        "cleavage": "end:leader",
        "topology": {"helix": "[{start}-{end}]"},
    },
}
RECIPE = {
    "trim_initial_met": "all",
    "encoder": ["composition"],
    "classifier": "logistic",
    "output": {
        "place": {},
        "leader": {"only": {"yes": {"missing_start": False}}},
        "segments": HELIX,
    },
}
QUERY = "M" + "P" * 8 + "DEKNQS" * 4 + "LIVL" * 5 + "DEKNQS" * 3


@pytest.fixture(scope="module")
def model(table):
    return protloc.train(RECIPE, table, jobs=1)


def test_each_output_adds_its_columns(model):
    columns = model.predict({"a": QUERY, "b": "DEKNQS" * 8, "c": "XXXX"}).columns()
    assert columns["prediction"] == ["membrane", "soluble", ""]
    assert columns["leader"].tolist() == ["yes", "no", ""]
    assert columns["helices"].tolist() == [1, 0, None]
    assert columns["cleavage"].tolist() == [9, None, None]
    assert columns["topology"].tolist() == ["[34-53]", "", ""]
    assert list(columns) == list(model.no_predictions().columns())


def test_positions_count_in_the_sequence_as_given(model):
    whole, trimmed = model.predict([QUERY, QUERY[1:]]).spans
    assert [span.end for span in whole] == [span.end + 1 for span in trimmed]
    assert whole[0].start == trimmed[0].start == 1
    scores = model.score(protloc.read([QUERY]), protloc.Context())
    assert len(scores.outputs["segments"].residues[0]) == len(QUERY)


def test_a_lone_methionine_gets_an_answer(model):
    assert model.predict(["M"]).columns()["helices"].tolist() == [0]


def test_a_trait_rules_a_class_out(model):
    proteins = protloc.read([QUERY, QUERY]).with_traits(missing_start=[False, True])
    assert model.predict(proteins).outputs["leader"].labels == ["yes", "no"]


def test_a_saved_model_gives_the_same_scores(model, tmp_path):
    model.save(tmp_path / "three.protloc")
    before, after = (
        model.predict([QUERY]),
        protloc.load(tmp_path / "three.protloc").predict([QUERY]),
    )
    assert before.spans == after.spans
    for name, output in before.outputs.items():
        assert np.array_equal(output.scores, after.outputs[name].scores)
    assert np.array_equal(before.scores, after.scores)


@attrs.frozen
class Counting(protloc.Encoder):
    seen: ClassVar[Counter] = Counter()

    def encode(self, proteins, context):
        self.seen.update(proteins.ids.tolist())
        return protloc.create("composition").encode(proteins, context)


def test_three_outputs_run_their_encoder_once(table):
    outputs = {"place": {}, "leader": {}, "kingdom": {}}
    recipe = {"encoder": [Counting()], "classifier": "logistic", "output": outputs}
    model = protloc.train(recipe, table, jobs=1)
    model.predict({"query": QUERY})
    assert len(Counting.seen) == 49
    assert set(Counting.seen.values()) == {1}


def test_a_trait_is_a_feature_and_may_be_unknown(table):
    recipe = {"encoder": ["traits"], "classifier": "logistic", "traits": {"organism": "kingdom"}}
    model = protloc.train(recipe, table, label_field="leader")
    assert model.predict([QUERY], organism="animal").labels == ["yes"]
    assert model.predict([QUERY], organism="archaea").labels == ["no"]
    assert model.predict([QUERY]).confidence[0] < 0.7


def test_a_setting_keeps_the_order_of_outputs():
    recipe = protloc.Recipe.load(RECIPE, {"output.place.label": "leader"})
    assert [target.name for target in recipe.targets] == ["place", "leader", "segments"]


def test_an_optional_output_is_left_out_without_its_column(table):
    recipe = {**RECIPE, "output": {"place": {}, "colour": {"optional": True}}}
    assert [output.name for output in protloc.train(recipe, table).outputs] == ["place"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"encoder": ["composition"]}, "'composition' works on whole proteins"),
        ({"classifier": "best-hit"}, "'best-hit' works on whole proteins"),
        ({"per": "protein", "columns": {}}, "'window' gives a row for each residue"),
        ({"columns": {"n": "count:helics"}}, "No class 'helics'"),
        ({"columns": {"note": "spans"}}, "already has a column 'note'"),
        ({"lable": "x"}, "Unknown key 'lable'"),
    ],
)
def test_a_mistake_in_an_output_is_named_when_the_recipe_loads(change, message):
    with pytest.raises(UserError, match=message):
        protloc.Recipe.load({**RECIPE, "output": {"segments": HELIX | change}})


@pytest.mark.parametrize(
    ("outputs", "message"),
    [
        ({"soluble": {"label": "leader"}}, "already has a column 'p_soluble'"),
        ({"organism": {"label": "kingdom"}}, "name of a trait"),
        ({"leader": {"only": {"yes": {"plaice": "soluble"}}}}, "neither a trait nor"),
        ({"leader": {"only": {"yes": {"place": "solid"}}}}, "No class 'solid'"),
        ({"leader": {"classes": {"a": "yess", "b": "*"}}}, "means the class 'a'"),
        ({"segments": HELIX | {"classes": HELIX["classes"] | {"strand": "B"}}}, "class 'strand'"),
        ({"leader": {"classifier": "svm", "columns": {"p": "probability:yes"}}}, "calibrate"),
    ],
)
def test_an_output_that_would_mislead_is_refused(table, outputs, message):
    with pytest.raises(UserError, match=message):
        protloc.train({**RECIPE, "output": {"place": {}, **outputs}}, table, jobs=1)


def test_a_rule_follows_an_earlier_call_however_it_is_spelled(table):
    rules = {"yes": {"place": "Soluble"}, "no": {"organism": "Metazoa"}}
    model = protloc.train({**RECIPE, "output": {"place": {}, "leader": {"only": rules}}}, table)
    queries = [QUERY, QUERY.replace("LIVL", "")]
    assert model.predict(queries, organism="animal").outputs["leader"].labels == ["no", "yes"]
    neither = model.predict(queries, organism="plant").columns()
    assert neither["leader"].tolist() == ["", "yes"]
    assert neither["note"] == ["no leader is possible", ""]


def test_labels_of_another_length_are_refused(tmp_path):
    (path := tmp_path / "short.tsv").write_text("id\tsequence\tresidues\na\tMKLV\tHH.\n")
    with pytest.raises(UserError, match="a has 4 residues but 3 labels"):
        protloc.train({**RECIPE, "output": {"segments": HELIX}}, path)


def test_a_recipe_of_models_is_a_model(model, tmp_path):
    model.save(tmp_path / "three.protloc")
    (path := tmp_path / "both.toml").write_text(
        '[output.mine]\nmodel = "three.protloc"\n[output.secreted]\nmodel = "secretory"\n'
    )
    both = protloc.load(path).predict([QUERY]).columns()
    assert list(both) == list(protloc.load(path).no_predictions().columns())
    assert both["topology"].tolist() == ["[34-53]"]
    assert both["secreted"].tolist() == protloc.predict([QUERY], "secretory").labels


def test_a_model_is_an_encoder_and_is_saved_with_its_user(model, table, tmp_path):
    model.save(inner := tmp_path / "three.protloc")
    recipe = {"encoder": [{"use": "model", "model": inner}], "classifier": "logistic"}
    protloc.train(recipe, table, label_field="kingdom").save(tmp_path / "outer.protloc")
    inner.unlink()
    assert protloc.predict([QUERY], tmp_path / "outer.protloc").labels == ["Metazoa"]


@pytest.mark.parametrize("ensemble", ["average", "stack"])
def test_a_model_is_a_member_of_an_ensemble(ensemble, model, table, tmp_path):
    model.save(inner := tmp_path / "three.protloc")
    recipe = {"combiner": [{"use": ensemble, "learners": [f"model:{inner}"]}]}
    combined = protloc.train(recipe, table, identity=1, jobs=1)
    assert combined.predict([QUERY, "DEKNQS" * 8]).labels == ["membrane", "soluble"]
    with pytest.raises(UserError, match="has no class"):
        protloc.train(recipe, table, label_field="leader", identity=1, jobs=1)
