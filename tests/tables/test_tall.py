import numpy as np
import pandas as pd
import pytest

from dtc.errors import InputError
from tests.tables.samples import (
    CLASSES,
    COUNT,
    COUNTS,
    IDS,
    LABELS,
    STEPS,
    X,
    bare,
    check,
    csv,
    long,
    read,
)

DAYS = pd.date_range("2020-01-01", periods=STEPS)
TIMES = {
    "steps": np.arange(STEPS),
    "seconds": np.arange(STEPS) / 4,
    "epoch": 1_600_000_000 + 60 * np.arange(STEPS),
    "spreadsheet": 43_850 + np.arange(STEPS) / 24,
    "ISO": DAYS.strftime("%Y-%m-%dT%H:%M:%S+01:00"),
    "day first": DAYS.strftime("%d/%m/%Y"),
    "month first": DAYS.strftime("%m/%d/%Y %H:%M"),
    "dots": DAYS.strftime("%d.%m.%Y"),
    "month names": DAYS.strftime("%d %b %Y"),
    "quarters": pd.period_range("2001", periods=STEPS, freq="Q").astype(str),
    "clock": [f"{step // 2}:{30 * (step % 2):02d}" for step in range(STEPS)],
}
SENSORS = [f"sensor_{number}" for number in range(COUNT)]


def columns(times, names=SENSORS, values=X):
    return pd.DataFrame(values.T, index=times, columns=names)


def shuffled(frame):
    return frame.sample(frac=1, random_state=0)


def check_any_order(dataset, values=X):
    order = [IDS.index(name) for name in dataset.ids]
    check(dataset, values[order], list(dataset.ids))
    assert len(order) == COUNT


@pytest.mark.parametrize("times", TIMES)
@pytest.mark.parametrize("name", ["Time (s)", "t", "Zeit", ""])
def test_a_column_per_series(tmp_path, times, name):
    check(read(tmp_path, csv(columns(TIMES[times]), index=True, index_label=name)), X, SENSORS)


@pytest.mark.parametrize("names", [IDS, [str(n) for n in range(100, 100 + COUNT)]])
@pytest.mark.parametrize("name", ["date", ""])
def test_series_in_columns_may_have_numbers_for_names(tmp_path, names, name):
    names, values = names[:20], COUNTS[:20]
    text = csv(columns(DAYS, names, values), index=True, index_label=name)
    check(read(tmp_path, text), values, names)


@pytest.mark.parametrize("times", ["seconds", "ISO"])
def test_columns_without_a_header(tmp_path, times):
    check(read(tmp_path, bare(columns(TIMES[times]).iloc[:, :20], index=True)), X[:20])


def test_columns_are_put_in_order_of_time(tmp_path):
    check(read(tmp_path, csv(columns(DAYS)[::-1], index=True)), X, SENSORS)
    frame = columns(None).assign(day=DAYS.day, month=DAYS.month, year=DAYS.year)
    check(read(tmp_path, csv(shuffled(frame))), X, SENSORS)


def test_times_of_day_keep_their_order_past_midnight(tmp_path):
    night = pd.date_range("2020-01-01 20:00", periods=STEPS, freq="15min").strftime("%H:%M")
    check(read(tmp_path, csv(columns(night), index=True)), X, SENSORS)


def test_no_series_is_dropped_for_its_name(tmp_path):
    names = ["T", "y", "target", "index", "response_time", *SENSORS[5:]]
    check(read(tmp_path, csv(columns(DAYS, names), index=True, index_label="date")), X, names)


def test_a_transposed_matrix_is_not_read_as_rows(tmp_path):
    walks = np.random.default_rng(0).normal(size=(COUNT, 200)).cumsum(axis=1)
    text = bare(pd.DataFrame(walks.T))
    with pytest.raises(InputError, match="--layout columns"):
        read(tmp_path, text)
    check(read(tmp_path, text, layout="columns"), walks)
    counted = bare(pd.DataFrame(walks.T), index=True)
    with pytest.raises(InputError, match="--layout columns"):  # smoothness alone decides nothing
        read(tmp_path, counted)
    check(read(tmp_path, counted, layout="columns"), walks)


def test_a_row_per_day_is_a_series_per_day(tmp_path):
    frame = pd.DataFrame(X[:, :24], index=DAYS[:COUNT])
    days = list(DAYS[:COUNT].astype(str))
    check(read(tmp_path, csv(frame.add_prefix("hour_"), index=True)), X[:, :24], days)
    check(read(tmp_path, csv(frame, index=True, index_label="date")), X[:, :24], days)
    with pytest.raises(InputError, match="--layout"):  # hours from 1, or 24 sensors
        read(tmp_path, csv(frame.rename(columns=lambda hour: hour + 1), index=True))


def test_windows_named_by_their_start_are_not_read_as_columns(tmp_path):
    text = csv(pd.DataFrame(X, DAYS[:COUNT]).add_prefix("bn_"), index=True, index_label="time")
    with pytest.raises(InputError, match="--layout wide"):
        read(tmp_path, text)
    check(read(tmp_path, text, layout="wide"), X, list(DAYS[:COUNT].astype(str)))


@pytest.mark.parametrize("times", TIMES)
def test_a_long_table_in_any_order(tmp_path, times):
    check(read(tmp_path, csv(long(TIMES[times]))), X, IDS)
    check(read(tmp_path, bare(long(TIMES[times]))), X, IDS)
    check_any_order(read(tmp_path, csv(shuffled(long(TIMES[times])), index=True)))


@pytest.mark.parametrize(
    "names",
    [
        ("unique_id", "ds", "y"),
        ("item_id", "timestamp", "target"),
        ("SeriesId", "T", "VALUE"),
        ("patient", "visit", "response_time"),
        ("Stadt", "Jahr", "Wert"),
        ("id", "sample", "x"),
    ],
)
def test_long_tables_under_other_names(tmp_path, names):
    tags = [f"no. {name}" for name in IDS]
    check(read(tmp_path, csv(long(names=names, ids=tags))), X, tags)
    counted = long(names=names, ids=tags).assign(**{names[2]: COUNTS.ravel()})
    check(read(tmp_path, csv(counted)), COUNTS, tags)
    check(read(tmp_path, csv(long(names=names, ids=range(1, COUNT + 1)))))


def test_several_values_are_channels_by_name_and_a_constant_is_the_label(tmp_path):
    frame = long(names=("id", "time", "x")).assign(y=COUNTS.ravel(), T=-X.ravel())
    frame["target"] = np.repeat(CLASSES, STEPS)
    check(read(tmp_path, csv(frame)), np.stack([-X, X, COUNTS], axis=1), IDS, LABELS)


def test_a_clock_is_no_channel_wherever_it_stands(tmp_path):
    check(read(tmp_path, csv(long(names=("id", "n", "x"))[["id", "x", "n"]])), X, IDS)
    check(read(tmp_path, csv(long(TIMES["ISO"]).assign(elapsed=long()["time"] / 2))), X, IDS)
    own = np.sort(np.random.default_rng(0).uniform(0, 99, X.shape)).ravel()
    with pytest.raises(InputError, match="'when' may hold times"):
        read(tmp_path, csv(long(names=("id", "when", "x")).assign(when=own)))


def test_a_column_may_name_the_channel(tmp_path):
    frame = pd.concat([long().assign(variable="b", value=-X.ravel()), long().assign(variable="a")])
    check_any_order(read(tmp_path, csv(shuffled(frame))), np.stack([X, -X], axis=1))


def test_absent_rows_are_gaps_and_late_series_stay_late(tmp_path):
    values = X.copy()
    values[0, 5] = values[1, :9] = values[2, 30:] = np.nan
    dataset = read(tmp_path, csv(long().assign(value=values.ravel()).dropna()))
    check(dataset, values, IDS)
    np.testing.assert_array_equal(dataset.times, range(STEPS))


def test_times_of_their_own_go_on_one_even_grid(tmp_path):
    times = np.sort(np.random.default_rng(0).uniform(0, 99, X.shape))
    dataset = read(tmp_path, csv(shuffled(long().assign(time=times.ravel()))))
    assert np.ptp(np.diff(dataset.times)) < 1e-9
    for name, found in zip(dataset.ids, dataset.values[:, 0], strict=True):
        expected = np.interp(dataset.times, times[IDS.index(name)], X[IDS.index(name)])
        assert np.isfinite(found).sum() > STEPS
        np.testing.assert_allclose(found[np.isfinite(found)], expected[np.isfinite(found)])


def test_with_stretch_times_only_give_the_order(tmp_path):
    times = np.sort(np.random.default_rng(0).uniform(0, 99, X.shape))
    dataset = read(tmp_path, csv(shuffled(long().assign(time=times.ravel()))), stretch=True)
    check_any_order(dataset)
    assert dataset.times is None


def test_a_long_table_needs_no_time(tmp_path):
    check(read(tmp_path, csv(long().drop(columns="time"))), X, IDS)


def test_day_or_month_first_is_not_guessed(tmp_path):
    days = [f"{day:02d}/{month:02d}/2020" for month in range(1, 5) for day in range(1, 11)]
    text = csv(shuffled(long(days)))
    with pytest.raises(InputError, match="--date-format"):
        read(tmp_path, text)
    check_any_order(read(tmp_path, text, date_format="%d/%m/%Y", stretch=True))
    in_order = read(tmp_path, csv(long(days)))
    assert "day first" in in_order.description
    assert in_order.times[-1] == np.datetime64("2020-04-10")


def changed(column, cell, frame=None):
    frame = (long() if frame is None else frame).astype(object)
    frame.loc[5, column] = cell
    return frame


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (changed("time", 4), "row 6 and row 7 have the same id and time"),
        (changed("time", ""), "row 7, column 'time': it has no time"),
        (changed("time", "noon", long(TIMES["ISO"])), "row 7, column 'time': cannot read 'noon'"),
        (changed("id", ""), "row 7, column 'id' has no id"),
        (changed("value", "high"), "row 7, column 'value': 'high' is not a number"),
        (long().assign(value="3 kg"), "row 2, column 'value': '3 kg'"),
    ],
)
def test_bad_tall_tables(tmp_path, frame, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, csv(frame))
