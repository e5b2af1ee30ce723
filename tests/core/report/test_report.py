import base64
import re
from xml.etree import ElementTree

import attrs
import numpy as np
import pytest

import protloc
from protloc.report import report_html


def plots(page):
    """The words in each plot, which must be well-formed SVG."""
    found = re.findall(r'data-name="([\w-]+)".*?base64,([^"]+)"', page, re.DOTALL)
    return {
        name: " ".join(ElementTree.fromstring(base64.b64decode(image)).itertext())
        for name, image in found
    }


def test_predictions_show_each_location_by_share_and_count_those_without_a_call():
    values = np.array([[0.9, 0.1], [0.6, 0.4], [0.3, 0.7], [np.nan, np.nan]])
    scores = protloc.Scores(values, probabilities=True)
    found = protloc.Predictions.from_scores(list("pqrs"), ("in", "out"), scores, False)
    page = report_html(found)
    assert "1 protein got no call" in page
    assert re.findall(r"\d+\.0% \(\d\)", plots(page)["locations"]) == [
        "50.0% (2)",
        "25.0% (1)",
        "25.0% (1)",
    ]
    assert "33% of the calls have a probability of 0.8 or more" in page
    assert report_html(found) == page


def test_explanations_keep_a_protein_that_has_none_and_have_a_limit(labelled, model_file):
    found = protloc.explain({"<b>": labelled.proteins.sequences()[0], "gap": "XX"}, model_file)
    page = report_html(found)
    assert "&lt;b&gt;" in page
    assert "nothing to explain: empty, or no known residue" in page
    assert "Hydropathy" in plots(page)["_b_-explanation"]
    with pytest.raises(protloc.UserError, match="at most 200"):
        report_html(attrs.evolve(found, items=found.items * 101))
