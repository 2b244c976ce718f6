"""Pages in a real browser. Import the fixtures into a test module, or its conftest.py."""

import os
import shutil
import subprocess

import pytest

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


def _program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"no {names[0]}")


@pytest.fixture(scope="module")
def browser():
    program = _program("chromium", "chromium-browser", "google-chrome")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        # Chromium refuses to run its sandbox as root.
        chromium = driver.chromium.launch(
            executable_path=program, chromium_sandbox=os.geteuid() != 0
        )
        chromium.driver = driver  # a thread can have only one
        yield chromium


@pytest.fixture
def firefox(browser):
    """A page in the system's own Firefox, which Playwright drives by WebDriver BiDi."""
    program = _program("firefox", "firefox-esr")
    launched = browser.driver.firefox.launch(channel="moz-firefox", executable_path=program)
    # Firefox has no command for these, which Playwright would otherwise send.
    media = ("color_scheme", "reduced_motion", "forced_colors", "contrast")
    yield launched.new_page(**dict.fromkeys(media, "null"))
    launched.close()


@pytest.fixture
def visit(browser):
    """Opens a page offline, with every chart drawn. The test fails on any error or request.

    Options are those of a Playwright context, as in `**PHONE` or `color_scheme="dark"`.
    """
    contexts, problems = [], []

    def open_page(path, every_chart=True, **options):
        options = {"offline": True, "timezone_id": "America/Los_Angeles"} | options
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", problems.append)
        page.on("dialog", problems.append)
        page.on("console", lambda said: said.type == "error" and problems.append(said.text))
        page.on("request", lambda to: to.url.startswith("http") and problems.append(to.url))
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        if every_chart:
            page.evaluate(
                "for (const e of ['beforeprint', 'afterprint']) dispatchEvent(new Event(e))"
            )
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not problems


def swipe(page, selector, up=150):
    """Draws a finger up across an element, and returns how far the page scrolled."""
    page.evaluate(
        "(one) => document.querySelector(one).scrollIntoView({block: 'center'})", selector
    )
    box, before = page.locator(selector).bounding_box(), page.evaluate("scrollY")
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    session = page.context.new_cdp_session(page)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 5, "touchEnd"]):
        points = [{"x": x + 12 * step, "y": y - up * step / 5}] * (kind != "touchEnd")
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    return (
        page.evaluate("new Promise((done) => requestAnimationFrame(() => done(scrollY)))") - before
    )


def printed(page, path):
    """The text of the page as it prints on A4."""
    program = _program("pdftotext")
    page.pdf(path=path, format="A4")
    return subprocess.run([program, path, "-"], capture_output=True, text=True, check=True).stdout


def saved(page, selector, path):
    """Clicks a button that downloads a file, and keeps that at `path`."""
    with page.expect_download() as download:
        page.locator(selector).first.click()
    download.value.save_as(path)
    return path
