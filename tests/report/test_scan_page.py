"""The scan's page, in a real browser."""

import numpy as np
import pandas as pd
import pytest

from dtc import find_events
from dtc.report import scan_page
from tests import ropes
from tests.browser import PHONE, printed, saved, swipe, visiting

SECONDS = np.arange(1200.0)
CENTRES = 200, 500, 800
MISSED = "2016-12-06 00:16:40"


def day(date, amplitude):
    field = ropes.AMBIENT + sum(ropes.rope(SECONDS, c, 20, amplitude + c / 100) for c in CENTRES)
    field += np.random.default_rng(0).normal(0, 0.2, field.shape)
    times = (pd.Timestamp(date) + pd.to_timedelta(SECONDS, "s")).rename("time")
    return pd.DataFrame(field, times, ["BL", "BM", "BN"])


@pytest.fixture(scope="module")
def scanned(tmp_path_factory):
    """Two days' simulated ropes, in a file whose name is markup. Only the best one is drawn."""
    folder = tmp_path_factory.mktemp("scan")
    table = pd.concat([day("2016-12-04", 10), day("2016-12-06", 20)])
    table.to_csv(folder / "<i>sc.csv")
    result = find_events(folder / "<i>sc.csv", listed=[MISSED], as_result=True)
    result.top = 1
    result.report(folder / "page.html")
    return table, result, folder / "page.html"


@pytest.fixture(scope="module")
def page(scanned, browser):
    with visiting(browser) as open_page:
        yield open_page(scanned[2], every_chart=False, viewport={"width": 1000, "height": 900})


def drawn_b_n(page):
    page.wait_for_function("document.getElementById('viewer-chart-hodograms').data")
    x, y = page.evaluate(
        "['x', 'y'].map((k) => document.getElementById('viewer-chart').data[2][k])"
    )
    return np.array(x), np.array(y, float)


def test_every_candidate_and_missed_event_opens_with_the_files_own_field(scanned, page):
    table, result, _ = scanned
    text = page.inner_text("body")
    assert "Field: BL, BM, BN (LMN)" in text
    assert "From <i>sc.csv" in text
    assert "Scanned 40 minutes of data in 2 stretches." in text
    events = [("#candidates", row, time) for row, time in enumerate(result.table.time_utc)]
    for section, row, time in [*events, ("#missed", 0, pd.Timestamp(MISSED, tz="UTC"))]:
        page.locator(f"{section} td button").nth(row).dispatch_event("click")
        x, y = drawn_b_n(page)
        seconds = (table.index - time.tz_localize(None)).total_seconds()
        np.testing.assert_allclose(y, np.interp(x, seconds, table.BN), atol=0.15)
        assert f"{time:%H:%M:%S}" in page.inner_text("#viewer-title")


def test_a_dot_opens_its_event_and_judgements_come_back_as_a_list(scanned, page, tmp_path):
    table, result, _ = scanned
    page.keyboard.press("Escape")
    ticks = page.evaluate("document.getElementById('timeline').layout.xaxis3.ticktext")
    assert {tick[-10:] for tick in ticks} == {"2016-12-04", "2016-12-06"}
    dot = page.locator("#timeline .point").nth(4)
    dot.scroll_into_view_if_needed()
    dot.hover(force=True)
    dot.click(force=True)
    fifth = result.table.iloc[4]
    about = page.inner_text("#viewer-about")
    assert f"reaches {fifth.chance_per_hour:g} times" in about
    assert f"rise in |B| is {fifth.b_rise_nt:g} nT" in about
    page.click("#judge >> text=Not one")
    page.click("#viewer-close")
    judged = saved(page, "#candidates .action", tmp_path / "judged.csv")
    assert list(find_events(table, listed=judged).status) == ["found"] * 4 + ["new", "found"]


def test_it_fits_a_phone_and_prints_whole(scanned, visit, tmp_path):
    page = visit(scanned[2], every_chart=False, color_scheme="dark", **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert swipe(page, "#timeline") > 50
    text = printed(page, tmp_path / "page.pdf")
    assert text.count("seconds from the centre") == 2
    assert text.count("B_min") == 2


def test_a_scan_with_no_candidates_has_a_page(visit, tmp_path):
    find_events(day("2016-12-04", 10), min_score=99, as_result=True).report(tmp_path / "page.html")
    assert "0 candidates" in visit(tmp_path / "page.html", False).inner_text("body")


def test_a_page_with_too_many_events_thins_the_later_ones_and_says_what_it_leaves_out(
    scanned, visit, tmp_path, monkeypatch
):
    for name, value in {"MOST_TRACES": 5, "WHOLE_TRACES": 2, "POINTS": 100}.items():
        monkeypatch.setattr(scan_page, name, value)
    scanned[1].report(tmp_path / "page.html")
    page = visit(tmp_path / "page.html", every_chart=False)
    assert "The first 4 of 6 are on this page" in page.inner_text("body")
    page.locator("#candidates td button").nth(3).dispatch_event("click")
    x, y = drawn_b_n(page)
    assert len(x) == 61
    assert np.ptp(y) == pytest.approx(scanned[1].table.peak_to_peak_nt[3], rel=0.1)
