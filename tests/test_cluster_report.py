import base64
import csv
import io
import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from dtc.data.dataset import Dataset
from dtc.report import sketches
from dtc.report.clusters import scores, write_labels, write_report
from dtc.report.explanation import Explanation
from tests.conftest import ROOT

FACTS = {
    "recipe": "multiscale",
    "metric": "CID",
    "normalize": False,
    "seed": 0,
    "chosen": False,
    "stability": 0.5,
    "verdict": "Weak.",
    "variance": 0.5,
}


def page(folder, values, k, ids=None, labels=None, title="data", empty=0, **facts):
    """The report of a made-up explanation."""
    rng = np.random.default_rng(0)
    count = len(values)
    probabilities = np.pad(rng.dirichlet(np.ones(k), count), [(0, 0), (0, empty)])
    sample = np.arange(min(count, 1000))
    heat = np.where(np.isnan(values[sample, 0]), np.nan, rng.random(values[sample, 0].shape))
    points = rng.normal(size=(len(sample), 2))
    explanation = Explanation(probabilities, sample, points, sample, heat, FACTS | facts)
    ids = np.arange(count).astype(str) if ids is None else ids
    write_report(folder / "page.html", Dataset(values, ids, labels, title=title), explanation)
    return (folder / "page.html").read_text("utf-8"), probabilities


def noise(*shape):
    return np.random.default_rng(1).normal(size=shape)


def test_users_text_stays_text_and_the_page_is_self_contained(tmp_path):
    names = np.array([f'"><script>{number}</script>' for number in range(20)])
    html, _ = page(tmp_path, noise(20, 1, 30), 2, names, names, title=names[0])
    assert "<script" not in html
    assert "&lt;script&gt;" in html
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="([^"]*)', html))


def test_the_least_certain_series_come_first(tmp_path):
    html, probabilities = page(tmp_path, noise(40, 1, 30), 3)
    listed = re.findall(r"<tr>\s*<td>(\d+)</td>", html.split("Least certain")[1])
    assert listed == [str(row) for row in np.argsort(probabilities.max(axis=1))[:10]]
    assert "ARI" not in html


@pytest.mark.parametrize(
    ("shape", "k"), [((100_000, 1, 16), 3), ((1000, 7, 500), 70), ((30, 1, 50_000), 2)]
)
def test_the_page_is_bounded_in_size(tmp_path, shape, k):
    html, _ = page(tmp_path, noise(*shape), k, labels=np.arange(shape[0]).astype(str))
    assert len(html) < 2_000_000


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("normalize", [False, True])
def test_ragged_constant_and_empty_clusters_are_drawn(tmp_path, normalize):
    values = noise(30, 2, 700)
    values[:20, :, 300:] = values[3, 0, :9] = np.nan
    values[:, 1] *= 0
    html, _ = page(tmp_path, values, 2, empty=1, normalize=normalize)
    assert not re.search(r"\bnan\b", re.sub(r"base64,[^\"]*", "", html))
    assert html.count("<polygon") == 2 * 2 * 2


def test_quantiles_agree_with_numpy():
    rows = np.where(noise(41, 50) > 1, np.nan, noise(50, 41).T)
    expected = np.nanquantile(rows, (0.1, 0.5, 0.9), axis=0, method="nearest")
    np.testing.assert_array_equal(sketches.quantiles(rows, (0.1, 0.5, 0.9)), expected)


def test_a_spike_in_a_long_series_survives_drawing():
    values = np.zeros(100_000)
    values[75_001] = 1
    points = np.array([pair.split(",") for pair in sketches.line(values, (0, 1)).split()], int)
    assert points[points[:, 1] == 0, 0] == pytest.approx([750], abs=5)
    png = base64.b64decode(
        sketches.image(values[None], (0, 1), sketches.HEAT_COLOURS).split(",")[1]
    )
    pixels = np.array(Image.open(io.BytesIO(png)).convert("RGB"))[0]
    assert tuple(pixels[sketches.BINS * 3 // 4]) == sketches.HEAT_COLOURS[-1]


def test_ids_stay_as_typed_unless_a_spreadsheet_would_run_them(tmp_path):
    plain = ["007", "-5", "a,b", 'say "x"', "two\nlines", "a;=b", "Zoë", "NA"]
    formulas = ["=1+1", "+cmd", "-1+2", "@SUM(A1)"]
    write_labels(tmp_path / "a.csv", np.array(plain + formulas), np.full((12, 2), [0.25, 0.75]))
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))
    assert [row[0] for row in rows[1:]] == plain + [f"'{formula}" for formula in formulas]
    assert [float(cell) for cell in rows[1][1:]] == [1, 0.25, 0.75]


def test_series_without_a_label_are_not_scored():
    assert scores(np.array(["a", "a", "b", "b", ""]), np.array([0, 0, 1, 1, 0]))["ari"] == 1
    assert scores(np.array(["a", "a", ""]), np.array([0, 1, 0])) is None


def test_drawing_needs_neither_torch_nor_matplotlib():
    code = "import sys, workflow.steps.report_clusters\n"
    code += "assert not {'torch', 'matplotlib'} & {*sys.modules}"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=False).returncode == 0
