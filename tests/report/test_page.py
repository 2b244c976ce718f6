import subprocess
import sys

import numpy as np
import pytest

from dtc.data.dataset import Dataset, numbered
from dtc.report.clusters import write_report
from dtc.report.explanation import Explanation
from tests.conftest import ROOT
from tests.report.samples import explanation_of, groups, noise

HOSTILE = '</script><!--<img src=x onerror=alert(1)><a href="x">&lt;%{x}$y$'


def write(folder, dataset, clusters, **facts):
    write_report(folder / "page.html", dataset, explanation_of(dataset, clusters, **facts))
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


def test_search_finds_a_member_and_a_click_draws_its_own_values(tmp_path, visit):
    values, clusters = groups("timing")
    values[77, 0, 5] = values[77, 0, 20:40] = np.nan
    ids = np.array([f"Zoë {row:03}" for row in range(120)])
    times = np.datetime64("2024-03-01", "ns") + np.arange(200).astype("m8[D]")
    dataset = Dataset(values, ids, times=times, channels=("flow",))
    page = visit(write(tmp_path, dataset, clusters, names=["early", ""]))
    assert "mostly follows timing" in page.inner_text("#follows")
    assert page.locator("#sentences th").all_inner_texts() == [
        "early\n60 (50%)",
        "Cluster 1\n60 (50%)",
    ]
    assert "flow" in page.text_content("#overview .ytitle")
    assert "Apr 2024" in page.locator("#overview .xtick").all_text_contents()

    page.locator("#search").press_sequentially("zoe 07")
    assert page.inner_text("#found") == "10 of 120"
    page.select_option("#only", "1")
    assert page.locator("#members button").all_inner_texts() == ids[71:80:2].tolist()
    page.click("#members >> text=Zoë 077")
    x, y = drawn(page)
    assert x[0].startswith("2024-03-01T00:00")
    with_one_gap = np.delete(values[77, 0], [5, *range(21, 40)])
    np.testing.assert_allclose(np.array(y, float), with_one_gap, atol=1e-4)

    explanation = explanation_of(dataset, clusters)
    page.fill("#search", "")
    page.select_option("#only", "")
    page.select_option("#order", "unusual")
    assert (
        page.locator("#members button").all_inner_texts()
        == ids[explanation.scores.argsort()[:100]].tolist()
    )
    assert page.evaluate("document.getElementById('evidence').data[0].y") == [0.4, 0.7, 0.2]

    page.check("[value=shapes]")
    assert np.ptp(drawn(page, "typical-0")[1]) == 100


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


def test_a_calendar_puts_each_day_on_its_weekday_in_any_time_zone(tmp_path, visit):
    starts = np.datetime64("2024-01-03", "ns") + np.delete(np.arange(21), 4).astype("m8[D]")
    ids, times = starts.astype("M8[D]").astype(str), np.arange(24).astype("m8[h]").astype("m8[ns]")
    dataset = Dataset(noise(20, 1, 24), ids, times=times, starts=starts, window=("1d", "1d"))
    page = visit(write(tmp_path, dataset, (~np.is_busday(ids.astype("M8[D]"))).astype(int)))
    cells = page.evaluate("document.getElementById('windows').data[0].z")
    assert cells[0] == [None, 0, 0, 0] and cells[5:] == [[1, 1, 1, None], [None, 1, 1, None]]
    assert "12:00" in page.locator("#overview .xtick").all_text_contents()
    page.mouse.click(*point_at(page, "#windows .hm image", across=3 / 8))
    assert page.inner_text("#viewer-title") == "2024-01-11"


def test_parts_of_days_get_a_column_for_each_day(tmp_path, visit):
    starts = np.datetime64("2024-03-05T06", "ns") + np.arange(39) * np.timedelta64(6, "h")
    dataset = Dataset(noise(39, 1, 12), numbered(39), starts=starts, window=("6h", "6h"))
    page = visit(write(tmp_path, dataset, (np.arange(39) % 4 == 2).astype(int)))
    cells = page.evaluate("document.getElementById('windows').data[0].z")
    assert cells == [[None] + [0] * 9, [0] * 10, [0] * 10, [1] * 10]
    assert "100% start at 18:00, against 0% of the rest" in page.inner_text("#sentences")


def test_every_one_of_100_000_series_is_on_a_page_under_10_mb(tmp_path, visit):
    count, random = 100_000, np.random.default_rng(0)
    ids = np.array([random.bytes(8).hex() for _ in range(count)])
    values = random.standard_normal((count, 1, 64), np.float32)
    dataset = Dataset(values, ids, starts=64.0 * np.arange(count), window=("64", "64"))
    path = write(tmp_path, dataset, np.arange(count) % 3)
    assert path.stat().st_size < 10_000_000
    page = visit(path)
    page.fill("#search", ids[-1])
    page.keyboard.press("Enter")
    y = drawn(page)[1]
    assert (min(y), max(y)) == pytest.approx((values[-1].min(), values[-1].max()), abs=0.02)
    assert "of its 64 points" in page.inner_text("#viewer-about")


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


def test_a_saved_explanation_gives_the_same_bytes(tmp_path):
    values, clusters = groups("level")
    dataset = Dataset(values, numbered(120))
    explanation_of(dataset, clusters).save(tmp_path / "saved.npz")
    write_report(tmp_path / "again.html", dataset, Explanation.load(tmp_path / "saved.npz"))
    assert (tmp_path / "again.html").read_bytes() == write(tmp_path, dataset, clusters).read_bytes()


def test_drawing_imports_no_heavy_library():
    code = "import sys, workflow.steps.report.clusters\n"
    code += "assert not {'torch', 'matplotlib', 'plotly'} & {*sys.modules}"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=False).returncode == 0
