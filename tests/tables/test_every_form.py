"""One seeded data set, written in every layout and form, must come back the same.

A refusal is allowed only if it names an option, with which the file is then read rightly.
"""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

from dtc.cli.main import build_parser
from dtc.cli.options import take_layout
from dtc.data.tables.read import read_table
from dtc.errors import InputError, spelling

CLOCKS = {
    "steps": lambda n: pd.RangeIndex(n),
    "seconds": lambda n: pd.Index(np.arange(n) / 4),
    "years": lambda n: pd.RangeIndex(1950, 1950 + n),
    "hours": lambda n: pd.date_range("2021-05-30 20:00", periods=n, freq="h"),
    "days": lambda n: pd.date_range("2020-02-20", periods=n),
    "weekdays": lambda n: pd.bdate_range("2021-06-14", periods=n),
    "months": lambda n: pd.date_range("2015", periods=n, freq="ME"),
}
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y"]
IDS = [
    lambda n: [f"sensor_{number}" for number in range(n)],
    lambda n: [f"{chr(65 + number // 5)}{chr(75 + number % 5)}" for number in range(n)],
    lambda n: [f"São {chr(65 + number)}, north" for number in range(n)],
]
DIALECTS = [{}, {"sep": ";", "decimal": ","}, {"sep": "\t"}, {"quoting": 1}, {"sep": "|"}]
DRESSINGS = [
    lambda text: text,
    lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    lambda text: "Exported readings\n\n" + text + "\n\n",
    lambda text: "# a note\n" + text.replace("\n", "\n\n"),
]


def pick(random, options):
    return options[random.integers(len(options))]


def simulate(random):
    """A frame with a column per series, and its times as text."""
    count, steps = pick(random, [3, 9, 24]), pick(random, [4, 7, 12, 24, 60])
    values = pick(random, [np.cumsum, lambda x, axis: x])(
        random.normal(size=(steps, count)), axis=0
    )
    values = pick(random, [values.round(3), (1000 + 300 * values).round(), (values * 1e4).round(1)])
    if steps > 7:
        values[3:-3][random.random((steps - 6, count)) < pick(random, [0, 0.1])] = np.nan
        values[: pick(random, [0, 2]), 1] = values[steps - pick(random, [0, 2]) :, 2] = np.nan
    clock = pick(random, list(CLOCKS))
    frame = pd.DataFrame(values, CLOCKS[clock](steps), pick(random, IDS)(count))
    if not isinstance(frame.index, pd.DatetimeIndex):
        return frame, frame.index
    time = pick(random, [" %H:%M", " %I:%M:%S %p"]) if clock == "hours" else ""
    return frame, frame.index.strftime(pick(random, DATES) + time)


def layouts(random, frame):
    key, time = pick(random, [("id", "time"), ("Station", "Date"), ("NAME", "timestamp")])
    long = frame.rename_axis(index=time, columns=key).melt(ignore_index=False).reset_index()
    long = pick(random, [long, long.dropna(), long.sort_values(key, kind="stable")])
    yield "wide", frame.T.rename_axis(key).reset_index()
    yield "columns", frame.rename_axis(time).reset_index()
    yield "long", long[list(random.permutation(long.columns))]


def read_or_obey(source):
    """Every reading that the refusals, if there are any, lead to."""
    try:
        with spelling("command"):
            return [read_table(source)]
    except InputError as error:
        advice = re.findall(r"--[a-z-]+(?: (?!or )(?:'[^']*'|[\w.,]*\w|[.,]))?", str(error))
        assert advice, error
    readings = []
    for words in advice:
        arguments = build_parser().parse_args(["cluster", "x", "-o", "x", *shlex.split(words)])
        try:
            readings.append(read_table(source, take_layout(vars(arguments))))
        except InputError:
            continue  # of the options offered, one need only be right
    return readings


def is_same(dataset, frame):
    if sorted(dataset.ids) != sorted(frame) or dataset.values.shape[1:] != (1, len(frame)):
        return False
    values = frame[dataset.ids].to_numpy().T
    timed = dataset.times is not None and (dataset.times == frame.index.to_numpy()).all()
    return timed and np.allclose(dataset.values[:, 0], values, equal_nan=True)


@pytest.mark.parametrize("seed", range(80))
def test_the_same_series_come_back(tmp_path, seed):
    random = np.random.default_rng(seed)
    frame, times = simulate(random)
    for layout, table in layouts(random, frame.set_axis(times)):
        form = pick(random, ["csv"] * 5 + ["xlsx", "parquet", "frame"])
        source = tmp_path / f"{layout}.{form}"
        if form == "csv":
            text = table.to_csv(index=False, **pick(random, DIALECTS))
            source.write_text(pick(random, DRESSINGS)(text), "utf-8")
        elif form == "xlsx":
            table.to_excel(source, index=False)
        elif form == "parquet":
            table.rename(columns=str).to_parquet(source, index=False)
        readings = read_or_obey(table if form == "frame" else source)
        assert any(is_same(one, frame) for one in readings), (
            source,
            [r.description for r in readings],
        )
