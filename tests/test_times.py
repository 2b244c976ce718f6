"""Times and names, from the data to the model and on to new data. All series are simulated."""

import doctest

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import dtc
import dtc.data.windows
from dtc import DTC
from dtc.cli.main import main
from dtc.data.alignment import comparable
from dtc.data.dataset import Dataset
from dtc.data.tables.layout import Layout
from dtc.data.tables.read import read_table
from dtc.errors import InputError

TRUTH = np.arange(40) % 2
NAMES = [f"site {number}" for number in range(40)]
DAYS = pd.date_range("2020-01-01", periods=100, name="date")
HOURS = [f"{hour:02d}:00" for hour in range(24)]


def sines(steps=100, seed=0):
    """Periods of 10 and 40 steps, at random phases."""
    random = np.random.default_rng(seed)
    cycles = np.arange(steps) / np.where(TRUTH, 10, 40)[:, None] + random.random((40, 1))
    return np.sin(2 * np.pi * cycles) + random.normal(0, 0.1, (40, steps))


def days(weekend, seed=0):
    """Peaks at 8 and 17 on weekdays, and at 11 and 22 on weekends."""
    peaks = np.where(np.asarray(weekend, bool)[:, None], [11, 22], [8, 17])
    shapes = np.exp(-((np.arange(24) - peaks[..., None]) ** 2) / 3).sum(axis=1)
    return shapes + np.random.default_rng(seed).normal(0, 0.05, shapes.shape)


def as_long(frame):
    return frame.rename_axis(columns="id").melt(ignore_index=False).dropna().reset_index()


def agree(labels, truth=TRUTH):
    return adjusted_rand_score(truth, labels) == 1


def test_blank_last_hours_are_not_stretched():
    blank = pd.DataFrame(days(TRUTH, seed=1), NAMES, HOURS)
    blank.iloc[:12, 18:] = np.nan
    for model in (DTC().fit(blank), DTC().fit(pd.DataFrame(days(TRUTH), columns=HOURS))):
        assert agree(model.labels_)
        np.testing.assert_array_equal(model.predict(blank), model.labels_)
        np.testing.assert_array_equal(model.predict(blank[:2]), model.labels_[:2])
        np.testing.assert_array_equal(np.isnan(model.heatmap(blank)), blank.isna())


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize(("late", "start"), [(20, 55), (12, 20), (1, 60)])
def test_late_starts_are_not_clustered_in_any_layout(late, start, normalize):
    frame = pd.DataFrame(sines().T, DAYS, NAMES)
    frame.iloc[:start, :late] = np.nan
    model = DTC(normalize=normalize).fit(frame)
    assert agree(model.labels_)
    assert model.heatmap(frame).shape == (40, 100)
    for other in (frame.T, as_long(frame)):
        np.testing.assert_array_equal(DTC(normalize=normalize).fit(other).labels_, model.labels_)
        np.testing.assert_array_equal(model.predict(other), model.labels_)


@pytest.mark.parametrize("seed", range(20))
def test_making_series_comparable_twice_changes_nothing(seed):
    random = np.random.default_rng(seed)
    ends = np.sort(random.integers(0, 100, (40, 2)) * (random.random((40, 1)) < random.random()))
    blank = (np.arange(100) < ends[:, :1]) | (np.arange(100) > 99 - ends[:, 1:] // 3)
    values = np.where(blank | (random.random((40, 100)) < 0.3), np.nan, sines())
    once = comparable(Dataset(values[:, None], np.array(NAMES), times=DAYS.to_numpy())).dataset
    np.testing.assert_array_equal(comparable(once).dataset.values, once.values)
    assert sorted([*once.ids, *once.left_out]) == sorted(NAMES)


def test_uneven_times():
    random = np.random.default_rng(0)
    times = np.sort(random.random((40, 80)) ** random.uniform(0.5, 2, (40, 1)))
    values = np.sin(2 * np.pi * (TRUTH[:, None] + 1) * times)
    frame = pd.DataFrame({"id": np.repeat(NAMES, 80), "t": times.ravel(), "x": values.ravel()})
    assert agree(DTC().fit(frame).labels_)


def test_channels_are_matched_by_name(tmp_path):
    frame = as_long(pd.DataFrame(sines().T, DAYS, NAMES)).rename(columns={"value": "x"})
    frame["y"] = np.roll(sines(), 1, axis=0).ravel()
    DTC().fit(read_table(frame, Layout(value_columns="y,x"))).save(tmp_path / "model")
    model = DTC.load(tmp_path / "model")
    assert (model.channels_, list(model.ids_)) == (("y", "x"), NAMES)
    np.testing.assert_array_equal(model.times_, DAYS)
    for other in (frame, frame.rename(columns=str.upper).assign(z=1.5), read_table(frame)):
        np.testing.assert_array_equal(model.predict(other), model.labels_)
    with pytest.raises(InputError, match="needs the channel 'y', and these series have 'x', 'z'"):
        model.predict(frame.rename(columns={"y": "z"}))


def test_a_shorter_or_longer_recording_is_labelled_rightly_or_refused():
    bare, dated = DTC().fit(sines()), DTC().fit(pd.DataFrame(sines().T, DAYS, NAMES))
    for steps in (50, 200):
        new = sines(steps, seed=1)
        for model in (bare, dated):
            with pytest.raises(InputError, match=rf"{steps} steps.*Layout\(stretch=True\)"):
                model.predict(new)
        frame = pd.DataFrame(new.T, pd.date_range(DAYS[0], periods=steps), NAMES)
        np.testing.assert_array_equal(dated.predict(frame), dated.labels_)
    next_year = pd.DataFrame(sines(seed=1).T, DAYS + pd.Timedelta("364D"), NAMES)
    np.testing.assert_array_equal(dated.predict(next_year), dated.labels_)
    with pytest.raises(InputError, match="neither overlap nor last as long"):
        dated.predict(next_year[:50])
    slower = read_table(np.repeat(sines(), 2, axis=1), Layout(stretch=True))
    np.testing.assert_array_equal(bare.predict(slower), bare.labels_)


def test_what_pandas_users_hold():
    X = sines()
    frame = pd.DataFrame(X.T, DAYS, NAMES)
    expected = DTC().fit(X).labels_
    series = {name: frame[name] for name in NAMES}
    for form in (
        frame,
        frame.tz_localize("Europe/Oslo").convert_dtypes(),
        frame.to_period(),
        as_long(frame),
        as_long(frame).set_index(["id", "date"]),
        frame.stack().rename_axis([None, None]),
        series,
        dict(iter(as_long(frame).groupby("id", sort=False))),
        list(series.values()),
        {name: one.to_frame("level") for name, one in series.items()},
        dict(zip(NAMES, X, strict=True)),
        pd.DataFrame(X, NAMES),
    ):
        model = DTC().fit(form)
        assert list(model.ids_) == NAMES
        np.testing.assert_array_equal(model.labels_, expected)
    frames = [one.to_frame("a").assign(b=-one) for one in series.values()]
    model = DTC().fit(frames)
    assert agree(model.labels_)
    assert (model.channels_, list(model.ids_)) == (("a", "b"), list(range(40)))
    numbered = as_long(frame.set_axis(range(100, 140), axis=1)).infer_objects()
    assert list(DTC().fit(numbered).ids_) == list(range(100, 140))


def test_a_day_by_hour_pivot_has_a_series_per_row():
    hourly = pd.Series(days(TRUTH).ravel(), pd.date_range("2020", periods=960, freq="h"))
    frame = pd.DataFrame({"day": hourly.index.normalize(), "hour": hourly.index.hour, "x": hourly})
    for pivot in (
        frame.pivot_table(index="day", columns="hour"),
        frame.pivot_table(index=hourly.index.date, columns="hour", values="x"),
        pd.DataFrame(days(TRUTH), DAYS[:40]),
    ):
        assert agree(DTC().fit(pivot).labels_)


@pytest.mark.parametrize(
    "data",
    [
        pd.DataFrame(sines().T, columns=[f"sensor {name}" for name in range(40)]),
        np.stack([sines()] * 12, axis=2),
    ],
)
def test_two_plausible_readings_are_refused_with_the_choice(data):
    with pytest.raises(InputError, match=r"read_table\(X, Layout\(layout='columns'\)\)"):
        DTC().fit(data)
    assert agree(DTC().fit(read_table(data, Layout(layout="columns"))).labels_)


def test_channels_last_and_masked_arrays():
    X = np.stack([sines(seed=seed) for seed in range(3)], axis=1)
    model = DTC().fit(X.swapaxes(1, 2))
    assert model.n_channels_ == 3
    np.testing.assert_array_equal(model.predict(X), model.labels_)
    hidden = np.random.default_rng(0).random(X.shape) < 0.05
    masked = np.ma.masked_equal(np.where(hidden, -9999, X), -9999)
    expected = model.predict_proba(np.where(hidden, np.nan, X))
    for form in (masked, list(masked)):
        np.testing.assert_array_equal(model.predict_proba(form), expected)
    assert agree(model.predict([one.T[: 95 + row % 5] for row, one in enumerate(X)]))


def test_an_empty_series_keeps_its_place_and_stops_nothing(tmp_path):
    frame = pd.DataFrame(sines().T, DAYS, NAMES).assign(**{NAMES[3]: np.nan})
    with pytest.warns(UserWarning, match=r"left out series 'site 3' \(no values\)"):
        model = DTC().fit(frame)
        np.testing.assert_array_equal(model.predict(frame), model.labels_)
        assert np.isnan(model.transform(frame)).any(axis=1).nonzero()[0].tolist() == [3]
    assert model.labels_[3] == -1
    assert agree(np.delete(model.labels_, 3), np.delete(TRUTH, 3))
    with pytest.warns(UserWarning, match="'site 3'"):
        listed = model.predict([frame[name].dropna() for name in NAMES])
    np.testing.assert_array_equal(listed, model.labels_)
    model.save(tmp_path / "model")
    assert DTC.load(tmp_path / "model").left_out_ == {"site 3": "no values"}


def test_the_docstring_example():
    assert doctest.testmod(dtc.data.windows) == (0, 4)


@pytest.mark.parametrize(
    ("size", "rule", "step"),
    [
        ("1d", "D", "h"),
        ("1w", "W-MON", "D"),
        ("90s", "90s", "10s"),
        ("1mo", "MS", "D"),
        ("1y", "YS", "MS"),
        ("1y", "YS", "W"),
    ],
)
def test_windows_agree_with_pandas(size, rule, step):
    times = pd.date_range("2019-03-07 05:00", periods=400, freq=step)
    recording = pd.Series(np.random.default_rng(0).normal(size=400), times).drop(
        times[[50, 51, 99]]
    )
    found = dtc.windows(recording, size)
    groups = dict(iter(recording.resample(rule, label="left", closed="left")))
    assert sorted(pd.to_datetime([*found.ids, *found.left_out])) == list(groups)
    assert len(found.left_out) <= 2
    for start, values in zip(found.starts, found.values[:, 0], strict=True):
        np.testing.assert_allclose(values[np.isfinite(values)], groups[pd.Timestamp(start)])


@pytest.mark.parametrize("start", ["2021-03-26", "2021-10-29"])
def test_windows_keep_local_hours_when_the_clocks_change(tmp_path, start):
    times = pd.date_range(start, periods=96, freq="h", tz="Europe/Berlin", name="time")
    recording = pd.Series(times.hour + 0.5, times, name="x")
    recording.to_csv(tmp_path / "offsets.csv")
    apart = pd.DataFrame({"day": times.strftime("%d.%m.%Y"), "hr": times.hour, "x": recording})
    apart.to_csv(tmp_path / "apart.csv", index=False)
    for source in (recording, tmp_path / "offsets.csv", tmp_path / "apart.csv"):
        found = dtc.windows(source, "1d")
        assert list(found.ids) == list(pd.date_range(start, periods=4).astype(str))
        assert np.nanmax(np.abs(found.values - np.arange(24) - 0.5)) == 0
        assert np.isnan(found.values).sum() == 1


def test_windows_in_steps_and_with_a_hop():
    found = dtc.windows(np.arange(100.0), 20, hop=10)
    expected = np.lib.stride_tricks.sliding_window_view(np.arange(100.0), 20)[::10]
    np.testing.assert_array_equal(found.values[:, 0], expected)
    assert list(found.ids[:2]) == ["0", "10"]
    two = dtc.windows(as_long(pd.DataFrame(sines()[:2].T, DAYS, ["a", "b"])), "1w")
    assert (two.ids[0], two.ids[-1]) == ("a / 2019-12-30", "b / 2020-04-06")


@pytest.mark.parametrize(
    ("size", "message"),
    [
        ("5m", "cannot read '5m'"),
        ("0", "cannot read"),
        ("1d", "give the window in steps"),
        (2, "at least 3"),
    ],
)
def test_bad_windows(size, message):
    with pytest.raises(InputError, match=message):
        dtc.windows(np.arange(100.0), size)


def test_predict_cuts_a_new_recording_as_the_fit_did(tmp_path):
    times = pd.date_range("2024-01-01", periods=24 * 42, freq="h", name="time")
    weekend = times[::24].day_of_week > 4
    frame = pd.DataFrame({"count": days(weekend).ravel(), "wind": 3.5 + times.day}, times)
    frame[: 24 * 28].to_csv(tmp_path / "old.csv")
    frame[24 * 28 :].to_csv(tmp_path / "new.csv")
    fit = f"cluster {tmp_path}/old.csv -k 2 --window 1d --value-columns count --out {tmp_path}/fit"
    assert main(fit.split()) == 0
    assert main(f"predict {tmp_path}/fit {tmp_path}/new.csv --out {tmp_path}/new".split()) == 0
    labels = pd.concat([pd.read_csv(tmp_path / name / "labels.csv") for name in ("fit", "new")])
    assert list(labels["id"]) == list(times[::24].astype(str))
    assert agree(labels["cluster"], weekend)
    model = DTC.load(tmp_path / "fit" / "model.dtc")
    for form in (frame, frame["count"], days(weekend), pd.DataFrame(days(weekend), columns=HOURS)):
        np.testing.assert_array_equal(model.predict(form), labels["cluster"])
