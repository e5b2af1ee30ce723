"""The page in real Chromium: its form and its jobs."""

import gzip
import os
import re

import pytest

from made_up import proteome
from screens import download, fits_the_screen, low_contrast

expect = pytest.importorskip("playwright.sync_api", reason="playwright is absent").expect

TWO = ">first\nMKVLAAGDEWRRKSTP\n>second\nMSSDEEKRLLAQWNPG\n"
LARGE = "".join(f">p{number}\nMKVLE\n" for number in range(2100))
IDS = ".proteins .id"


@pytest.fixture
def page(page, site):
    page.goto(site)
    expect(page.locator("#predict")).to_be_enabled()
    return page


def paste(page, text):
    page.get_by_label("Protein sequences").fill(text)
    page.click("#predict")


def upload(page, content, name="large.fasta"):
    page.set_input_files("#file", {"name": name, "mimeType": "", "buffer": content})
    page.click("#predict")


def test_a_job_and_its_result_outlive_a_reload_and_back_and_can_be_bookmarked(page, held, site):
    page.get_by_label("Organism").select_option("archaea")
    upload(page, gzip.compress(LARGE.encode()), "large.gz")
    expect(page.locator("#stage")).to_have_text("Predicting 2,100 proteins")
    bookmark, title = page.url, "2,100 proteins of large.gz, by made-up, as archaea"
    for leave in (page.reload, page.go_back):
        leave()
        expect(page.locator("#stage")).to_have_text("Predicting 2,100 proteins")
    held.set()
    expect(page.locator("#title")).to_have_text(title)

    paste(page, TWO)
    expect(page.locator(IDS)).to_have_text(["first", "second"])
    page.go_back()
    expect(page.locator("#title")).to_have_text(title)
    page.reload()
    expect(page.get_by_label("Protein sequences")).to_have_value(TWO)

    other = page.context.new_page()
    other.goto(bookmark)
    expect(other.locator("#title")).to_have_text(title)
    expect(other.get_by_label("Organism")).to_have_value("archaea")


def test_a_job_that_was_left_is_listed_in_a_new_tab_and_can_be_cancelled(page, held, site):
    upload(page, LARGE.encode())
    expect(page).to_have_url(re.compile("#job="))
    job = page.url.replace("#job=", "api/jobs/")
    page.goto("about:blank")
    other = page.context.new_page()
    other.goto(site)
    expect(other.locator("#recent li")).to_contain_text("2,100 proteins of large.fasta")
    other.locator("#recent").get_by_role("button", name="Cancel").click()
    expect(other.locator("#recent")).to_be_hidden()
    assert other.request.get(job).status == 404


def test_a_result_stays_through_refusals_a_cancelled_job_and_a_lost_connection(page, held):
    paste(page, TWO)
    expect(page.locator(IDS)).to_have_text(["first", "second"])
    address = page.url
    for text, cause in (("", "is empty"), (">gene\n" + "ATGGCGTACCTGA" * 20, "DNA")):
        paste(page, text)
        expect(page.get_by_role("alert")).to_contain_text(cause)
    upload(page, LARGE.encode())
    expect(page.locator("#stage")).to_contain_text("Predicting")
    page.click("#cancel")
    expect(page).to_have_url(address)
    expect(page.locator("#predict")).to_be_focused()

    page.click("#predict")
    expect(page).not_to_have_url(address)
    page.context.set_offline(True)
    expect(page.locator("#stage")).to_contain_text("Trying again")
    expect(page.locator(IDS)).to_have_text(["first", "second"])
    page.context.set_offline(False)
    held.set()
    expect(page.locator("#title")).to_contain_text("2,100 proteins")


def test_the_example_spares_pasted_text_and_every_dropped_file_is_used(page):
    box = page.get_by_label("Protein sequences")
    box.fill(TWO)
    page.get_by_text("Load an example").click()
    expect(page.locator("#file-names")).to_have_text("example.fasta")
    page.click("#predict")
    expect(page.locator("#table")).to_contain_text("Escherichia coli")
    expect(box).to_have_value(TWO)

    files = page.evaluate_handle("""() => {
        const dropped = new DataTransfer();
        for (const n of "ab") dropped.items.add(new File([`>${n}\\nMKVLEDRW`], `${n}.faa`));
        return dropped;
    }""")
    page.dispatch_event("h1", "drop", {"dataTransfer": files})
    page.click("#predict")
    expect(page.locator(IDS)).to_have_text(["a", "b"])
    expect(page.locator(".proteins .protein small")).to_have_text(["a.faa", "b.faa"])


def test_a_file_that_changed_is_asked_for_again_and_one_too_large_is_never_sent(page, tmp_path):
    (path := tmp_path / "genes.fasta").write_text(">gene\n" + "ATGGCGTACCTGA" * 20)
    page.set_input_files("#file", path)
    page.click("#predict")
    expect(page.get_by_role("alert")).to_contain_text("DNA")
    path.write_text(TWO)
    os.utime(path, (0, 10**9))
    page.click("#predict")
    expect(page.get_by_role("alert")).to_contain_text("Choose the file again")

    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request))
    upload(page, b"M" * (2**20 + 1))
    expect(page.get_by_role("alert")).to_contain_text("past the limit of 1 MB")
    page.set_input_files("#file", path)
    page.click("#predict")
    expect(page.locator(IDS)).to_have_text(["first", "second"])
    assert len(posts) == 1


def test_an_expired_job_says_so_and_its_table_can_still_be_saved(page):
    paste(page, TWO)
    expect(page.locator(IDS)).to_have_count(2)
    page.request.delete(page.url.replace("#job=", "api/jobs/"))
    assert len(download(page, "Download table").path().read_text().splitlines()) == 3
    page.get_by_role("button", name="Download FASTA").click()
    expect(page.get_by_role("alert")).to_contain_text("expired")
    page.reload()
    expect(page.locator("#error")).to_contain_text("expired")


def test_a_trained_model_is_described_by_its_classes_and_the_organism_is_not_lost(page):
    page.get_by_label("Organism").select_option("archaea")
    page.get_by_label("Model").select_option("tbpred-composition")
    expect(page.locator("#about")).to_contain_text("Tells apart left, right.")
    expect(page.locator("#about")).not_to_contain_text("mycobacterial")
    expect(page.locator("#organism-note")).to_contain_text("archaea, does not apply")
    page.get_by_label("Model").select_option("made-up")
    expect(page.get_by_label("Organism")).to_have_value("archaea")


def test_on_a_phone_messages_and_buttons_are_in_view_and_the_focus_follows(page, labelled):
    page.set_viewport_size({"width": 375, "height": 667})
    page.click("#predict")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    expect(page.locator("#predict")).to_be_focused()
    assert low_contrast(page) == []

    page.set_viewport_size({"width": 320, "height": 568})
    paste(page, proteome(labelled, 2))
    expect(page.locator("#title")).to_be_focused()
    explain = page.get_by_role("button", name="Explain").first
    box = explain.bounding_box()
    assert 0 < box["x"] < box["x"] + box["width"] < 320
    explain.press("Enter")
    expect(page.locator("#explanation img")).to_be_visible()
    expect(page.locator("#explanation")).to_be_focused()
    assert fits_the_screen(page)
    assert low_contrast(page) == []
