import os
import re
import shutil

import pytest


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is absent")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    playwright.expect.set_options(timeout=30_000)
    quiet = "gpu", "quic", "background-networking", "component-update", "sync"
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path=chromium,
            args=["--no-first-run", *(f"--disable-{feature}" for feature in quiet)],
            chromium_sandbox=os.getuid() != 0,  # it cannot start as root
        )


@pytest.fixture
def page(browser):
    """A tab that must meet no script error, dialog or blocked load, and stay on this machine."""
    visitor, faults = browser.new_context(permissions=["clipboard-read", "clipboard-write"]), []
    tab, own = visitor.new_page(), re.compile(r"http://127\.0\.0\.1:|file:|data:|blob:")
    tab.on("pageerror", lambda error: faults.append(error.stack))
    tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    tab.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    tab.on("request", lambda request: own.match(request.url) or faults.append(request.url))
    yield tab
    visitor.close()
    assert faults == []
