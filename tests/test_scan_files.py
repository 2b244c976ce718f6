"""The three ways to scan: the workflow's steps, `dtc scan` and `find_events`."""

import subprocess
import sys
from collections import namedtuple
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from dtc import find_events
from dtc.cli.main import main
from dtc.data.mms.grid import STEP
from dtc.data.mms.simulate import write_cdf
from dtc.data.mms.times import format_utc, parse_utc
from dtc.data.space.tt2000 import SECOND, from_datetime64
from dtc.errors import InputError
from tests import ropes
from workflow.steps.scan import day as day_step
from workflow.steps.scan import merge
from workflow.study.scan_plan import limits_of, plan_scan

MIDNIGHT = parse_utc("2016-12-04")
TIME = ropes.seconds(1200)
DATES = pd.Timestamp("2016-12-04") + pd.to_timedelta(TIME, "s")
RELEASED_COLUMNS = (
    "rank,time_utc,duration_s,peak_to_peak_nt,polarity,score,x_gsm_re,y_gsm_re,z_gsm_re,probe,"
)


class Quantity(np.ndarray):
    """Like astropy's, which pyspedas.get returns."""

    def __new__(cls, values, unit):
        made = np.asarray(values).view(cls)
        made.unit = unit
        return made


def gsm(*centres, time=TIME, seed=0, amplitude=10):
    """Simulated ropes of 16 s at the subsolar point, where L, M and N are z, -y and x."""
    field = ropes.turbulent(time, 0.5, np.random.default_rng(seed))
    field += sum(ropes.rope(time, centre, 16, amplitude, amplitude) for centre in centres)
    return field[:, ::-1] * [1, -1, 1]


def frame(*centres, **options):
    table = pd.DataFrame(gsm(*centres, **options), columns=["bx", "by", "bz"]).round(3)
    return table.set_index(DATES.rename("time"))[::16]


def cdf(folder, field, start=MIDNIGHT, **options):
    return write_cdf(folder / "fgm", start + np.arange(len(field)) * STEP, field, **options)


def workflow(folder, listed=None, **settings):
    days = []
    for name, day in plan_scan({"folder": folder / "fgm", **settings}).items():
        days.append(folder / f"{name}.npz")
        limits = limits_of(settings)
        day_step.run(list(day.files), *day[:2], days[-1], "_" in name, listed, **limits)
    merge.run(days, 5, folder / "report.html", listed)
    return pd.read_csv(folder / "candidates.csv"), (folder / "report.html").read_text()


def command(out, *arguments):
    assert main(["scan", *map(str, arguments), "--out", str(out)]) == 0
    return pd.read_csv(out / "candidates.csv"), (out / "report.html").read_text()


def centres(table):
    times = pd.to_datetime(table.time_utc) - pd.Timestamp("2016-12-04", tz="UTC")
    return sorted(times.dt.total_seconds())


@pytest.mark.parametrize("late", [-0.3, 0, 0.3, 20])
def test_a_rope_at_midnight_is_listed_once_and_alike_by_all_three(tmp_path, late):
    field = gsm(600 + late)
    files = cdf(tmp_path, field[:9600], MIDNIGHT - 600 * SECOND), cdf(tmp_path, field[9600:])
    table, _ = workflow(tmp_path)
    assert centres(table) == pytest.approx([late], abs=0.5)
    assert (tmp_path / "candidates.csv").read_text().startswith(RELEASED_COLUMNS)
    assert table.loc[0, ["x_gsm_re", "magnetopause_distance_re"]].tolist() == [10, -0.25]
    assert table.loc[0, ["probe", "near_edge"]].tolist() == ["mms1 (simulated)", False]
    assert command(tmp_path / "out", *files)[0].equals(table)
    arrays = find_events(DATES - pd.Timedelta("600s"), field, position=(10, 0, 0))
    assert centres(arrays) == centres(table)
    assert list(arrays) == list(table)
    assert arrays.score[0] == pytest.approx(table.score[0], abs=0.01)


def test_gaps_are_skipped_counted_and_shown(tmp_path):
    field = gsm(100, 1000)
    field[300 * 16 : 400 * 16] = field[405 * 16 : 500 * 16] = np.nan
    field[500 * 16 :, 0] += 40
    cdf(tmp_path, field)
    table, page = workflow(tmp_path, start="2016-12-04", end="2016-12-04T00:15")
    assert centres(table) == pytest.approx([100], abs=0.5)
    assert "Scanned 11.7 minutes of data in 2 stretches. Another 5 seconds came in pieces" in page
    assert "simulated" in page


def test_a_quiet_scan_with_a_missing_day_still_reports(tmp_path):
    cdf(tmp_path, gsm()[:4800])
    table, page = workflow(tmp_path, start="2016-12-02", end="2016-12-05")
    assert table.empty
    assert "0 candidates" in page
    assert "2 of the 3 days had none" in page
    with pytest.raises(InputError, match="no valid mms1 data"):
        merge.run([tmp_path / "2016-12-02.npz"], 5, tmp_path / "none.html")


def test_several_probes_give_one_row_an_event_with_the_delays(tmp_path):
    cdf(tmp_path, gsm(300, 900, amplitude=14), probe="mms1")
    cdf(tmp_path, gsm(300.4, seed=1), probe="mms2")
    cdf(tmp_path, gsm(298.5, seed=2, amplitude=2.3), probe="mms3")  # too faint to be listed
    cdf(tmp_path, gsm(300, seed=3, amplitude=-10), probe="mms4")  # of the other polarity
    table, _ = workflow(tmp_path, probe="all")
    assert command(tmp_path / "out", tmp_path / "fgm")[0].equals(table)
    assert sorted(table.seen_by) == ["mms1", "mms1, mms2, mms3", "mms4"]
    delays = table.set_index("seen_by").filter(like="delay").loc["mms1, mms2, mms3"]
    assert list(delays) == pytest.approx([0, 0.4, -1.5, np.nan], abs=0.35, nan_ok=True)


def test_delays_are_finer_than_the_samples():
    field = {
        name: (TIME, ropes.AMBIENT + ropes.rope(TIME, 600 + delay, 8, amplitude))
        for name, delay, amplitude in [("a", 0, 12), ("b", 0.025, 10), ("c", -0.77, 10)]
    }
    (row,) = find_events(field, normal=(0, 0, 1)).itertuples()
    assert (row.delay_b_s, row.delay_c_s) == pytest.approx((0.025, -0.77), abs=0.005)


def test_a_list_is_sorted_into_found_missed_and_new(tmp_path):
    cdf(tmp_path, gsm(200, 600, 1000))
    (tmp_path / "mine.csv").write_text(
        "My FTEs\nStart;End;Label\n"
        "2016-12-04 00:03:10;2016-12-04 00:03:17;1\n"
        "2016-12-04 00:06:00;2016-12-04 00:06:30;1\n"
        "2016-12-04 00:09:50;2016-12-04 00:10:10;0\n"
        "2016-12-05 00:00:00;2016-12-05 00:00:20;1\n"
    )
    table, page = workflow(tmp_path, tmp_path / "mine.csv")
    assert list(table.sort_values("time_utc").status) == ["found", "new", "new"]
    outcome = pd.read_csv(tmp_path / "listed.csv")
    assert list(outcome.status) == ["found", "missed", "not scanned"]
    assert outcome["rank"][0] == table.set_index("status")["rank"]["found"]
    assert "1 found, 1 missed, and 1 not scanned; 2 candidate(s) are new" in page
    command(tmp_path / "out", tmp_path / "fgm", "--listed", tmp_path / "mine.csv")
    assert pd.read_csv(tmp_path / "out" / "listed.csv").equals(outcome)
    times = ["2016-12-04T00:10:10", "2016-12-04T00:12:00"]
    for listed in times, pd.DataFrame({"centre": pd.to_datetime(times, utc=True)}):
        status = find_events(tmp_path / "fgm", listed=listed).status
        assert sorted(status) == ["found", "missed", "new", "new"]


@pytest.mark.parametrize(
    ("heading", "own", "other"),
    [
        ("probe", "thb", "thc"),
        ("S/C", "THEMIS B", "C2"),
        ("sc", "b", "c"),
        ("series", "thb_1", "thc_1"),
    ],
)
def test_another_spacecrafts_events_are_not_scanned(heading, own, other):
    times = ["2016-12-04 00:05:00", "2016-12-04 00:10:00"] * 2
    listed = pd.DataFrame({heading: [own, own, other, other], "time": times})
    found = find_events({"thb": frame(300)}, normal=(1, 0, 0), listed=listed)
    assert list(found.status) == ["found", "missed", "not scanned", "not scanned"]
    # A table that is named after no spacecraft may be of any.
    found = find_events(frame(300), normal=(1, 0, 0), listed=listed[:2])
    assert list(found.status) == ["found", "missed"]


def test_a_folder_holds_one_scans_files_and_keeps_the_users_own_list(tmp_path):
    data = {"data": frame(300), "normal": (1, 0, 0), "as_result": True}
    find_events(**data, listed=["2016-12-04 00:05:00"]).write(tmp_path)
    assert (tmp_path / "listed.csv").exists()
    result = find_events(**data)
    result.write(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["candidates.csv", "report.html"]
    (tmp_path / "listed.csv").write_text("time\n2016-12-04 00:05:00\n")
    result.write(tmp_path)
    assert (tmp_path / "listed.csv").exists()
    b_n = result.plot().axes[2].lines[0].get_ydata()
    assert np.ptp(b_n) == pytest.approx(result.table.peak_to_peak_nt[0], abs=0.5)


def test_the_range_of_durations_is_an_option_and_a_setting(tmp_path):
    field = gsm(300) + ropes.rope(TIME, 800, 80)[:, ::-1] * [1, -1, 1]
    path = cdf(tmp_path, field)
    table, page = workflow(tmp_path, min_duration="1min", max_duration=120)
    assert centres(table) == pytest.approx([800], abs=2)
    assert "lasting from 60 s up to 120 s" in page
    assert command(tmp_path / "out", path, "--min-duration=60", "--max-duration=2min")[0].equals(
        table
    )


def test_a_table_gives_the_same_however_it_is_saved(tmp_path):
    table = frame(300, 900)
    expected = find_events(table, normal=(1, 0, 0))
    assert centres(expected) == pytest.approx([300, 900], abs=0.5)
    seconds = (table.index - pd.Timestamp(0)).total_seconds()
    versions = [
        table.to_csv(),
        table[::-1].to_csv(sep=";", decimal=","),
        table[["bz", "bx", "by"]].rename(columns=lambda name: f"{name.upper()}_GSM (nT)").to_csv(),
        table.assign(bt=np.linalg.norm(table, axis=1)).to_csv(),
        table.set_index(seconds).to_csv(index_label="time"),
    ]
    for text in versions:
        (tmp_path / "probe.csv").write_text(text)
        assert find_events(tmp_path / "probe.csv", normal="1,0,0").equals(expected)
    table.assign(x_km=63712.0, y_km=0.1, z_km=0.1).to_csv(tmp_path / "placed.csv")
    placed, _ = command(tmp_path, tmp_path / "placed.csv")
    assert (list(placed.score), list(placed.x_gsm_re)) == (list(expected.score), [10, 10])


def test_tables_that_continue_are_joined_and_simultaneous_ones_are_probes(tmp_path):
    table = frame(600)
    table[:598].to_csv(tmp_path / "part1.csv")
    table[598:].to_csv(tmp_path / "part2.csv")
    parts = [tmp_path / "part2.csv", tmp_path / "part1.csv"]
    assert centres(command(tmp_path, *parts, "--normal=1,0,0")[0]) == pytest.approx([600], abs=1)
    probes = [tmp_path / "=b<i>_20161204.csv", tmp_path / "thc_20161204.csv"]
    table.to_csv(probes[0])
    (-frame(603, seed=1, amplitude=7) * [1, 1, -1]).to_csv(probes[1])
    found, page = command(tmp_path, *probes, "--normal=1,0,0", "--normal=-1,0,0")
    assert (list(found.probe), list(found.seen_by)) == (["'=b<i>"], ["'=b<i>, thc"])
    assert found.delay_thc_s[0] == pytest.approx(3, abs=0.3)
    assert "b<i>" not in page


def data_array(name, times, values, **said):
    """The parts of an xarray.DataArray that a scan uses."""
    coords = {"time": SimpleNamespace(values=np.asarray(times))}
    about = {"name": name, "dims": ("time", "v_dim"), "attrs": {"data_att": said}}
    return SimpleNamespace(coords=coords, values=values, **about)


def test_what_pyspedas_returns():
    field = gsm(600)
    field = np.column_stack([field, np.linalg.norm(field, axis=1)])
    field[2000], field[5000:5100] = -1e31, np.nan
    orbit = np.tile([63712.0, 0, 0, 63712], (40, 1))
    expected = find_events(
        data_array("mms2_fgm_b_gsm_srvy_l2", DATES, field),
        position=data_array("mms2_fgm_r_gsm_srvy_l2", DATES[::480], orbit),
    )
    assert centres(expected) == pytest.approx([600], abs=0.5)
    assert expected.loc[0, ["probe", "x_gsm_re"]].tolist() == ["mms2", 10]
    pair, seconds = namedtuple("variable", "times y"), 1480809600 + TIME
    found = find_events({"mms2": pair(seconds, field)}, position=pair(seconds[::480], orbit))
    assert found.equals(expected)
    with_units = (
        pair(DATES, Quantity(1000 * field, "pT")),
        pair(DATES[::480], Quantity(orbit, "km")),
    )
    assert find_events({"mms2": with_units[0]}, position=with_units[1]).equals(expected)
    turned = data_array("mms2_fgm_b_gse_srvy_l2", DATES, field, coord_sys="gsm", units="nT")
    assert find_events(turned, position=(10, 0, 0)).equals(expected)
    with pytest.raises(InputError, match="--frame GSE"):
        find_events(data_array("mms2_fgm_b_gse_srvy_l2", DATES, field), position=(10, 0, 0))


def test_times_are_right_across_a_leap_second():
    texts = ["1999-01-01T00:00:00.000", "2016-12-31T23:59:59.500", "2017-01-01T00:00:00.000"]
    times = from_datetime64(np.array(texts, "datetime64[ms]"))
    assert [format_utc(time) for time in times] == [f"{text}Z" for text in texts]
    assert times[2] - times[1] == 1.5 * SECOND


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"normal": None}, "--normal=X,Y,Z"),
        ({"normal": (0, 0, 0)}, "three numbers"),
        ({"normal": "1,0"}, "three numbers"),
        ({"min_score": 0}, "above 0"),
        ({"min_duration": "1h"}, "those of 1 to 300 s"),
        ({"min_duration": 20, "max_duration": 10}, "no pulse lasts from 20 to 10 s"),
        ({"frame": "MSO"}, "give the normal"),
        ({"field": Quantity(np.ones((100, 3)), "km / s")}, "is in km / s, and must be in nT"),
        ({"field": np.ones((100, 2))}, "three components"),
        ({"field": np.ones((99, 3))}, "100 times, but 99 samples"),
        ({"field": np.full((100, 3), 2e-8)}, "must be in nT"),
        ({"field": np.full((100, 3), np.nan)}, "fewer than two samples"),
        ({"data": np.arange(100) * 3600}, "samples 3,600 s apart"),
        ({"data": np.arange(100) // 20 * 60}, "lost their seconds"),
        ({"data": 1.4e10 + np.arange(100)}, "seconds since 1970"),
        ({"data": np.arange(100) / 100}, "must last 10 s"),
        ({"position": np.ones((5, 3))}, "position must be"),
    ],
)
def test_bad_arrays_are_refused_with_the_cause(change, message):
    with pytest.raises(InputError, match=message):
        find_events(**{"data": range(100), "field": np.ones((100, 3)), "normal": "1,0,0"} | change)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("b.csv", [], "b.csv: there is no position"),
        ("two.csv", ["--normal=1,0,0"], "two.csv: expected the field's three components"),
        ("b.csv", ["--normal=1,0,0"] * 2, "once for each"),
        ("absent.cdf", [], "absent.cdf: no such file"),
        ("text.cdf", [], "text.cdf cannot be read as a CDF"),
    ],
)
def test_bad_files_get_one_line_and_no_output(tmp_path, capsys, name, options, message):
    frame()[:60].to_csv(tmp_path / "b.csv")
    frame()[:60].drop(columns="bz").to_csv(tmp_path / "two.csv")
    (tmp_path / "text.cdf").write_text("no CDF")
    assert main(["scan", str(tmp_path / name), "-o", str(tmp_path / "out"), *options]) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_scan_loads_no_heavy_library(tmp_path):
    script = "import sys; from dtc.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    words = sys.executable, "-c", script, "scan", cdf(tmp_path, gsm(600)), "-o", tmp_path
    printed = subprocess.run(words, capture_output=True, text=True, check=True).stdout
    assert "1 candidate" in printed
    assert not {"torch", "matplotlib", "sklearn", "xarray"} & set(printed.split())


def test_real_bursts_give_few_candidates_that_chance_would_not(shared):
    table = find_events(shared / "mms" / "cdf")
    assert 3 <= (table.chance_per_hour < 1).sum() <= 20
    assert (table.magnetopause_distance_re.abs() < 3).all()
    assert table.time_utc[:15].dt.strftime("%H:%M:%S").eq("16:43:38").any()
