from itertools import combinations

import numpy as np
import pytest

from dtc.data.mms.field import Segment
from dtc.data.mms.grid import RATE, STEP
from dtc.data.mms.simulate import turbulence, write_cdf
from dtc.data.mms.times import SECOND, parse_utc
from dtc.errors import InputError
from dtc.scan.candidates import CANDIDATE, read_candidates, strongest_apart
from dtc.scan.detect import find_pulses
from dtc.scan.results import Scan
from workflow.steps.scan import day as scan_day
from workflow.steps.scan import merge as merge_scan
from workflow.steps.scan import report as report_scan
from workflow.study.data.inject import bipolar_pulse
from workflow.study.scan_plan import plan_scan

MIDNIGHT = parse_utc("2016-12-04")


def calm(seconds, rate=RATE, seed=0):
    """A simulated field with 0.5 nT of turbulence. At the subsolar point, B_N is column 0."""
    return turbulence(seconds * rate, rate, np.random.default_rng(seed)) / 4


def pulse(field, second, sigma=4, amplitude=10, rate=RATE):
    field[:, 0] += amplitude * bipolar_pulse(len(field), second * rate, sigma * rate)
    return field


def search(field):
    time = np.arange(len(field)) * STEP
    return find_pulses(Segment(time, field[:, ::-1], np.zeros_like(field)))


def run_scan(folder, out, **settings):
    days = []
    for day in plan_scan({"folder": folder, **settings}).values():
        days.append(out / f"{day.name}.npz")
        scan_day.run(list(day.files), day.probe, day.start, day.end, days[-1])
    merge_scan.run(days, out / "candidates.csv")
    return days, read_candidates(out / "candidates.csv")


@pytest.mark.parametrize(("sigma", "amplitude"), [(1, 8), (3, -10), (7, 25), (18, -12)])
def test_a_pulse_is_found_once_and_measured(sigma, amplitude):
    (found,) = search(pulse(calm(900), 400, sigma, amplitude))
    assert found["time"] / SECOND == pytest.approx(400, abs=sigma / 3)
    assert found["duration"] == pytest.approx(4 * sigma, rel=0.2)
    assert found["peak_to_peak"] == pytest.approx(2 * abs(amplitude), rel=0.15)
    assert found["rising"] == (amplitude > 0)


def test_quiet_hours_give_no_candidates():
    assert len(search(calm(3 * 3600))) == 0
    assert len(search(np.full((2000, 3), 30.0))) == 0


@pytest.mark.parametrize("size", [20, 2000])
def test_steps_and_spikes_are_no_candidates(size):
    field = pulse(calm(2400), 2200, amplitude=5)
    seconds = np.arange(len(field)) / RATE
    field[:, 0] += size * (seconds > 200) - size * np.tanh((seconds - 600) / 5)
    field[:, 0] += size * (abs(seconds - 1000) < 10)  # out and back again
    field[1400 * RATE, 0] += size
    field[1800 * RATE : 1800 * RATE + 2, 0] += size, -size
    field[2215 * RATE, 0] += size  # beside the pulse, which it must not hide
    assert search(field)["time"] / SECOND == pytest.approx([2200], abs=1)


@pytest.mark.parametrize("seed", range(5))
def test_merging_leaves_no_overlap_and_drops_only_for_a_better_one(seed):
    rng = np.random.default_rng(seed)
    found = np.zeros(60, CANDIDATE)
    found["time"] = rng.integers(0, 600 * SECOND, 60)
    found["duration"], found["score"] = rng.uniform(3, 80, 60), rng.random(60)
    kept = found[strongest_apart(found)]

    def overlap(a, b):
        return abs(a["time"] - b["time"]) / SECOND < (a["duration"] + b["duration"]) / 2

    assert not any(overlap(a, b) for a, b in combinations(kept, 2))
    assert all(any(overlap(a, b) and b["score"] >= a["score"] for b in kept) for a in found)
    assert (np.diff(kept["score"]) <= 0).all()


@pytest.mark.parametrize("late", [-0.3, 0, 0.3, 20])
def test_a_pulse_at_midnight_is_listed_once(tmp_path, late):
    field = pulse(calm(1200), 600 + late)
    time = MIDNIGHT + (np.arange(len(field)) - 600 * RATE) * STEP
    for half in (time < MIDNIGHT, time >= MIDNIGHT):
        write_cdf(tmp_path, time[half], field[half])
    _, (row,) = run_scan(tmp_path, tmp_path)
    assert (parse_utc(row["time_utc"]) - MIDNIGHT) / SECOND == pytest.approx(late, abs=1)
    assert (row["polarity"], row["x_gsm_re"]) == ("negative-positive", "10.00")
    assert row["probe"] == "mms1 (simulated)"


def test_survey_and_burst_files_give_the_same_candidate(tmp_path):
    field = pulse(calm(300, 128), 150, rate=128)
    time = MIDNIGHT + 3600 * SECOND + np.arange(len(field)) * STEP // 8
    rows = []
    for mode, every in (("brst", 1), ("srvy", 8), ("srvy", 16)):
        folder = tmp_path / str(every)
        write_cdf(folder, time[::every], field[::every], mode=mode)
        rows += run_scan(folder, folder)[1]
    assert len(rows) == 3
    assert len({row["time_utc"] for row in rows}) == 1
    assert [float(row["score"]) for row in rows] == pytest.approx(
        [float(rows[0]["score"])] * 3, 0.05
    )


def test_gaps_are_skipped_counted_and_shown(tmp_path):
    field = pulse(pulse(calm(1200), 100), 1000, amplitude=20)
    field[300 * RATE : 400 * RATE] = field[405 * RATE : 500 * RATE] = np.nan
    field[500 * RATE :, 0] += 40
    write_cdf(tmp_path, MIDNIGHT + np.arange(len(field)) * STEP, field)
    days, rows = run_scan(tmp_path, tmp_path, start="2016-12-04", end="2016-12-04T00:15")
    assert [round((parse_utc(row["time_utc"]) - MIDNIGHT) / SECOND) for row in rows] == [100]
    (day,) = Scan(days).days
    assert (day.scanned, day.skipped, day.too_short) == (700, 200, 5)
    seconds, snippet = Scan(days).snippet(0)
    assert seconds[snippet[:, 2].argmax()] == pytest.approx(4, abs=1)
    report_scan.run(days, tmp_path / "candidates.csv", 5, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "Scanned 11.7 min and skipped 3.3 min" in page
    assert "simulated" in page
    assert rows[0]["time_utc"] in page
    assert page.count("data:image/png") == page.count("<img") == 2


def test_a_quiet_scan_with_a_missing_day_still_reports(tmp_path):
    write_cdf(tmp_path, MIDNIGHT + np.arange(300 * RATE) * STEP, calm(300))
    days, rows = run_scan(tmp_path, tmp_path, start="2016-12-02", end="2016-12-05")
    assert rows == []
    report_scan.run(days, tmp_path / "candidates.csv", 5, tmp_path / "report.html")
    assert "0 candidates" in (tmp_path / "report.html").read_text()
    with pytest.raises(InputError, match="no valid mms1 FGM data"):
        merge_scan.run(days[:1], tmp_path / "none.csv")


def test_real_bursts_give_a_short_list_on_the_dusk_flank(shared, tmp_path):
    _, rows = run_scan(shared / "mms" / "cdf", tmp_path, start="2015-09-02", end="2015-09-03")
    assert 1 <= len(rows) <= 10
    assert all(float(row["y_gsm_re"]) > 9 and row["probe"] == "mms1" for row in rows)
