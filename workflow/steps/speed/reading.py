"""Reading a large CSV file in each layout, and many small ones, against a bare `read_csv`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from dtc.data.tables.layout import Layout
from dtc.data.tables.read import read_table
from workflow.study.speed.rows import Row, in_turns, row, writes_rows
from workflow.study.speed.simulated import three_shapes
from workflow.study.speed.timing import time_only

SMALL_FILES = 3000


def reading(repeats: int, **_: object) -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        file = Path(folder, "series.csv")
        for case, frame, layout in tables():
            frame.to_csv(file, index=False)
            read = partial(time_only, read_table, file, layout)
            ours, theirs = in_turns(read, partial(time_only, pd.read_csv, file), repeats)
            yield row(f"reading: simulated {case}", ours, "pandas.read_csv", theirs)


def folder(repeats: int, **_: object) -> Iterator[Row]:
    times = pd.date_range("2000", periods=96, freq="15min", name="time")
    with TemporaryDirectory() as place:
        for number, values in enumerate(three_shapes(SMALL_FILES, len(times)).round(5)):
            pd.Series(values, times, name="value").to_csv(Path(place, f"meter {number}.csv"))
        loop = partial(time_only, lambda: [pd.read_csv(file) for file in Path(place).iterdir()])
        ours, theirs = in_turns(partial(time_only, read_table, Path(place)), loop, repeats)
    yield row(
        f"reading: a folder of {SMALL_FILES:,} simulated files", ours, "a loop of read_csv", theirs
    )


def tables() -> Iterator[tuple[str, pd.DataFrame, Layout]]:
    def values(count: int, length: int) -> np.ndarray:
        return three_shapes(count, length).round(5)

    def hours(count: int) -> pd.Index:
        return pd.date_range("2000", periods=count, freq="h").astype(str)

    for count, length in ((50_000, 128), (1000, 5000)):
        wide = pd.DataFrame(values(count, length)).add_prefix("t")
        yield f"wide, {count:,} × {length:,}", wide.reset_index(names="id"), Layout()
    columns = pd.DataFrame(values(200, 25_000).T, hours(25_000)).add_prefix("sensor_")
    yield "columns, 200 × 25,000", columns.reset_index(names="time"), Layout()
    ids = np.repeat([f"meter {number}" for number in range(2000)], 1000)
    long = {"id": ids, "time": np.tile(hours(1000), 2000), "value": values(2000, 1000).ravel()}
    yield "long, 2,000 × 1,000", pd.DataFrame(long), Layout()
    minutes = pd.date_range("2000", periods=10**6, freq="min", name="time")
    recording = pd.DataFrame(values(3, 10**6).T, minutes, ["x", "y", "z"]).reset_index()
    yield "recording, 3 × 1,000,000, cut into days", recording, Layout(window="1d")


run = writes_rows(reading, folder)
