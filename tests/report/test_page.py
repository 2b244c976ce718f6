import shlex
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest

from dtc.data.dataset import Dataset, numbered
from dtc.data.tables.answers import read_examples
from dtc.report.clusters_page import write_report
from tests.browser import PHONE, in_firefox, printed, saved, swipe, visiting
from tests.conftest import ROOT
from tests.report.samples import explanation_of, groups, noise

SEARCH = "#members [type=search]"
HOSTILE = '</script><!--<img src=x onerror=alert(1)><a href="x">&lt;%{x}$y$'


def write(folder, dataset, clusters, **facts):
    write_report(folder / "page.html", explanation_of(dataset, clusters, **facts))
    return folder / "page.html"


def point_at(page, selector, across=0.5):
    page.locator(selector).first.scroll_into_view_if_needed()
    box = page.locator(selector).first.bounding_box()
    place = box["x"] + box["width"] * across, box["y"] + box["height"] / 2
    page.mouse.move(*place)
    page.wait_for_selector(".hovertext")
    return place


def drawn(page, chart="viewer-chart"):
    """The last line of a chart."""
    page.wait_for_selector(f"#{chart} .js-line", state="attached")
    return page.evaluate(
        f"(({{x, y}}) => [[...x], y])(document.getElementById('{chart}').data.at(-1))"
    )


def traces(page, chart):
    """Those of a chart, which is drawn once it is scrolled to."""
    page.locator(f"#{chart}").scroll_into_view_if_needed()
    page.wait_for_selector(f"#{chart} svg", state="attached")
    return page.evaluate(f"document.getElementById('{chart}').data")


@pytest.fixture
def opened(visit):
    return partial(visit, every_chart=False)


def test_search_finds_a_member_and_a_click_draws_its_own_values(tmp_path, opened):
    values, clusters = groups("timing")
    values[77, 0, 5] = values[77, 0, 20:40] = np.nan
    ids = np.array([f"Zoë {row:03}" for row in range(120)])
    times = np.datetime64("2024-03-01", "ns") + np.arange(200).astype("m8[D]")
    dataset = Dataset(values, ids, times=times, channels=("flow",))
    page = opened(write(tmp_path, dataset, clusters, names=["early", "Cluster 1"]))
    assert "By when they rise and fall" in page.inner_text("#follows")
    assert page.locator("#sentences > div > p").all_inner_texts() == [
        "early 60 series (50%)",
        "Cluster 1 60 series (50%)",
    ]
    assert "flow" in page.text_content("#overview .annotation-text")
    assert "Apr 2024" in page.locator("#overview .xtick").all_text_contents()

    page.locator(SEARCH).press_sequentially("zoe 07")
    assert page.inner_text("#members .found") == "10 of 120"
    page.select_option("#only", "Cluster 1")
    assert page.locator("#members td button").all_inner_texts() == ids[71:80:2].tolist()
    page.click("#members >> text=Zoë 077")
    x, y = drawn(page)
    assert x[0].startswith("2024-03-01T00:00")
    with_one_gap = np.delete(values[77, 0], [5, *range(22, 40)])
    np.testing.assert_allclose(np.array(y, float), with_one_gap, atol=1e-4)

    explanation = explanation_of(dataset, clusters)
    page.fill(SEARCH, "")
    page.select_option("#only", "Every cluster")
    page.click("#members th >> text=rank as unusual")
    assert (
        page.locator("#members td button").all_inner_texts()
        == ids[explanation.scores.argsort()[:100]].tolist()
    )
    assert traces(page, "evidence")[0]["y"] == [0.4, 0.7, 0.2]

    page.select_option("#scale", "yes")
    assert np.ptp(traces(page, "typical-0")[-1]["y"]) == 100


def test_users_text_stays_text_in_every_label(tmp_path, visit):
    ids = np.array([f"{HOSTILE[13:]}{row}" for row in range(12)])
    dataset = Dataset(noise(12, 2, 30), ids, ids, None, HOSTILE, HOSTILE, channels=(HOSTILE, "<b>"))
    page = visit(write(tmp_path, dataset, np.arange(12) % 2, names=[HOSTILE, "<i>b</i>"]))
    assert page.title() == f"2 clusters in {HOSTILE}"
    assert page.locator("#overview .annotation-text").all_text_contents()[1].startswith("<b>")
    page.mouse.click(*point_at(page, "#map .point"))
    assert page.inner_text("#viewer-title") == ids[0]
    page.keyboard.press("Escape")
    for chart in ("#map .point", "#heat-0 .hm image"):
        point_at(page, chart)
        assert HOSTILE[13:] in page.text_content(f"{chart.split()[0]} .hovertext")
    page.evaluate("Plotly.Fx.hover('typical-0', [{curveNumber: 1, pointNumber: 3}])")
    assert HOSTILE[13:] in page.text_content("#typical-0 .hovertext")
    assert page.locator("img, a[href=x], svg a, i").count() == 0


def test_a_calendar_puts_each_day_on_its_weekday_in_any_time_zone(tmp_path, opened):
    starts = np.datetime64("2024-01-03", "ns") + np.delete(np.arange(21), 4).astype("m8[D]")
    ids, times = starts.astype("M8[D]").astype(str), np.arange(24).astype("m8[h]").astype("m8[ns]")
    dataset = Dataset(noise(20, 1, 24), ids, times=times, starts=starts, window=("1d", "1d"))
    page = opened(write(tmp_path, dataset, (~np.is_busday(ids.astype("M8[D]"))).astype(int)))
    cells = traces(page, "windows")[0]["z"]
    assert cells[0] == [None, 0, 0, 0] and cells[5:] == [[1, 1, 1, None], [None, 1, 1, None]]
    assert "12:00" in page.locator("#overview .xtick").all_text_contents()
    page.mouse.click(*point_at(page, "#windows .hm image", across=3 / 8))
    assert page.inner_text("#viewer-title") == "2024-01-11"


@pytest.fixture(scope="module")
def days(tmp_path_factory):
    """A page of 250 simulated days, with a second grouping, an example, and a day left out."""
    dates = pd.date_range("2024-06-01", periods=251).drop("2024-10-29")
    weekend, winter = (dates.dayofweek >= 5).astype(int), (dates.month > 10).astype(int)
    values = np.exp(-((np.arange(24) - 8 - 6 * weekend[:, None]) ** 2) / 4) + 1 + winter[:, None]
    dataset = Dataset(
        values[:, None] + noise(250, 1, 24) / 30,
        dates.strftime("%Y-%m-%d").to_numpy(str),
        times=np.arange(24).astype("m8[h]").astype("m8[ns]"),
        starts=dates.to_numpy(),
        window=("1d", "1d"),
        left_out={"2024-10-29": "too few samples"},
    )
    explanation = explanation_of(dataset, weekend, by="curve", names=["work", "rest"])
    explanation.groupings["level"] = winter
    explanation.examples, explanation.suggested = {0: "rest"}, [3, 7]
    path = tmp_path_factory.mktemp("days") / "page.html"
    write_report(path, explanation, ["dtc", "cluster", "Zoë's $days.csv", "--out", "o"])
    return path, dataset


@pytest.fixture(scope="module")
def page(days, browser):
    """Opening a page is the slow part, so the tests that can share one do."""
    with visiting(browser) as open_page:
        yield open_page(days[0], every_chart=False)


def test_on_paper_the_charts_are_whole_and_a_cut_list_says_so(page, tmp_path):
    text = printed(page, tmp_path / "page.pdf")
    assert "Only 100 of the 251 rows are printed" in text and "2024-09-08" in text
    assert "21:00" in text and "Feb 2025" in text  # the last ticks of the two widest charts
    assert text.count("rank as") > 1  # the list's heading, on each of its sheets


def test_each_grouping_has_a_plot_a_title_and_its_command(days, page):
    assert page.locator(".grouping h3").all_inner_texts() == [
        "Working days and days off",
        "By date",
    ]
    command = shlex.split(page.locator(".grouping pre").last.inner_text())
    assert command == ["dtc", "cluster", "Zoë's $days.csv", "--out", "o", "--by", "level"]
    winter = days[1].values[days[1].starts >= np.datetime64("2024-11-01"), 0]
    summer = np.median(days[1].values[: -len(winter), 0], axis=0)
    np.testing.assert_allclose(traces(page, "grouping-1")[0]["y"][0], summer[0], atol=0.05)


def test_names_given_on_the_page_are_saved_as_the_command_reads_them(days, page, tmp_path):
    assert "2024-06-01 ★" in page.inner_text("#sentences")
    page.fill("[data-names='7']", '=a "storm", or two')
    page.fill(SEARCH, "25th Dec")
    page.keyboard.press("Enter")
    page.fill("#viewer-name", "jul på landet")
    page.reload()
    page.wait_for_selector("body[data-ready]")
    assert page.input_value("[data-names='7']") == '=a "storm", or two'
    path = saved(page, ".save-examples", tmp_path / "examples.csv")
    christmas = days[1].ids.tolist().index("2024-12-25")
    expected = {0: "rest", 7: '=a "storm", or two', christmas: "jul på landet"}
    assert read_examples(path, days[1]) == expected
    assert ",=" not in path.read_text("utf-8").replace('"', "")
    assert page.inner_text("#rerun").endswith("--out o --by curve --examples examples.csv")


def test_from_python_the_examples_are_rows_as_they_were_given(tmp_path, opened):
    dataset = Dataset(noise(12, 1, 20), numbered(12))
    page = opened(write(tmp_path, dataset, np.arange(12) % 2, skipped=[0, 3], suggested=[1, 2]))
    page.fill("[data-names='1']", 'a"b')
    page.fill("[data-names='2']", "c")
    assert page.inner_text("#python") == 'model.fit(X, examples={2: "a\\"b", 4: "c"})'


def test_a_day_is_found_however_it_is_written_and_the_list_is_saved(page, tmp_path):
    for typed in ("1 Dec", "December 1, 2024", "sunday 1 dec", "01.12.2024", "2024-12-01"):
        page.fill(SEARCH, typed)
        assert page.locator("#members td button").all_inner_texts() == ["2024-12-01"]
    page.fill(SEARCH, "29 Oct")
    assert "left out: too few samples" in page.inner_text("#members tbody")
    page.fill(SEARCH, "3 Mar")
    assert "The ids run from 2024-06-01 to 2025-02-06" in page.inner_text("#members .found")
    page.fill(SEARCH, "")
    page.locator("#members th >> text=rank as unusual").dblclick()
    table = pd.read_csv(saved(page, "#members .action", tmp_path / "members.csv"))
    assert len(table) == 251 and table["rank as unusual"][:250].tolist() == [*range(250, 0, -1)]


def test_on_a_phone_in_the_dark_the_page_fits_scrolls_and_takes_taps(days, opened):
    page = opened(days[0], color_scheme="dark", **PHONE)
    assert swipe(page, "#overview") > 50
    assert page.evaluate("document.getElementById('overview').layout.xaxis.autorange")
    page.locator("#sentences button").first.tap()
    assert len(drawn(page)[1]) == 24
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    style = "(one) => getComputedStyle(document.querySelector(one))"
    assert page.evaluate(f"({style})('body').backgroundColor") == "rgb(20, 24, 29)"
    assert page.evaluate(f"({style})('.xtick text').fill") == "rgb(230, 237, 243)"


def test_firefox_draws_every_chart_and_finds_a_day(days, tmp_path):
    script = """
        dispatchEvent(new Event("beforeprint"));
        const search = document.querySelector("#members [type=search]");
        search.value = "25 Dec";
        search.dispatchEvent(new Event("input", { bubbles: true }));
        document.querySelector("#members td button").click();
        const undrawn = document.querySelectorAll(".chart:not(:has(svg))").length;
        return [undrawn, document.getElementById("viewer-chart").data.at(-1).y];
    """
    christmas = days[1].values[days[1].ids == "2024-12-25"].ravel()
    assert in_firefox(days[0], tmp_path, script) == [0, pytest.approx(christmas, abs=1e-3)]


def test_parts_of_days_get_a_column_for_each_day(tmp_path, opened):
    starts = np.datetime64("2024-03-05T06", "ns") + np.arange(39) * np.timedelta64(6, "h")
    dataset = Dataset(noise(39, 1, 12), numbered(39), starts=starts, window=("6h", "6h"))
    page = opened(write(tmp_path, dataset, (np.arange(39) % 4 == 2).astype(int)))
    cells = traces(page, "windows")[0]["z"]
    assert cells == [[None] + [0] * 9, [0] * 10, [0] * 10, [1] * 10]
    assert "All start at 18:00, against none of the rest" in page.inner_text("#sentences")


def test_every_one_of_100_000_series_is_on_a_page_under_10_mb(tmp_path, opened):
    count, random = 100_000, np.random.default_rng(0)
    ids = np.array([random.bytes(8).hex() for _ in range(count)])
    values = random.standard_normal((count, 1, 64), np.float32)
    dataset = Dataset(values, ids, starts=64.0 * np.arange(count), window=("64", "64"))
    path = write(tmp_path, dataset, np.arange(count) % 3)
    assert path.stat().st_size < 10_000_000
    page = opened(path)
    page.fill(SEARCH, ids[-1])
    page.keyboard.press("Enter")
    y = drawn(page)[1]
    y = [value for value in y if value is not None]
    assert (min(y), max(y)) == pytest.approx((values[-1].min(), values[-1].max()), abs=0.02)
    assert "its 64 points are drawn as a band" in page.inner_text("#viewer-about")


@pytest.mark.parametrize(("shape", "k"), [((700, 7, 500), 70), ((30, 1, 50_000), 2)])
def test_the_page_is_bounded_in_size(tmp_path, shape, k):
    dataset = Dataset(noise(*shape), numbered(shape[0]), numbered(shape[0]))
    assert write(tmp_path, dataset, np.arange(shape[0]) % k).stat().st_size < 10_000_000


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("gain", [1, 1e300, 1e-300, 0])
@pytest.mark.parametrize(("count", "length", "k"), [(30, 700, 2), (2, 3, 2), (9, 20, 1), (1, 9, 1)])
def test_ragged_constant_and_empty_clusters_are_described(tmp_path, count, length, k, gain):
    values = gain * noise(count, 2, length)
    values[: count // 2, :, 2 + length // 2 :] = values[0, 0, 0] = np.nan
    values[:, 1] *= 0
    path = write(tmp_path, Dataset(values, numbered(count)), np.arange(count) % k, k=k + 1)
    words = path.read_text("utf-8").split("<h1>")[1].split("<script")[0]
    assert words.count('<section class="profile">') == k
    assert not {"nan", "inf"} & {word.strip("(),.%−") for word in words.split()}


def test_drawing_imports_no_heavy_library():
    code = "import sys, dtc.report.clusters_result\n"
    code += "assert not {'torch', 'matplotlib', 'plotly'} & {*sys.modules}"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=False).returncode == 0
