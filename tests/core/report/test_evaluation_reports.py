import base64
import datetime
import json
import re
import shlex
from xml.etree import ElementTree

import pytest
import tomli
from markupsafe import Markup

import protloc
from protloc.evaluation.bootstrap import intervals
from protloc.report import report_html
from screens import fits_the_screen, low_contrast, printed_text

RECIPE = {"name": "x", "encoder": [{"use": "composition"}], "classifier": {"use": "logistic"}}
ODD = "_$\\frac$ <script>\x01核"


def plots(page):
    """The words in each plot, which must be well-formed SVG."""
    found = re.findall(r'data-name="([\w-]+)".*?base64,([^"]+)"', page, re.DOTALL)
    return {
        name: " ".join(ElementTree.fromstring(base64.b64decode(image)).itertext())
        for name, image in found
    }


def test_an_evaluation_shows_its_figures_and_can_be_reproduced_from_its_report(labelled):
    result = protloc.evaluate(RECIPE, labelled, identity=1.0, folds=3, seed=7)
    page = report_html(result)
    low, high = intervals(result)["accuracy"]
    assert f"{result.accuracy:.1%} {low:.1%} to {high:.1%}" in " ".join(
        re.sub("<[^>]+>", " ", page).split()
    )
    assert list(plots(page)) == ["confusion", "calibration", "roc", "precision-recall"]
    assert result.provenance["data"]["fingerprint"] in page
    recipe = tomli.loads(Markup(re.search("<pre>(.*?)</pre>", page, re.DOTALL)[1]).unescape())
    seed = int(re.search(r"Seed</dt><dd>(\d+)", page)[1])
    again = protloc.evaluate(recipe, labelled, identity=1.0, folds=3, seed=seed)
    assert again.figures == result.figures


def test_odd_class_names_stay_text_in_the_page_and_its_plots(labelled):
    labels = [ODD if name == "Secreted" else "other" for name in labelled.labels.names()]
    result = protloc.evaluate(
        "tbpred-composition", labelled.proteins, labels, identity=1.0, folds=2, positive=ODD
    )
    page = report_html(result)
    assert page.count("<script>") == 1
    assert "By threshold for _$\\frac$ &lt;script&gt;" in page
    assert list(plots(page)) == ["confusion", "roc", "precision-recall"]
    assert all("_$\\frac$ <script> 核" in words for words in plots(page).values())


def test_a_model_tested_on_several_labels_and_a_foreign_class_gets_a_report(labelled, model_file):
    labels = ["Nucleus;Cytoplasm", "Plastid", "Secreted"] * 10
    page = report_html(protloc.evaluate(model_file, labelled.proteins[:30], labels, identity=1.0))
    assert "Micro F1" in page
    assert not re.search(r"\bnan\b", re.sub('"data:[^"]*"', "", page))


def text_of(page):
    return Markup(re.sub(r"(?s)<(style|script)>.*?</\1>", "", page)).striptags()


def test_a_perfect_predictor_of_two_labels_shows_no_error(labelled):
    labels = ["Cytoplasm;Nucleus", "Cytoplasm", "Nucleus"] * 10
    recipe = {"encoder": ["dipeptide"], "classifier": {"use": "svm", "C": 1000}}
    model = protloc.train(recipe | {"combiner": ["one-vs-all"]}, labelled.proteins[:30], labels)
    result = protloc.evaluate(model, labelled.proteins[:30], labels, identity=1.0)
    assert result.accuracy == 1
    assert re.findall(r"\b\d+\b", plots(report_html(result))["confusion"])[-2:] == ["20", "20"]
    assert result.confusion["Cytoplasm"] == {"Cytoplasm": 20, "Nucleus": 0}


def test_a_report_states_all_that_shaped_it_and_its_command_repeats_it(
    cli, examples, labelled, tmp_path
):
    two = ["Plastid" if name == "Secreted" else "other" for name in labelled.labels.names()]
    protloc.train(RECIPE, labelled.proteins, two).save(tmp_path / "my model.protloc")
    rows = zip(labelled.proteins.ids, ["Wall", "", *two[2:]], strict=True)
    (tmp_path / "l.csv").write_text("\n".join(["id,label", *map(",".join, rows)]))
    given = "my model.protloc", examples / "proteins.fasta", "--labels", "l.csv", "--identity", 1
    options = "--organism", "plant", "--threshold", 0.1, "--positive", "Plastid", "--seed", 3
    first = cli("evaluate", *given, *options, "--json", "--report", "r.html", cwd=tmp_path)
    page = (tmp_path / "r.html").read_text()
    for words in (
        *("Evaluation of the model", "proteins.fasta", datetime.date.today().isoformat()),
        *("set to plant", "from a score of 0.1", "has no class Wall", "Left out 1 protein"),
    ):
        assert words in text_of(page)
    command = shlex.split(Markup(re.search('"command"><code>(.*?)<', page)[1]).unescape())
    again = cli(*command[1:], "--json", cwd=tmp_path)
    assert json.loads(again.stdout) == json.loads(first.stdout)


def test_settings_and_random_folds_are_stated_as_they_are(labelled):
    settings = {"classifier.C": 0.5, "encoder": [{"use": "length"}]}
    result = protloc.evaluate(RECIPE, labelled, random_folds=True, folds=2, settings=settings)
    text = text_of(report_html(result))
    assert "groups of identical sequences" in text and "These figures are optimistic" in text
    assert "PREDICTOR PROTEINS --random-folds --folds 2 --set classifier.C=0.5" in text


LONG = "Plasma_membrane_of_the_apical_surface_of_epithelial_cells_in_culture_{}"


@pytest.fixture(scope="module")
def reports(labelled, examples, tmp_path_factory):
    """Ten classes and six recipes whose names differ only at their ends, and a residue recipe."""
    labels = [LONG.format(f"{row % 10:02}") for row in range(100)]
    data, options = (labelled.proteins[:100], labels), {"identity": 1.0, "folds": 2}
    recipes = [RECIPE | {"name": LONG.format(f"{number:02}")} for number in range(5)]
    model = protloc.train(RECIPE | {"name": LONG.format("05")}, data[0][:30], labels[:30])
    results = {
        "classes": protloc.evaluate(model, *data, identity=1.0),
        "recipes": protloc.compare([*recipes, model], *data, **options),
        "residues": protloc.evaluate(
            examples / "helices.toml", examples / "helices.fasta", **options
        ),
    }
    folder = tmp_path_factory.mktemp("reports")
    for name, result in results.items():
        protloc.write_report(result, folder / f"{name}.html")
    return {name: folder / f"{name}.html" for name in results}


@pytest.mark.parametrize(
    ("report", "plot", "count"),
    [("classes", "confusion", 10), ("classes", "roc", 10), ("recipes", "ranking", 6)],
)
def test_long_names_stay_distinct_in_plots(reports, report, plot, count):
    words = plots(reports[report].read_text())[plot]
    assert {f"{number:02}" for number in range(count)} <= set(re.findall(r"_(\d\d)\b", words))


@pytest.mark.parametrize("report", ["classes", "recipes", "residues"])
def test_on_a_phone_no_name_is_cut_and_no_number_hidden_in_either_theme(page, reports, report):
    page.set_viewport_size({"width": 320, "height": 667})
    page.goto(reports[report].as_uri())
    assert fits_the_screen(page) and low_contrast(page) == []
    cut = "all => all.filter(one => one.scrollWidth > one.clientWidth + 1).map(e => e.innerText)"
    assert page.locator("tbody th, .figures td, .scroll:has(.figures)").evaluate_all(cut) == []
    figure = page.locator("tbody td.n").first.bounding_box()
    assert figure["x"] + figure["width"] <= 320


@pytest.mark.parametrize(
    ("report", "first", "anywhere"),
    [
        ("classes", "Balanced accuracy", ["_09", "Without a close relative", 'use = "logistic"']),
        ("recipes", "Ranked by", ["MCC", "Every pair", "_05", 'use = "logistic"']),
        ("residues", "Segment F1", ["within 5 residues", "By site", 'use = "viterbi"']),
    ],
)
def test_on_paper_everything_is_there(page, reports, report, first, anywhere):
    page.goto(reports[report].as_uri())
    sheets = printed_text(page)
    assert first in sheets[0]
    whole = "".join("".join(sheets).split())
    assert [words for words in anywhere if words.replace(" ", "") not in whole] == []
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 703, "height": 1000})  # A4 less its margins
    assert fits_the_screen(page)
