"""Files, frames and arrays, sorted into probes that can be read a day at a time."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dtc.data.cdfs import cdf_probes
from dtc.data.dataset import Dataset
from dtc.data.mms.events import spacecraft
from dtc.data.mms.names import holds_cdfs
from dtc.data.probe import Part, Probe
from dtc.data.space import vectors as v
from dtc.data.space.columns import Vector, find_vectors, frame_in
from dtc.data.space.segments import LONGEST_WAIT, cadence, runs
from dtc.data.space.tt2000 import SECOND
from dtc.data.tables.folders import tables_in
from dtc.data.tables.layout import Layout
from dtc.data.tables.read import read_recording
from dtc.data.times import parse_times
from dtc.errors import InputError, naming

UNNAMED = "probe"
_DATE = re.compile(r"[-_ .]*(?<!\d)(19|20)\d\d[-_]?[01]\d[-_]?[0-3]\d.*")
Normal = tuple[float, ...] | None  # a unit vector, or None for the model's


def file_probes(paths: list[Path], normals: list[Normal], layout: Layout) -> Iterator[Probe]:
    """CDFs, tables, and folders of either. There is one normal for each path."""
    cdfs, tables = defaultdict(list), []
    for path, normal in zip(paths, normals, strict=True):
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        if holds_cdfs([path]):
            cdfs[normal].append(path)
            continue
        with naming(path):
            files = tables_in(path) if path.is_dir() else [path]
        for file in files:
            with naming(file):
                tables.append((_table(file, layout), normal))
    for normal, files in cdfs.items():
        yield from (replace(probe, normal=normal) for probe in cdf_probes(files, layout))
    yield from _by_probe(tables)


def data_probe(name: str | None, data: Any, position: Any, normal: Normal, layout: Layout) -> Probe:
    """A frame, a DataArray, or a pair of times and values."""
    is_table = isinstance(data, pd.DataFrame | Dataset)
    field, *placed = _table(data, layout) if is_table else [_variable(v.FIELD, data)]
    if position is not None:
        timed = hasattr(position, "dims") or (isinstance(position, tuple) and np.ndim(position[0]))
        if not timed:
            times = _row_times(data, layout) if np.ndim(position) > 1 else np.asarray(field.times)
            if (shape := np.shape(position)) not in ((3,), (len(times), 3)):
                raise InputError(f"the position must be (3,) or ({len(times)}, 3), not {shape}")
            position = times, np.broadcast_to(position, (len(times), 3), subok=True)
        placed = [_variable(v.POSITION, position)]
    return Probe(name or str(field.ids[0]) or UNNAMED, _parts([field, *placed]), normal)


def check_normal(normal: Any) -> Normal:
    if normal is None:
        return None
    try:
        vector = np.asarray(normal.split(",") if isinstance(normal, str) else normal, dtype=float)
    except (ValueError, TypeError):
        vector = np.empty(0)
    if vector.shape != (3,) or not np.isfinite(vector).all() or not vector.any():
        raise InputError(f"a normal is three numbers X,Y,Z that are not all 0, not {normal!r}")
    return tuple(vector / np.linalg.norm(vector))


def _table(table: Path | pd.DataFrame | Dataset, layout: Layout) -> list[Dataset]:
    """The field, and the position if the table has one."""
    dataset = read_recording(table, layout)
    if dataset.times is None:
        raise InputError("no column of times was found, and a scan needs one")
    times, values = parse_times(dataset.times, instants=True).values, dataset.values[0]
    names = dataset.channels or [f"column {j + 1}" for j in range(len(values))]
    field, position = find_vectors(dataset.channels, values, bool(layout.value_columns))

    def read(kind: str, vector: Vector, own: np.ndarray) -> Dataset:
        said = ", ".join(names[j] for j in vector.columns)
        return v.vectors(kind, times, own, vector.frame, description=said, source=dataset.source)

    placed = [read(v.POSITION, position, v.in_km(values[position.columns].T))] if position else []
    return [read(v.FIELD, field, values[field.columns].T), *placed]


def _row_times(data: Any, layout: Layout) -> Any:
    """The time of each row as it was given, which a position with no times of its own follows."""
    if not isinstance(data, pd.DataFrame | Dataset):
        return _pair(data, "field")[0]
    recording = read_recording(data, layout)
    return np.asarray(recording.times)[... if recording.row_steps is None else recording.row_steps]


def _variable(kind: str, data: Any) -> Dataset:
    """pyspedas keeps a variable's frame and unit in `data_att`, and leaves its name as it was."""
    what = "field" if kind == v.FIELD else "position"
    times, given = _pair(data, what)
    name, attributes = str(getattr(data, "name", None) or ""), getattr(data, "attrs", {})
    said = attributes.get("data_att") or {}
    values = np.where(np.ma.getmaskarray(given), np.nan, np.asarray(given, dtype=float))
    if values.ndim == 2 and len(values) != len(times) == values.shape[1]:
        values = values.T
    if values.ndim != 2 or values.shape[1] not in (3, 4):
        raise InputError(f"the {what} needs three components, (n, 3), not {values.shape}")
    values = values[:, find_vectors((), values.T)[0].columns]
    unit = str(getattr(given, "unit", None) or said.get("units") or attributes.get("units") or "")
    if unit.strip() in ("", "None"):
        values = values if kind == v.FIELD else v.in_km(values)
    elif scale := v.scale(kind, unit):
        values = values * scale
    else:
        raise InputError(f"the {what} is in {unit}, and must be in {kind}")
    frame = str(said.get("coord_sys") or "").upper() or frame_in(name)
    times = parse_times(times, instants=True).values
    probe = spacecraft(name) or name.split("_")[0].lower()
    about = {"probe": probe, "description": name or "as given"}
    return v.vectors(kind, times, values, v.earth_frame(frame) or frame, **about)


def _pair(data: Any, what: str) -> tuple[Any, Any]:
    """Times and values. xarray is not imported: anything that looks like a DataArray will do."""
    if hasattr(data, "dims") and not callable(data.values):
        along = "time" if "time" in data.dims else data.dims[0]
        if along not in data.coords:
            raise InputError(f"the {what} has no coordinate of times")
        return data.coords[along].values, np.moveaxis(data.values, data.dims.index(along), 0)
    if not isinstance(data, tuple) or len(data) < 2 or np.ndim(data[0]) != 1:
        raise InputError(f"the {what} must be a frame, a DataArray, or times and (n, 3) values")
    return data[0], data[1]


def _parts(found: list[Dataset]) -> list[Part]:
    """A part for each stretch of days, so that the empty years between two are not visited."""
    field = found[0]
    time, values = v.samples(field)
    with naming(field.source):
        if len(time) < 2:
            raise InputError("fewer than two samples have a time and a field")
        if np.abs(values).max() < 1e-3:
            raise InputError("the field never reaches 0.001: it must be in nT")
    stretches = runs(time, np.flatnonzero(np.diff(time) > 86_400 * SECOND))
    return [Part(field.source, time[run][0], time[run][-1] + 1, lambda: found) for run in stretches]


def _by_probe(tables: list[tuple[list[Dataset], Normal]]) -> list[Probe]:
    """A table's probe is its name without any date, such as thb for thb_20080405.csv.

    Tables are joined if they name one probe, or if one continues another as part2 does part1.
    """
    probes: list[Probe] = []
    for found, normal in sorted(
        tables, key=lambda table: np.asarray(table[0][0].times)[:1].tolist()
    ):
        path, parts = Path(found[0].source), _parts(found)
        name = _DATE.sub("", path.stem) or UNNAMED
        namesakes = [probe.parts[-1].read()[0] for probe in probes if probe.name == name]
        if any(_disagree(other, found[0]) for other in namesakes):
            name = f"{path.absolute().parent.name}/{path.stem}"
        reach = LONGEST_WAIT * cadence(v.samples(found[0])[0]) * SECOND
        for probe in sorted(probes, key=lambda probe: probe.name != name):
            numbered = re.sub(r"\d+", "", probe.name) == re.sub(r"\d+", "", name)
            continues = numbered and abs(parts[0].start - probe.parts[-1].end) <= reach
            alike = (probe.normal, probe.parts[0].read()[0].channels) == (normal, found[0].channels)
            if alike and (probe.name == name or continues):
                probe.parts += parts
                break
        else:
            probes.append(Probe(name, parts, normal))
    return probes


def _disagree(earlier: Dataset, later: Dataset) -> bool:
    """Whether they tell of different fields at the same time, as no single probe can."""
    (time, field), (later_time, later_field) = v.samples(earlier), v.samples(later)
    shared = np.searchsorted(later_time, time[-1], side="right")
    at = np.searchsorted(time, later_time[:shared])
    return bool(shared > 1 and not np.allclose(field[at], later_field[:shared], atol=0.01))
