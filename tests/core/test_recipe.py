import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import protloc
from protloc import Recipe, UserError
from protloc.io.toml import parse_setting

RECIPE = """\
name = "mine"

[vars]
cost = 3

[[encoder]]
use = "composition"

[[encoder]]
use = "properties"
indices = ["KYTJ820101"]

[classifier]
use = "svm"
C = "$cost"
kernel = "rbf"
"""


@pytest.fixture
def load(tmp_path):
    def load(text, *settings):
        (tmp_path / "mine.toml").write_bytes(text.encode())
        return Recipe.load(tmp_path / "mine.toml", dict(map(parse_setting, settings)))

    return load


def test_variables_and_paths_are_overridden(load):
    assert load(RECIPE).classifier.C == 3
    assert load(RECIPE, "cost=7").classifier.C == 7
    recipe = load(RECIPE, "classifier.kernel=linear", "encoder.2.indices=[FASG760101,HOPT810101]")
    assert recipe.classifier.kernel == "linear"
    assert recipe.encoders[1].indices == ("FASG760101", "HOPT810101")
    assert load(RECIPE, "encoder.properties.indices=HOPT810101").encoders[1].indices == (
        "HOPT810101",
    )


def test_a_recipe_saved_by_windows_is_the_same(load):
    assert load("\ufeff" + RECIPE.replace("\n", "\r\n")).resolved() == load(RECIPE).resolved()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("kernel =", "kernal =", "line 16: Unknown key 'kernal'.*Did you mean 'kernel'"),
        ('"properties"', '"propertys"', "line 10: Unknown encoder 'propertys'.*'properties'"),
        ('"rbf"', '"gauss"', 'line 16: .*must be "linear" or "polynomial" or "rbf"'),
        ("cost = 3", "cost = -1", "line 15: .*'C' must be above 0, not -1"),
        ("cost = 3", "cost = true", "line 15: .*must be a number"),
        ("cost = 3", "cost = nan", "line 15: .*must be a number"),
        ("$cost", "$cots", "line 15: .*Did you mean 'cost'"),
        ("[classifier]", "[clasifier]", "line 13: .*Did you mean 'classifier'"),
        ("[classifier]", "[[classifier]]", r"write \[classifier\]"),
        ('"composition"', '"svm"', "line 7: 'svm' is among the classifiers"),
        ('use = "svm"', "", "needs use ="),
        ('"rbf"', "\u201crbf\u201d", "line 16.*curly quotes"),
        ("cost = 3", "cost = " + "[" * 40 + "]" * 40, "nesting is past the limit"),
        ("cost = 3", "#" * 2**20, "past the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_gets_its_place_and_remedy(load, old, new, message):
    with pytest.raises(UserError, match=message):
        load(RECIPE.replace(old, new))


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("cots=1", "Did you mean 'cost'"),
        ("classifier.c=1", "--set classifier.c: .*Did you mean 'C'"),
        ("encoder.indices=1", "which one, by name or number: composition, properties"),
        ("combiner.folds=1", "leads nowhere"),
        ("cost", "KEY=VALUE"),
    ],
)
def test_a_mistaken_setting_is_refused(load, setting, message):
    with pytest.raises(UserError, match=message):
        load(RECIPE, setting)


def test_paths_start_from_the_recipe(load, tmp_path):
    (tmp_path / "scales.csv").write_text(
        "name," + ",".join(protloc.ALPHABET) + "\nown," + ",".join(map(str, range(20)))
    )
    recipe = load('[[encoder]]\nuse = "properties"\ntable = "scales.csv"\nindices = ["own"]\n')
    assert protloc.encode(recipe, ["Y"]).values.tolist() == [[1]]


def test_a_recipe_that_names_itself_is_refused(load):
    with pytest.raises(UserError, match="name itself"):
        load('[[combiner]]\nuse = "average"\nlearners = ["mine.toml", "mine.toml"]\n')


def test_the_first_methionine_is_trimmed_for_encoding_and_prediction(load, labelled):
    recipe = load("trim_initial_met = true\n" + RECIPE)
    with_met, without = protloc.encode(recipe, ["MKLV", "KLV"]).values
    assert with_met.tolist() == without.tolist()
    with_met, without = protloc.train(recipe, labelled).predict(["MKLV", "KLV"]).scores
    assert with_met == pytest.approx(without)


def test_a_recipe_of_models_has_nothing_to_learn():
    with pytest.raises(UserError, match="nothing to learn"):
        Recipe.load("auto")


@pytest.mark.parametrize(
    "name", [entry.name for entry in protloc.REGISTRY.entries("recipe") if entry.name != "auto"]
)
def test_a_shipped_recipe_is_valid_and_resolves_to_itself(name):
    recipe = Recipe.load(name)
    assert recipe.name == name
    assert Recipe.load(recipe.resolved()).resolved() == recipe.resolved()


names = [entry.name for entry in protloc.REGISTRY.entries("encoder", "classifier", "combiner")]
values = st.sampled_from(
    [
        "1",
        "-1",
        "1e400",
        "true",
        '""',
        '"$cost"',
        "[]",
        "[[1]]",
        "{}",
        "{a=1}",
        "[{}]",
        "1979-05-27",
    ]
) | st.sampled_from(names).map('"{}"'.format)
keys = st.sampled_from(
    [
        "use",
        "C",
        "indices",
        "vars",
        "encoder",
        "encoders",
        "combiner",
        "learners",
        "stages",
        "table",
    ]
)
lines = st.builds("{} = {}".format, keys, values) | st.sampled_from(["[[combiner]]", "[[encoder]]"])


@given(
    st.lists(st.tuples(st.integers(0, 16), st.booleans(), lines | st.text(max_size=6)), max_size=4)
)
def test_any_edit_gives_a_recipe_or_a_clear_error(edits):
    text = RECIPE.split("\n")
    for place, replaces, line in edits:
        text[place : place + replaces] = [line]
    with tempfile.TemporaryDirectory() as folder, suppress(UserError):
        (path := Path(folder, "edited.toml")).write_text("\n".join(text), encoding="utf-8")
        recipe = Recipe.load(path)
        assert recipe.encoders or recipe.trainable


def test_variables_cannot_multiply_a_small_file_without_bound(load):
    learner = '{ encoder = ["composition"], classifier = { use = "svm", weights = "$v" } }'
    for _ in range(6):
        grown = ", ".join(['"$v"'] * 50)
        combiner = f'{{ use = "average", learners = [{learner}] }}'
        learner = f"{{ vars = {{ v = [{grown}] }}, combiner = [{combiner}] }}"
    with pytest.raises(UserError, match="past the limit"):
        load(f'vars.v = 1\ncombiner = [{{ use = "average", learners = [{learner}] }}]')


def test_a_plugin_written_by_name_takes_settings(load):
    recipe = load(
        'encoder = ["cksaap"]\nclassifier = "svm"', "encoder.cksaap.max_gap=1", "classifier.C=2"
    )
    assert (recipe.encoders[0].max_gap, recipe.classifier.C) == (1, 2)


def test_setting_what_a_search_will_replace_is_not_silent(caplog):
    Recipe.load("pslip", {"classifier.C": 500})
    assert "'tune' chooses 'classifier.C'" in caplog.text


def test_a_built_encoder_takes_no_further_parameters():
    with pytest.raises(UserError, match="already built"):
        protloc.encode(protloc.create("properties"), ["MK"], indices="all")
