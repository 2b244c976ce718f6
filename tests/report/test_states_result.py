"""What is said of states, against plain pandas. The labels are given, so no fit is involved."""

import re

import numpy as np
import pandas as pd
import pytest

from dtc.data.dataset import Dataset, numbered
from dtc.data.tables.read import read_recording
from dtc.report.states_page import drawing
from dtc.report.states_result import StatesResult
from dtc.report.states_table import StateTable

NOISE = np.random.default_rng(0).normal(size=(16, 4000))
LABELS = np.repeat([0, 1, 0, 1], 1000)


def result(frame, labels):
    return StatesResult(read_recording(frame), np.asarray(labels))


def logged(seconds, labels):
    times = pd.Timestamp("2024-03-01 08:00+03:00") + pd.to_timedelta(seconds, "s")
    return pd.DataFrame({"x": NOISE[0, : len(labels)] + 5 * labels}, times)


def test_a_logger_that_slows_down_is_measured_by_the_clock():
    seconds = np.append(np.arange(3000), 3000 + 3 * np.arange(1000))
    states = result(logged(seconds, LABELS), LABELS).states
    assert states["share"].tolist() == pytest.approx([1 / 3, 2 / 3], abs=1e-5)
    assert states["visits"].tolist() == [2, 2]
    assert states["usual_visit_s"].tolist() == [1000, 2000]
    assert states["longest_visit_s"].tolist() == [1000, 3000]


def test_a_night_with_the_logger_off_is_no_visit(tmp_path):
    labels = np.repeat([0, 1, 1, 0], 1000)
    found = result(logged(np.arange(4000) + np.repeat([0, 86_400], 2000), labels), labels)
    assert found.states["share"].tolist() == [0.5, 0.5]
    assert found.states["longest_visit_s"].tolist() == [1000, 1000]
    assert found.table["start"][2] == pd.Timestamp("2024-03-02 08:33:20+03:00")
    found.write(tmp_path)
    assert "\n2024-03-02 08:33:20+03:00," in (tmp_path / "segments.csv").read_text()


def test_the_channels_that_change_rhythm_are_named_and_drawn():
    values, steps = NOISE.copy(), np.arange(4000)
    values[[3, 11]] = np.sin(2 * np.pi * steps / np.where(LABELS, 20, 50)) + 0.1 * NOISE[[3, 11]]
    found = result(pd.DataFrame(values.T, pd.to_datetime(steps, unit="s")).add_prefix("x"), LABELS)
    assert [sorted(names.split("; ")) for names in found.states["channels"]] == [["x11", "x3"]] * 2
    assert re.search(r"x3 repeats every 50(.1)? seconds", found.states["description"][0])
    assert "x3 repeats every 20 seconds" in found.states["description"][1]
    assert [axis.get_ylabel() for axis in found.plot().axes] == ["x3", "x11"]


def test_a_long_recording_is_a_band_with_whole_samples_at_each_change():
    values, labels = np.random.default_rng(0).normal(size=10**6), np.arange(10**6) // 400_000
    table = StateTable(Dataset(values[None, None], numbered(1)), labels)
    drawn = drawing(table, np.array([0]), 200_000)
    (first, last), (low, high) = (
        drawn["x"].astype(int).reshape(-1, 2).T,
        drawn["y"].reshape(-1, 2).T,
    )
    near = abs(first - 400_000) < 300
    assert drawn["thinned"] and near.sum() == 599
    assert (first == last)[near].all() and (low[near] == values[first[near]]).all()
    np.testing.assert_array_equal(high, np.maximum.reduceat(values, first))


def test_the_page_draws_every_state_and_zooms_to_a_segment(tmp_path, visit):
    hostile = "</script><img src=x onerror=alert(1)>"
    found = result(
        logged(np.arange(4000), LABELS).rename(columns={"x": hostile}),
        np.repeat([0, 1, 0, -1], 1000),
    )
    assert "For 25% of the time it is in none of the known states" in found.summary[1]
    found.report(tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    assert "None of the states" in page.inner_text(".cards")
    page.wait_for_selector("#excerpt-2 .js-line", state="attached")
    assert page.locator("#recording .js-line").count() == 4
    assert hostile in page.text_content("#recording")
    page.locator("#segments tbody tr").nth(1).evaluate("row => row.click()")
    start, end = page.evaluate("document.getElementById('recording').layout.xaxis.range")
    assert (start[11:16], end[11:16]) == ("08:12", "08:37")  # the file's own clock


def test_a_real_pump_as_pandas_sees_it(shared):
    frame = pd.read_csv(shared / "own/skab_valve.csv", sep=";", index_col=0, parse_dates=True)
    labels = frame.pop("anomaly").astype(int).to_numpy()
    frame = frame.drop(columns="changepoint")
    waits = -frame.index.to_series().diff(-1).dt.total_seconds().fillna(-1)
    table = StateTable(read_recording(frame), labels)
    np.testing.assert_allclose(table.shares, waits.groupby(labels).sum() / waits.sum())
    each_second = frame.assign(state=labels).resample("1s").ffill()
    medians = each_second.groupby("state").median()
    np.testing.assert_allclose(table.deciles[..., 1], medians, rtol=2e-3)
