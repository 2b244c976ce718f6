"""The parser of times, zones, and the matching of new data by the clock. All data are simulated."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from cdflib import cdfepoch

import dtc
from dtc.data.alignment import Alignment, comparable
from dtc.data.clock import as_text, in_words, wall_clock, zoned
from dtc.data.dataset import Dataset, numbered
from dtc.data.series import stretch, z_normalize
from dtc.data.space.tt2000 import from_datetime64
from dtc.data.tables.layout import Layout
from dtc.data.tables.read import read_recording, read_table
from dtc.data.times import UnreadableTime, parse_times
from dtc.errors import InputError

SPELLINGS = {
    "2016-10-31T12:06:34": "",
    "2016-305T12:06:34.000": "",
    "2016/10/31 12:06:34": "",
    "2016-10-31/12:06:34": "",
    "2016-10-31-12-06-34": "",
    "20161031T120634": "",
    "20161031120634": "",
    "31.10.2016 12:06:34,000": "",
    "31-10-2016 12:06:34.000.000": "",
    "10/31/2016 12:06:34 PM": "",
    "Monday, October 31st, 2016 12:06:34": "",
    "Mon Oct 31 12:06:34 2016": "",
    "31-Oct-16 12:06:34": "",
    "2016-10-31T12:06:34Z": "UTC",
    "20161031T120634Z": "UTC",
    "Mon, 31 Oct 2016 12:06:34 GMT": "UTC",
    "2016-10-31 07:06:34 EST": "-05:00",
    "10/31/2016 8:06:34 am EDT": "-04:00",
    "2016-10-31 14:06:34 UTC+2": "+02:00",
    "2016-10-31T17:36:34+0530": "+05:30",
    "2016-10-31 08:36:34-03:30": "-03:30",
}
MOMENT = np.datetime64("2016-10-31T12:06:34")


@pytest.mark.parametrize(("text", "zone"), SPELLINGS.items())
def test_spellings(text, zone):
    times = parse_times([text, "", None], instants=True)
    assert (times.values[0], times.zone) == (MOMENT, zone)
    assert np.isnat(times.values[1:]).all()


def test_spellings_may_differ_from_row_to_row():
    texts = [
        text for text, zone in SPELLINGS.items() if zone in ("", "UTC") and "10/31" not in text
    ]
    assert (parse_times(texts).values == MOMENT).all()


@pytest.mark.parametrize(
    "text",
    [
        "2016-02-30 10:00",
        "2015-366T10:00",
        "2016-10-31 25:00",
        "2016-10-31 10:61",
        "2016-10-31 13:00 pm",
        "2016-10-31T23:59:60",
        "2016-10-31 10:00 IST",
        "2016-10-31 10:00 noon",
        "2016-10-31 10:00+99:00",
        "9999-12-31 00:00",
        "soon",
    ],
)
def test_what_is_no_time_is_refused_with_its_row(text):
    cells = ["2016-01-01 00:00"] * 2 + [text]
    for given in (cells, pd.Categorical(cells), pd.array(cells, "string[pyarrow]")):
        with pytest.raises(UnreadableTime, match="cannot read") as caught:
            parse_times(given, instants=True)
        assert caught.value.row == 2


@pytest.mark.parametrize("form", ["2001-{}T10:30:02 or so", "{}:10:30:02:612", "{0} 10h{0}"])
def test_times_that_cannot_be_read_are_never_counted(form):
    frame = pd.DataFrame({"time": [form.format(day) for day in range(100, 130)], "x": 1.5})
    with pytest.raises(InputError, match=r"column 'time'.*cannot read"):
        read_recording(frame)


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
@pytest.mark.parametrize("dtype", ["int64", "Int64", "uint64", "float64"])
def test_unix_times_in_any_unit(unit, dtype):
    for start in np.random.default_rng(0).integers(6 * 10**8, 2 * 10**9, 10):
        dates = (start + 64 * np.arange(50)).astype("M8[s]")
        counts = pd.Series(dates.astype(f"M8[{unit}]").astype(np.int64)).astype(dtype)
        times = parse_times(counts, "time")
        assert times.zone == "UTC"
        np.testing.assert_array_equal(times.values, dates)


def test_cdf_times_agree_with_cdflib():
    counts = np.random.default_rng(0).integers(10**17, 9 * 10**17, 100)
    text = cdfepoch.encode_tt2000(counts)
    np.testing.assert_array_equal(from_datetime64(parse_times(text).values), counts)
    for times in (parse_times(counts, "Epoch"), parse_times(counts, date_format="tt2000")):
        np.testing.assert_array_equal(times.values, np.array(text, "M8[ns]"))
    with pytest.raises(InputError, match="may be nanoseconds since 1970, or TT2000"):
        parse_times(counts[counts > 6e17], "time")
    assert (
        parse_times([float(cdfepoch.compute_epoch([2016, 10, 31, 12, 6, 34, 0]))]).values[0]
        == MOMENT
    )


def test_a_leap_second_keeps_its_samples_in_order():
    counts = cdfepoch.compute_tt2000([2016, 12, 31, 23, 59, 58, 0, 0, 0]) + 10**9 // 4 * np.arange(
        20
    )
    text = [f"2016-12-31T23:59:{58 + j / 4:06.3f}" for j in range(12)]
    text += [f"2017-01-01T00:00:{j / 4:06.3f}" for j in range(8)]
    for times in (parse_times(text), parse_times(counts, "Epoch")):
        assert np.abs(from_datetime64(times.values) - counts).max() <= 1000
        assert (np.diff(times.values) > np.timedelta64(0)).all()


def test_a_date_beyond_the_range_of_nanoseconds_is_refused():
    with pytest.raises(UnreadableTime, match="outside the years"):
        parse_times(np.array(["2020-01-01", "9999-12-31"], "M8[D]"))


def test_a_list_of_events_is_never_guessed_at():
    days = ["01/02/2017 10:00", "01/03/2017 10:00"]
    with pytest.raises(InputError, match="day or the month first"):
        parse_times(days, instants=True)
    assert as_text(parse_times([*days, "31/03/2017"], instants=True).values)[0][:7] == "2017-02"
    assert parse_times([1.5], instants=True).values[0] == np.datetime64(1500, "ms")


@pytest.mark.parametrize(
    "form", ["%Y-%m-%d %H:%M:%S %Z", "%Y-%m-%dT%H:%M:%S%z", "%d.%m.%Y %H:%M%z"]
)
@pytest.mark.parametrize(
    ("zone", "start"),
    [
        ("America/Chicago", "2021-11-05"),
        ("Europe/Oslo", "2021-03-26"),
        ("Pacific/Auckland", "2021-04-01"),
    ],
)
def test_a_file_across_a_change_of_the_clocks_keeps_every_instant(tmp_path, form, zone, start):
    utc = [
        datetime.fromisoformat(start).replace(tzinfo=UTC) + timedelta(hours=j) for j in range(96)
    ]
    local = [time.astimezone(ZoneInfo(zone)) for time in utc]
    rows = [f"{time:{form}},{j}.5\n" for j, time in enumerate(local)]
    (tmp_path / "log.csv").write_text("time,x\n" + "".join(rows))
    for layout in (Layout(), Layout(date_format=form)):
        found = read_recording(tmp_path / "log.csv", layout)
        np.testing.assert_array_equal(found.values[0, 0], np.arange(96) + 0.5)
        assert list(as_text(found.times, found.zone)) == [time.isoformat(" ") for time in local]
        assert found.zone in found.description


def test_a_zone_may_stand_in_a_column_of_times_of_day():
    times = pd.date_range("2021-11-06", periods=72, freq="h", tz="America/New_York")
    frame = pd.DataFrame({"date": times.strftime("%m/%d/%Y"), "time": times.strftime("%X %Z")})
    found = read_recording(frame.assign(x=np.arange(72) + 0.5))
    assert list(zoned(found.times, found.zone).astype(str)) == list(times.astype(str))


def test_short_windows_never_merge_the_hour_that_comes_twice():
    times = pd.date_range("2021-11-07", periods=24, freq="10min", tz="America/New_York")
    found = dtc.windows(pd.Series(np.arange(24.0), times), "1h")
    assert list(found.ids) == [str(time) for time in times[::6]]
    np.testing.assert_array_equal(found.values.ravel(), np.arange(24))


@pytest.mark.parametrize("step", ["D", "B", "MS"])
def test_local_days_and_months_stay_even_in_summer_time(step):
    times = pd.date_range("2021-01-01", periods=120, freq=step, tz="Australia/Sydney")
    found = dtc.read_table(pd.Series(np.arange(120.0), times).drop(times[[30, 100]]))
    assert list(zoned(found.times, found.zone)) == list(times)


def test_a_model_of_format_2_cuts_utc_days_as_it_did_beside_local_dates():
    times = pd.date_range("2021-03-20", periods=24 * 30, freq="h", tz="UTC")
    dates = times.tz_convert("Australia/Melbourne").strftime("%Y-%m-%d")
    frame = pd.DataFrame({"time": times, "date": dates, "x": np.arange(720) + 0.5})
    stored = Alignment.of(dtc.windows(frame[["time", "x"]], "1d")).to_arrays()
    del stored["rules"]  # which format 2 did not have
    days = dtc.read_table(frame, Alignment.from_arrays(stored).reading(dtc.Layout()))
    np.testing.assert_array_equal(days.values.ravel(), frame["x"])


def test_days_end_where_a_column_of_local_dates_changes():
    times = pd.date_range("2021-03-20", periods=24 * 30, freq="h", tz="Australia/Melbourne")
    frame = pd.DataFrame({"time": times.tz_convert("UTC"), "x": times.hour + 0.5})
    dated = dtc.windows(frame.assign(date=times.strftime("%Y-%m-%d")), "1d")
    for found in (dated, dtc.windows(frame, "1d", zone="Australia/Melbourne")):
        assert found.ids[0] == "2021-03-20"
        assert np.nanmax(np.abs(found.values - np.arange(24) - 0.5)) == 0
    with pytest.raises(InputError, match="unknown zone 'Melbourne'"):
        Layout(zone="Melbourne")


def test_windows_without_samples_are_named():
    hourly = pd.Series(1.5, pd.date_range("2024-03-01", periods=120, freq="h"))
    found = dtc.windows(hourly.drop(hourly.index[24:70]), "1d")
    assert found.left_out == {"2024-03-02": "no samples", "2024-03-03": "under half observed"}


def clocks(times):
    """Twelve series that tell the local hour of the week, each at its own level."""
    hours = 24 * times.day_of_week + times.hour
    return pd.DataFrame({f"meter {j}": hours + 1000.5 * j for j in range(12)}, times)


def saved(dataset):
    return Alignment.from_arrays(Alignment.of(comparable(dataset).dataset).to_arrays())


@pytest.mark.parametrize(
    ("start", "weeks", "zone"),
    [
        ("2024-02-05 12:00", 4, "America/New_York"),
        ("2024-05-16 07:00", 3, "UTC"),
        ("2024-01-18", 5, "Asia/Tokyo"),
        ("2023-06-04 01:00", 4, None),
    ],
)
def test_another_period_is_matched_by_time_of_day_and_of_week(start, weeks, zone):
    def period(start, weeks):
        return clocks(pd.date_range(start, periods=168 * weeks, freq="h", tz="America/New_York"))

    fitted, new = read_table(period("2024-01-01", 4)), period(start, weeks)
    new = read_table(new.tz_convert(zone) if zone else new.tz_localize(None))
    kept = saved(fitted).match(new)
    np.testing.assert_array_equal(kept.dataset.values, fitted.values)
    np.testing.assert_array_equal(kept.on_given_steps(fitted.values[:, 0]), new.values[:, 0])


def test_series_from_different_weeks_are_each_matched():
    fitted = read_table(clocks(pd.date_range("2024-01-01", periods=168, freq="h")))
    starts = pd.date_range("2024-03-01", periods=12, freq="205h")
    new = [clocks(pd.date_range(t, periods=168, freq="h")).iloc[:, j] for j, t in enumerate(starts)]
    np.testing.assert_array_equal(
        saved(fitted).match(read_table(new)).dataset.values, fitted.values
    )


def test_another_year_is_matched_by_month():
    def year(start):
        times = pd.date_range(start, periods=24, freq="MS")
        return read_table(pd.DataFrame({f"shop {j}": times.month + j / 2 for j in range(9)}, times))

    matched = saved(year("2010-01")).match(year("2019-08")).dataset
    np.testing.assert_array_equal(matched.values, year("2010-01").values)


def test_days_are_the_models_days_in_whatever_zone_they_come():
    times = pd.date_range("2024-01-01", periods=24 * 28, freq="h", tz="America/New_York")
    local = clocks(times)["meter 0"]
    fitted, utc = dtc.windows(local, "1d"), local.tz_convert("UTC")
    model = saved(fitted)
    again = model.match(read_table(utc, model.reading(Layout()))).dataset
    np.testing.assert_array_equal(again.values, fitted.values)
    assert list(again.ids) == list(fitted.ids)
    cut_in_utc = model.match(dtc.windows(utc, "1d")).dataset
    np.testing.assert_array_equal(cut_in_utc.values[:-1], fitted.values[:-1])


def test_a_winters_offset_does_not_move_a_summers_days():
    winter, summer = (
        clocks(pd.date_range(start, periods=336, freq="h", tz=offset))["meter 0"]
        for start, offset in (("2024-01-01", "-05:00"), ("2024-07-01", "-04:00"))
    )
    model = saved(fitted := dtc.windows(winter, "1d"))
    found = model.match(read_table(summer, model.reading(Layout()))).dataset
    np.testing.assert_array_equal(found.values, fitted.values)


def test_a_model_of_cycles_takes_any_length_with_its_place_on_the_clock():
    times = pd.date_range("2024-01-01", periods=2000, freq="h", tz="Asia/Kolkata")
    model = replace(saved(read_table(clocks(times[:672]))), any_length=True)
    model = Alignment.from_arrays(model.to_arrays())
    new = model.match(read_table(clocks(times[900:]).tz_convert("UTC"))).dataset
    np.testing.assert_array_equal(new.clock_seconds()[0] // 3600 % 168, new.values[0, 0])


@pytest.mark.parametrize("count", [6, 40, 700])
def test_a_saved_alignment_holds_no_series(count):
    random = np.random.default_rng(count)
    values = random.normal(size=(count, 1, 200)) * random.lognormal(0, 4, (count, 1, 1))
    templates = saved(Dataset(values, numbered(count), times=np.arange(200.0))).reference.values
    assert np.abs(np.corrcoef(templates[:, 0], values[:, 0])[: len(templates), -count:]).max() < 0.7


@pytest.mark.parametrize("bursts", [False, True])
def test_uneven_series_keep_their_own_samples(bursts):
    random, series = np.random.default_rng(0), {}
    for j in range(12):
        days = random.uniform(0, 100 if j == 0 else 3000, 20 + j)
        days = np.add.outer(days, [0, 0.01, 0.02]).ravel() if bursts else days
        series[f"star {j}"] = pd.Series(random.normal(size=len(days)), pd.Index(days, name="time"))
    dataset = comparable(read_table(series)).dataset
    found = Dataset.from_arrays(dataset.take(np.arange(12)[::-1]).to_arrays())
    for name, times, values in zip(found.ids, found.sample_times, found.sample_values, strict=True):
        given = series[name].sort_index()
        np.testing.assert_array_equal(times[~np.isnan(times)], given.index)
        np.testing.assert_array_equal(values[0, : len(given)], given)
    assert read_table(clocks(pd.date_range("2024", periods=50))).sample_times is None


def test_blocks_are_stretched_as_each_series_would_be():
    random = np.random.default_rng(0)
    values, lengths = random.normal(size=(30, 2, 60)), random.integers(10, 61, 30)
    values[(random.random(values.shape) < 0.3) | (np.arange(60) >= lengths[:, None, None])] = np.nan
    found = stretch(values, 20, lengths[:, None, None])
    for row, channel in np.ndindex(30, 2):
        own = pd.Series(values[row, channel, : lengths[row]]).interpolate(limit_direction="both")
        longer = np.interp(np.linspace(0, len(own) - 1, 20), own.index, own)
        shorter = own.to_numpy().repeat(20).reshape(20, -1).mean(axis=1)
        np.testing.assert_allclose(found[row, channel], shorter if len(own) > 20 else longer)


def test_arrays_and_tensors_are_z_scored_alike():
    import torch
    from scipy.stats import zscore

    x = np.random.default_rng(0).normal(5, 3, (4, 2, 30))
    for found in (z_normalize(x), z_normalize(torch.from_numpy(x)).numpy()):
        np.testing.assert_allclose(found, zscore(x, axis=-1))


def test_durations_in_words():
    words = {0.25: "250 milliseconds", 1: "1 second", 1.9: "1.9 seconds", 5400: "90 minutes"}
    words |= {86_400: "1 day", 604_800: "7 days", 8e8: "25.4 years"}
    assert {seconds: in_words(seconds) for seconds in words} == words


def test_the_wall_clock_of_an_offset():
    assert wall_clock(np.array([MOMENT]), "+03:00")[0] == MOMENT + np.timedelta64(3, "h")
