"""Files, frames and arrays, sorted into probes that can be read a day at a time."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dtc.data.mms.field import Segment, read_field
from dtc.data.mms.names import find_cdfs
from dtc.data.mms.spans import file_spans
from dtc.data.mms.times import SECOND, dates_between
from dtc.data.tables.layout import Layout
from dtc.data.tables.read import read_recording
from dtc.errors import InputError, naming
from dtc.scan.components import OTHER_FRAME, find_components
from dtc.scan.detect import cadence
from dtc.scan.recording import LONGEST_WAIT, Recording, joined, make_recording, position_at

UNNAMED = "probe"
_DATE = re.compile(r"[-_ .]*(?<!\d)(19|20)\d\d[-_]?[01]\d[-_]?[0-3]\d.*")


class Source(NamedTuple):
    probe: str
    dates: list[date]  # those that may have data
    read: Callable[[int, int], list[Segment]]  # from a start up to an end


def file_sources(
    paths: list[Path], normals: list[np.ndarray | None], layout: Layout
) -> Iterator[Source]:
    """MMS CDFs, folders of them, and tables. There is one normal for each path."""
    cdfs: dict[Path, np.ndarray | None] = {}
    tables = []
    for path, normal in zip(paths, normals, strict=True):
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        if path.is_dir() or path.suffix.lower() == ".cdf":
            if not (found := find_cdfs(path) if path.is_dir() else [path]):
                raise InputError(f"{path} holds no MMS FGM survey or burst CDF")
            cdfs |= dict.fromkeys(found, normal)
        else:
            with naming(path):
                tables.append((path, _table(path, None, normal, layout)))
    yield from _cdf_sources(cdfs)
    for probe, parts in _by_probe(tables):
        yield _source(probe, joined(parts))


def data_source(
    probe: str | None, data: Any, position: Any, normal: np.ndarray | None, layout: Layout
) -> Source:
    """A frame, an xarray, or a pair of times and values."""
    if isinstance(data, pd.DataFrame):
        return _source(probe or UNNAMED, _table(data, position, normal, layout))
    name = str(getattr(data, "name", None) or "").lower()  # such as mms1_fgm_b_gsm_srvy_l2
    names = f"{name} {getattr(position, 'name', '')}".lower()
    if position is not None and (frame := OTHER_FRAME.search(names)):
        raise InputError(f"with a position, both it and the field must be in GSM, not {frame[0]}")
    times, field = _timed_vectors(data, "field")
    recording = _recording(times, field, position, normal)
    return _source(probe or name.split("_")[0] or UNNAMED, recording)


def _table(
    table: Path | pd.DataFrame, position: Any, normal: np.ndarray | None, layout: Layout
) -> Recording:
    dataset = read_recording(table, layout, even=False)
    if dataset.times is None:
        raise InputError("no column of times was found, and a scan needs one")
    values = dataset.values[0]
    columns = find_components(dataset.channels, values)
    if position is None and columns.position:
        position = values[columns.position].T
    if columns.in_lmn:
        normal = np.array([0.0, 0.0, 1.0])
    return _recording(dataset.times, values[columns.field].T, position, normal)


def _recording(
    times: Any, field: np.ndarray, position: Any, normal: np.ndarray | None
) -> Recording:
    if position is None:
        if normal is None:
            raise InputError(
                "there is no GSM position to take the boundary normal from: give the normal in "
                "the field's own frame, as --normal=X,Y,Z (in Python, normal=(x, y, z))"
            )
    elif hasattr(position, "dims") or (isinstance(position, tuple) and np.ndim(position[0])):
        position = position_at(times, *_timed_vectors(position, "position"))
    elif np.shape(position) not in ((3,), field.shape):
        raise InputError(f"the position must be (3,) or {field.shape}, not {np.shape(position)}")
    position = None if position is None else np.asarray(position, dtype=float)
    return make_recording(times, field, position, normal)


def _timed_vectors(data: Any, what: str) -> tuple[Any, np.ndarray]:
    """Times, and values (n, 3). xarray is not imported: anything that looks like one will do."""
    if hasattr(data, "dims") and not callable(data.values):
        along = "time" if "time" in data.dims else data.dims[0]
        if along not in data.coords:
            raise InputError(f"the {what} has no coordinate of times")
        data = data.coords[along].values, np.moveaxis(data.values, data.dims.index(along), 0)
    if not isinstance(data, tuple) or len(data) < 2 or np.ndim(data[0]) != 1:
        raise InputError(
            f"the {what} must be a frame, a DataArray, or times with values of shape (n, 3)"
        )
    values = np.ma.filled(np.ma.asarray(data[1], dtype=float), np.nan)
    if values.ndim == 2 and len(values) != len(data[0]) == values.shape[1]:
        values = values.T
    if values.ndim != 2 or values.shape[1] not in (3, 4):
        raise InputError(f"the {what} needs three components, (n, 3), not {values.shape}")
    return data[0], values[:, find_components((), values.T).field]


def _source(probe: str, recording: Recording) -> Source:
    time = recording.time
    # The first and last sample of every hour name all the dates, however far apart they are.
    hours = np.flatnonzero(np.diff(time // (3600 * SECOND)))
    samples = time[np.concatenate([[0, -1], hours, hours + 1])]
    dates = {day for sample in samples for day in dates_between(sample, sample + 1)}
    return Source(probe, sorted(dates), recording.segments)


def _cdf_sources(normals: dict[Path, np.ndarray | None]) -> Iterator[Source]:
    groups = defaultdict(list)
    for file in file_spans(list(normals)):
        normal = normals[file.path]
        groups[file.probe, None if normal is None else tuple(normal)].append(file)
    for (probe, _), files in groups.items():
        dates = sorted({day for file in files for day in dates_between(file.start, file.end)})
        paths = [file.path for file in files]
        yield Source(probe, dates, partial(read_field, paths, normal=normals[paths[0]]))


def _by_probe(tables: list[tuple[Path, Recording]]) -> list[tuple[str, list[Recording]]]:
    """A table's probe is its name without any date, such as thb for thb_20080405.csv.

    Tables are joined if they name one probe, or if one continues another as part2 does part1.
    """
    groups: list[tuple[str, list[Recording]]] = []
    for path, table in sorted(tables, key=lambda pair: pair[1].time[0]):
        probe = _DATE.sub("", path.stem) or UNNAMED
        if any(name == probe and _rivals(parts[-1], table) for name, parts in groups):
            probe = f"{path.absolute().parent.name}/{path.stem}"
        for name, parts in sorted(groups, key=lambda group: group[0] != probe):
            wait = abs(table.time[0] - parts[-1].time[-1]) / SECOND
            numbered = re.sub(r"\d+", "", name) == re.sub(r"\d+", "", probe)
            continues = numbered and wait <= LONGEST_WAIT * cadence(table.time)
            if (name == probe or continues) and str(parts[-1].normal) == str(table.normal):
                parts.append(table)
                break
        else:
            groups.append((probe, [table]))
    return groups


def _rivals(earlier: Recording, later: Recording) -> bool:
    """Whether they tell of different fields at the same time, as no single probe can."""
    shared = np.searchsorted(later.time, earlier.time[-1], side="right")
    at = np.searchsorted(earlier.time, later.time[:shared])
    return shared > 1 and not np.allclose(earlier.field[at], later.field[:shared], atol=0.01)
