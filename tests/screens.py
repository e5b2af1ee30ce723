"""What the browser tests ask of a page."""

import io

import pytest

# Each piece of visible text, against the backgrounds that are stacked behind it (WCAG 2).
_LOW_CONTRAST = """() => {
  const parts = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const over = ([r, g, b, a = 1], below) => [r, g, b].map((v, i) => a * v + (1 - a) * below[i]);
  const behind = (one) => one
    ? over(parts(getComputedStyle(one).backgroundColor), behind(one.parentElement))
    : [255, 255, 255];
  const linear = (v) => (v <= 10.3 ? v / 3294.6 : ((v / 255 + 0.055) / 1.055) ** 2.4);
  const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  const hasText = (one) => [...one.childNodes].some((n) => n.nodeType === 3 && n.data.trim());
  return [...document.body.querySelectorAll("*")]
    .filter((one) => one.checkVisibility() && (hasText(one) || one.placeholder))
    .filter((one) => {
      const style = getComputedStyle(one, one.placeholder ? "::placeholder" : null);
      const ratio = light(over(parts(style.color), behind(one))) / light(behind(one));
      return Math.max(ratio, 1 / ratio) < 4.5;
    })
    .map((one) => one.outerHTML.slice(0, 120));
}"""


def download(page, name):
    """Press the first button of this name, and wait for its file."""
    with page.expect_download() as started:
        page.get_by_role("button", name=name, exact=True).first.click()
    return started.value


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def low_contrast(page):
    """The elements whose text has a contrast under 4.5 to 1, in the light or the dark theme."""
    found = []
    for theme in ("dark", "light"):
        page.emulate_media(color_scheme=theme)
        found += [(theme, element) for element in page.evaluate(_LOW_CONTRAST)]
    return found


def printed_text(page):
    """The words on each sheet when the page is printed on A4."""
    pypdf = pytest.importorskip("pypdf", reason="pypdf is absent")
    sheets = pypdf.PdfReader(io.BytesIO(page.pdf(format="A4"))).pages
    return [" ".join(sheet.extract_text().split()) for sheet in sheets]
