"""Reading a large CSV file in each layout, against a bare `pandas.read_csv`, in CPU time."""

import resource
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from dtc.data.tables.layout import Layout
from dtc.data.tables.read import read_table
from workflow.study.speed.rows import Row, in_turns, row, writes_rows
from workflow.study.speed.simulated import three_shapes
from workflow.study.speed.timing import Run, peak_mb


@writes_rows
def run(repeats: int) -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        file = Path(folder, "series.csv")
        for case, frame, layout in tables():
            frame.to_csv(file, index=False)
            ours, theirs = in_turns(
                partial(_timed, partial(read_table, file, layout)),
                partial(_timed, partial(pd.read_csv, file)),
                repeats,
            )
            yield row(f"reading: simulated {case}", ours, "pandas.read_csv", theirs)


def tables() -> Iterator[tuple[str, pd.DataFrame, Layout]]:
    def values(count: int, length: int) -> np.ndarray:
        return three_shapes(count, length).astype(float).round(5)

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


def _timed(read: Callable[[], object]) -> Run:
    start = time.process_time()
    read()
    return Run(None, time.process_time() - start, peak_mb(resource.getrusage(resource.RUSAGE_SELF)))
