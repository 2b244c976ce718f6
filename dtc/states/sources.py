"""One recording, from whatever the reader takes or from MMS magnetometer files."""

from pathlib import Path
from typing import Any

import numpy as np

from dtc.data.dataset import Dataset, numbered
from dtc.data.mms.names import find_cdfs
from dtc.data.tables.layout import Layout
from dtc.data.tables.read import INFER, read_recording
from dtc.data.tables.sources import paths_in
from dtc.errors import InputError


def read_source(source: Any, layout: Layout = INFER, channels: tuple[str, ...] = ()) -> Dataset:
    """On its own times, with nothing put into its gaps. `channels` are those of a model."""
    paths = paths_in(source)
    cdfs = [_cdfs(path) for path in paths]
    if paths and all(cdfs):
        field = _magnetic_field([file for files in cdfs for file in files], paths[0])
        return read_recording(field, channels=channels).noting("MMS magnetic field, in nT")
    return read_recording(source, layout, even=False, channels=channels)


def _cdfs(path: Path) -> list[Path]:
    return find_cdfs(path) if path.is_dir() else [path] * (path.suffix.lower() == ".cdf")


def _magnetic_field(files: list[Path], named: Path) -> Dataset:
    from dtc.data.mms.field import read_field
    from dtc.data.mms.grid import RATE
    from dtc.data.mms.times import to_datetime

    if not (runs := read_field(files)):
        raise InputError(f"{named}: holds no valid sample of the field")
    field = np.concatenate([run.b_lmn for run in runs]).T
    # UTC is looked up anew for every minute, so that leap seconds do not shift what follows them.
    time, minute = np.concatenate([run.time for run in runs]), 60 * 10**9
    _, firsts, counts = np.unique(time // minute, return_index=True, return_counts=True)
    utc = np.array([to_datetime(t).replace(tzinfo=None) for t in time[firsts]], "M8[ns]")
    return Dataset(
        np.vstack([field, np.linalg.norm(field, axis=0)])[None],
        numbered(1),
        title=named.name + " (simulated)" * any(run.simulated for run in runs),
        step_seconds=1 / RATE,
        channels=("B_L", "B_M", "B_N", "|B|"),
        times=np.maximum.accumulate((utc - time[firsts]).repeat(counts) + time),
        source=str(named),
    )
