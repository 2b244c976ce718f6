"""Pages in a real browser. Import the `browser` and `visit` fixtures into a test module."""

import os
import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    if not (program := next(found, None)):
        pytest.skip("no Chromium or Chrome on the PATH")
    with playwright.sync_playwright() as driver:
        # Chromium refuses to run its sandbox as root.
        yield driver.chromium.launch(executable_path=program, chromium_sandbox=os.geteuid() != 0)


@pytest.fixture
def visit(browser):
    """Opens a page offline, with every chart drawn. The test fails on any error or request."""
    context = browser.new_context(offline=True, timezone_id="America/Los_Angeles")
    problems = []

    def open_page(path):
        page = context.new_page()
        page.on("pageerror", problems.append)
        page.on("dialog", problems.append)
        page.on("console", lambda said: said.type == "error" and problems.append(said.text))
        page.on("request", lambda to: to.url.startswith("http") and problems.append(to.url))
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        return page

    yield open_page
    context.close()
    assert not problems
