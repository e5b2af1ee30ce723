import base64
import re
from xml.etree import ElementTree

import tomli
from markupsafe import Markup

import protloc
from protloc.evaluation.bootstrap import intervals
from protloc.report import report_html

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
