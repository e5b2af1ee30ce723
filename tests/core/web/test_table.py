"""The table of predictions and the explanations in real Chromium, on the page and in reports."""

import csv
import io
import re
from xml.etree import ElementTree

import attrs
import numpy as np
import pytest
from PIL import Image

import protloc
from made_up import proteome
from protloc.io.results import table_text
from screens import download, fits_the_screen, low_contrast, printed_text

expect = pytest.importorskip("playwright.sync_api", reason="playwright is absent").expect

SCRIPT = "</script><script>alert(1)</script><img/src=x/onerror=alert(2)>"
LONG = "maker-scaffold_000123_pilon_pilon-augustus-gene-0.0001-mRNA-"
IDS, COUNT = ".proteins .id", ".actions b"


def names(*numbers):
    return [f"Y{number:03}C" for number in numbers]


def table(text, delimiter=","):
    """With numbers as numbers."""
    rows = csv.reader(io.StringIO(text), delimiter=delimiter)
    return [[float(c) if re.fullmatch(r"[\d.]+", c) else c for c in row] for row in rows]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


@pytest.fixture(scope="module")
def found(made_up, labelled):
    return made_up.predict(io.StringIO(proteome(labelled, 60)), organism="plant", jobs=1)


@pytest.fixture
def report(page, tmp_path):
    def show(subject, model=None):
        protloc.write_report(subject, tmp_path / "report.html", model)
        page.context.set_offline(True)
        page.goto((tmp_path / "report.html").as_uri())

    return show


def test_words_and_lists_find_proteins(page, report, found):
    report(found)
    box = page.get_by_label("Search")
    for text, numbers in [
        ("KINASE protein", range(0, 60, 5)),
        ("y007", [7]),
        ("gen1, Y020C", [1, 20]),  # neither GEN10 nor the partners of GEN1
        ("Y003C Y002C", [2, 3]),
        ("protein kinase, partner", range(0, 60, 5)),
        ("kinase transporter", []),
    ]:
        box.fill(text)
        expect(page.locator(IDS)).to_have_text(names(*numbers))
    page.evaluate("(text) => navigator.clipboard.writeText(text)", "GEN4\t1.5\r\n>Y009C x\nGONE\n")
    box.press("ControlOrMeta+v")
    expect(page.locator(IDS)).to_have_text(names(4, 9))
    expect(page.locator("#table")).to_contain_text("Not found: GONE.")


def test_filters_combine_count_and_decide_what_is_copied_and_saved(page, report, found):
    report(found)
    headings = ["Protein", "Description", "Location", "Confidence", "Signal", "Helices", "Relative"]
    expect(page.locator(".proteins thead th")).to_have_text(headings)
    page.get_by_label("Signal").select_option("sec")
    expect(page.locator(COUNT)).to_have_text("20 of 60 proteins")
    page.get_by_label("Helices").select_option("2 or more")
    expect(page.locator(IDS)).to_have_text(names(0, 12, 24, 36, 48))
    press(page, "Copy ids")
    assert page.evaluate("navigator.clipboard.readText()").split() == names(0, 12, 24, 36, 48)

    press(page, "Clear filters")
    page.get_by_label("Location", exact=True).select_option("Nucleus")
    page.get_by_label("Least confidence").fill("0.6")
    kept = found.select("Nucleus", 0.6)
    assert 0 < len(kept) < found.labels.count("Nucleus")
    expected = table(table_text(kept.columns(), "csv"))
    assert table(download(page, "Download table").path().read_text()) == expected
    press(page, "Copy table")
    assert table(page.evaluate("navigator.clipboard.readText()"), "\t") == expected


def test_the_summary_counts_and_a_view_draws_the_parts_of_a_protein(page, report, found):
    report(found)
    expect(page.locator(".assumed")).to_have_text("Organism assumed: fungi.")
    expect(page.locator(".options")).to_contain_text(
        re.compile(r"Date\s*\d{4}.*--organism\s*plant", re.S)
    )
    soluble = [n for n in range(0, 60, 3) if n % 4 and n % 10]
    counts = found.labels.count("Secreted"), len(soluble), 15, 6
    expect(page.locator(".summary strong")).to_have_text([*map(str, counts)])
    page.get_by_role("button", name="Exported and soluble").click()
    expect(page.locator(IDS)).to_have_text(names(*soluble))

    page.get_by_role("button", name="Membrane proteins").click()
    press(page, "Y000C")
    chain, length = page.locator(".chain").bounding_box(), found.proteins.lengths[0]
    marks = page.locator(".chain span").all()
    kinds = [mark.get_attribute("class") for mark in marks]
    assert kinds == ["signal", "helix", "helix", "anchor", "cleavage"]
    starts = [(mark.bounding_box()["x"] - chain["x"]) / chain["width"] * length for mark in marks]
    assert starts == pytest.approx([0, length - 54, length - 32, length - 10, 18], abs=0.5)
    expect(page.locator(".view dl")).to_contain_text("63% identical, annotated as Extracellular")
    link = "https://www.uniprot.org/uniprotkb/P02768"
    expect(page.locator(".view a")).to_have_attribute("href", link)
    assert low_contrast(page) == []

    press(page, "Probabilities")
    expect(page.locator("td.score").first).to_have_text(f"{found.scores[0, 0]:.2f}")
    assert low_contrast(page) == []


def test_the_page_sorts_explains_and_downloads_what_is_shown(page, site, made_up, labelled):
    text = proteome(labelled, 8).replace("Y000C", SCRIPT).replace("Y005C", "=1+1")
    expected = made_up.predict(io.StringIO(text))
    page.goto(site)
    page.get_by_label("Protein sequences").fill(text)
    press(page, "Predict")
    expect(page.locator("td.call")).to_have_text(expected.labels)
    ranked = [expected.ids[row] for row in np.argsort(-expected.confidence)]
    for order in (ranked, ranked[::-1]):
        press(page, "Confidence")
        expect(page.locator(IDS)).to_have_text(order)

    page.get_by_label("Search").fill("kinase")
    shown = [name for name in ranked[::-1] if name in (SCRIPT, "=1+1")]
    kept = protloc.read(download(page, "Download FASTA").path())
    assert kept.ids.tolist() == shown
    assert kept.sequences() == expected.proteins[[*map(expected.ids.index, shown)]].sequences()
    assert "\n'=1+1," in download(page, "Download table").path().read_text()
    assert "\t1\t18\t" in download(page, "Download GFF3").path().read_text()
    assert "2 of its 8 proteins" in download(page, "Download report").path().read_text()

    page.get_by_role("button", name="Explain").nth(shown.index(SCRIPT)).click()
    top = protloc.explain(expected.proteins[0], made_up)[0].stretches[0]
    expect(page.locator(".finding")).to_contain_text("Sec signal peptide cleaved after residue 18")
    expect(page.locator(".stretches tbody th").first).to_contain_text(f"{top.start}\u2013{top.end}")


def test_20000_proteins_are_drawn_a_page_at_a_time_and_all_on_request(page, report):
    values = np.random.default_rng(0).dirichlet([1, 1, 1], 20_000)
    ids, scores = [f"protein{number}" for number in range(20_000)], protloc.Scores(values, True)
    report(protloc.Predictions.from_scores(ids, ("a", "b", "c"), scores, False))
    press(page, "Next")
    expect(page.locator(IDS)).to_have_text(ids[25:50])
    page.get_by_label("Search").fill("PROTEIN199")
    press(page, "Show all rows")
    expect(page.locator(IDS)).to_have_text([ids[199], *ids[1990:2000], *ids[19900:]])


def test_paper_has_every_class_and_closed_section_and_long_names_stay_whole(page, report, small):
    classes = tuple(f"a_location_with_a_very_long_name_{number:02}" for number in range(20))
    scores = protloc.Scores(np.random.default_rng(0).dirichlet([1] * 20, 30), True)
    ids = [f"{LONG}{number}" for number in range(30)]
    report(protloc.Predictions.from_scores(ids, classes, scores, False), small)
    page.set_viewport_size({"width": 320, "height": 568})
    expect(page.locator(IDS).nth(1)).to_have_text(ids[1])
    assert page.locator(".listing").evaluate("(one) => one.scrollWidth <= one.clientWidth")
    assert fits_the_screen(page)

    sheets = [sheet.replace(" ", "") for sheet in printed_text(page)]
    assert "Confidence" in sheets[0]
    text = "".join(sheets)
    assert all(part in text for part in (*classes, ids[-1], 'use="logistic"'))
    assert "".join(f"{value:.2f}" for value in scores.values[-1, 16:].round(4)) in text


def test_an_explanation_leads_with_its_largest_effect_prints_and_saves(page, report, found, small):
    protein = attrs.evolve(found.proteins[0], ids=np.array([LONG + "1"], dtype=object))
    explained = protloc.explain(protein, small, target="Nucleus")
    report(explained)
    effects = page.locator(".stretches td.n").all_inner_texts()
    effects = [float(text.replace("\N{MINUS SIGN}", "-")) for text in effects]
    assert effects[0] < 0
    assert effects == sorted(effects, key=abs, reverse=True)
    expect(page.locator(".finding")).to_contain_text("The strongest evidence against it")

    svg, png = download(page, "SVG"), download(page, "PNG")
    assert png.suggested_filename == f"{LONG}1-explanation.png"
    assert f"{LONG}1" in ElementTree.parse(svg.path()).getroot().itertext()
    with Image.open(png.path()) as image:
        assert (image.width, *image.info["dpi"]) == pytest.approx((3000, 300, 300), abs=0.01)

    assert "strongest evidence" in printed_text(page)[0]
    page.emulate_media(media="print")
    for shaded in (page.locator(".bar").first, page.locator("mark").first):
        expect(shaded).to_have_css("print-color-adjust", "exact")
