"""The one reader of users' files."""

from pathlib import Path

import numpy as np
import pandas as pd

from dtc.data.dataset import Dataset
from dtc.data.tables.layout import Layout
from dtc.data.tables.text import naming, read_cells


def read_table(path: str | Path, layout: Layout = Layout()) -> Dataset:  # noqa: B008
    """Read a file with a row per series."""
    ids = None
    if Path(path).suffix.lower() == ".ts":
        from aeon.datasets import load_from_ts_file

        with naming(path):
            series, labels = load_from_ts_file(str(path))
        values = np.full((len(series), len(series[0]), max(s.shape[1] for s in series)), np.nan)
        for row, one in zip(values, series, strict=True):
            row[:, : one.shape[1]] = one
    else:
        cells = read_cells(path)
        if cells.iat[0, 0].lower() == "id":
            cells = cells.iloc[1:].set_axis(cells.iloc[0].str.lower(), axis=1)
            ids = cells.pop("id").to_numpy(str)
            labels = cells.pop("label").to_numpy(str) if "label" in cells else None
        else:
            labels = np.array([f"{label:g}" for label in pd.to_numeric(cells.pop(0))])
        values = cells.replace("", "nan").to_numpy(float)[:, None]
    ids = np.arange(1, len(values) + 1).astype(str) if ids is None else ids
    return Dataset(values, ids, labels, description=f"{len(values)} series")
