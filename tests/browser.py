"""Pages in a real browser, which the tests of tests/report share."""

import json
import os
import shutil
import subprocess
import threading
from contextlib import contextmanager

import pytest

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


def _program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"no {names[0]}")


@pytest.fixture(scope="package")
def browser():
    program = _program("chromium", "chromium-browser", "google-chrome")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        # Chromium refuses to run its sandbox as root.
        yield driver.chromium.launch(executable_path=program, chromium_sandbox=os.geteuid() != 0)


@contextmanager
def visiting(browser):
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
            page.evaluate("dispatchEvent(new Event('afterprint'))")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not problems


@pytest.fixture
def visit(browser):
    with visiting(browser) as open_page:
        yield open_page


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


def in_firefox(path, folder, script):
    """What an async function's body returns once the page is ready, or else the first error.

    Playwright cannot drive the system's own Firefox, so a copy of the page prints the answer.
    """
    program, copy = _program("firefox", "firefox-esr"), folder / "firefox.html"
    asking = f"""<script>
        const answer = (value) => dump(`\\nANSWER ${{JSON.stringify(value)}}\\n`);
        onerror = (message) => answer(message);
        onunhandledrejection = ({{ reason }}) => answer(String(reason));
        const ask = async () => {{ {script} }};
        const wait = () => document.body.dataset.ready ? ask().then(answer) : setTimeout(wait, 50);
        wait();
    </script>"""
    copy.write_text(path.read_text("utf-8") + asking, "utf-8")
    (folder / "user.js").write_text('user_pref("browser.dom.window.dump.enabled", true);')
    command = [
        program,
        "--headless",
        "--offline",
        "--no-remote",
        "--profile",
        folder,
        copy.as_uri(),
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as firefox:
        (timer := threading.Timer(120, firefox.kill)).start()
        answer = next(
            (line for line in firefox.stdout if line.startswith("ANSWER ")), "ANSWER null"
        )
        timer.cancel()
        firefox.kill()
    return json.loads(answer.removeprefix("ANSWER "))
