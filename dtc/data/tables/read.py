"""The one reader of users' data. It goes one way: parse, decide, gather, even the times.

docs/reading.md lists the layouts and the rules.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dtc.data import grid
from dtc.data.alignment import pick_channels, without_empty
from dtc.data.arrays import refuse_infinities
from dtc.data.clock import span_text
from dtc.data.cut import cut
from dtc.data.dataset import Dataset, listed, numbered
from dtc.data.grid import Samples
from dtc.data.mms.names import holds_cdfs
from dtc.data.series import extent
from dtc.data.tables.folders import named_files, open_recordings, paths_in
from dtc.data.tables.frames import open_data
from dtc.data.tables.gather import gather_samples
from dtc.data.tables.layout import Layout
from dtc.data.tables.plan import Plan
from dtc.data.tables.roles import Roles
from dtc.data.tables.rules import choose_layout
from dtc.data.tables.sources import open_file
from dtc.data.tables.table import Table
from dtc.data.tables.tall import plan_columns, plan_samples
from dtc.data.tables.text import naming
from dtc.data.tables.wide import gather_rows, plan_rows
from dtc.errors import InputError, option

INFER = Layout()
MOST_SENSORS = 30  # with more columns, a table is hardly one recording


def read_table(
    path: Any, layout: Layout = INFER, *, channels: tuple[str, ...] = (), fitting: bool = False
) -> Dataset:
    """Read series from a file, a folder, a list of files, or data held in Python.

    `description` says how they were read, and anything ambiguous raises `InputError`. Empty series
    are named in `left_out`. `channels` are those of a model that the series are meant for. With
    `fitting`, an array too large for a fit is refused before it is read.
    """
    return checked(read_all(path, layout, channels, fitting))


def read_all(
    source: Any, layout: Layout, channels: tuple[str, ...], fitting: bool, n_channels: int = 0
) -> Dataset:
    """As `read_table`, but unchecked, and with a place for every series, however empty."""
    with naming(title := title_of(source)):
        recording = layout.window is not None
        plan = _plan(source, layout, recording, channels, fitting, n_channels)
        return as_series(plan, layout, title)


def read_recording(source: Any, layout: Layout = INFER, channels: tuple[str, ...] = ()) -> Dataset:
    """One long recording, as a `Dataset` of one series whose channels are the columns of values.

    It keeps its own times, sorted and distinct. `row_steps` says where reordered rows went.
    `channels` picks columns by name, and puts them in that order.
    """
    with naming(title := title_of(source)):
        plan = _plan(source, layout, True, channels, False, len(channels))
        found, remarks = _gather(plan, layout, recording=True)
        if len(found.ids) != 1:
            raise InputError(f"expected one recording, but found the series {listed(found.ids)}")
        if isinstance(found, Samples):
            found = grid.as_recording(replace(found, times=None) if layout.stretch else found)
        if channels:
            model = Dataset(np.empty((0, len(channels), 0)), numbered(0), channels=channels)
            found = pick_channels(found, model)
        # One dead sensor does not make a recording empty.
        return checked(_titled(found, plan, title, remarks), not np.isnan(found.values).all())


def decide(table: Table, said: Layout, recording: bool, channels: tuple[str, ...]) -> Plan:
    roles = Roles(table, said)
    if (layout := choose_layout(roles, recording)) == "long":
        return plan_samples(roles, recording, channels)
    return plan_rows(roles) if layout == "wide" else plan_columns(roles)


def as_series(plan: Plan | Dataset, said: Layout, title: str, ids: Any = None) -> Dataset:
    """Follow a plan, to series on an even grid or to the windows of a recording."""
    found, remarks = _gather(plan, said, recording=said.window is not None)
    found = found if ids is None else replace(found, ids=ids)
    if said.window is not None:
        samples = found if isinstance(found, Samples) else grid.samples_of(found)
        dataset = cut(samples, str(said.window), str(said.hop or said.window))
    elif isinstance(found, Samples):
        dataset = grid.from_samples(found, said.stretch)
    else:
        dataset = replace(found, times=None) if said.stretch else found
    return _titled(replace(dataset, stretch=said.stretch or dataset.stretch), plan, title, remarks)


def checked(dataset: Dataset, keep_all: bool = False) -> Dataset:
    """Less empty series, with its size in front of the remarks, and what is missing after them."""
    with naming(dataset.source):
        refuse_infinities(dataset)
        dataset = dataset if keep_all else without_empty(dataset).dataset
    count, channels, width = dataset.values.shape
    _, last, counts = extent(dataset.values)
    lengths = last + 1 if dataset.times is None else np.full(count, width)
    shortest, longest = int(lengths.min()), int(lengths.max())
    size = [f"{count:,} {f'windows of {dataset.window[0]}' if dataset.window else 'series'}"]
    size += [f"{channels} channels"] * (channels > 1)
    size += [f"{shortest:,} to " * (shortest < longest) + f"{longest:,} step{'s' * (longest > 1)}"]
    parts = [" × ".join(size), dataset.description]
    if dataset.times is not None and dataset.times.dtype.kind == "M":
        parts[0] += f", {span_text(dataset.times, dataset.zone)}"
    parts[0] += f" ({dataset.zone})" * bool(dataset.zone)
    if (counts < lengths).any():
        gaps = int(channels * lengths.sum() - np.count_nonzero(~np.isnan(dataset.values)))
        parts.append(f"{gaps:,} missing value{'s' * (gaps > 1)}")
    if dataset.labels is not None and (dataset.labels == "").any():
        parts.append(f"{np.sum(dataset.labels == ''):,} series without a label")
    description = "; ".join(filter(None, [*parts, dataset.left_out_remark()]))
    values = dataset.values[..., :longest]
    return replace(dataset, values=values, ids=dataset.ids.astype(str), description=description)


def title_of(source: Any) -> str:
    """The source as errors name it."""
    if paths := paths_in(source):
        return f"{paths[0]}{f' and {len(paths) - 1} more' * (len(paths) > 1)}"
    return source.source if isinstance(source, Dataset) else ""


def _plan(
    source: Any, said: Layout, recording: bool, names: tuple[str, ...], fitting: bool, count: int
) -> Plan | Dataset:
    """A plan for a table, or the series themselves if the source has no columns to judge."""
    if isinstance(source, Dataset):
        return replace(source, description="")
    if not (paths := paths_in(source)):
        found = open_data(source, said, recording, count)
    elif holds_cdfs(paths):
        from dtc.data.cdfs import read_cdfs  # it loads cdflib and SciPy

        return read_cdfs(paths, said)
    else:
        with named_files(paths) as files:
            first, *more = files.values()
            found = open_recordings(files, said) if more else open_file(first, said, fitting)
    return found if isinstance(found, Dataset) else decide(found, said, recording, names)


def _gather(plan: Plan | Dataset, said: Layout, recording: bool) -> tuple[Any, list[str]]:
    """The plan's `Samples` or series, and what is to be said about how they were read."""
    if isinstance(plan, Dataset):
        return plan, [plan.description]
    table, unit, long = plan.table, None, plan.layout == "long"
    remarks = plan.remarks(name_values=long and (recording or len(plan.values) > 1))
    if plan.layout == "wide":
        dataset = gather_rows(plan, said)
        remarks.append(dataset.description)
    else:
        samples, more = gather_samples(plan, said)
        remarks += more
        if table.source:
            return samples, [f"a series per {'frame' if table.typed else 'file'}", *remarks]
        if long:
            return samples, ["a row per sample" * bool(plan.ids), *remarks]
        ids = [column.name or str(column.place + 1) for column in plan.values]
        values, unit = np.ascontiguousarray(samples.values.T)[:, None], samples.unit_seconds
        dataset = Dataset(values, np.array(ids) if table.names else numbered(len(ids)))
        dataset = replace(dataset, times=samples.times, zone=samples.zone)
        window = option("window", "1d" if plan.time else 100)
        advice = f" (if they are one recording, pass {window}, or see dtc states)"
        sensors = not recording and 1 < len(ids) <= MOST_SENSORS
        remarks.insert(0, "a column per series" + advice * sensors)
    return dataset if said.stretch else grid.evened(dataset, unit), remarks


def _titled(dataset: Dataset, plan: Plan | Dataset, title: str, remarks: list[str]) -> Dataset:
    label = "".join(c.title for c in plan.labels) if isinstance(plan, Plan) else plan.label_column
    about = "; ".join(filter(None, dict.fromkeys([*remarks, dataset.description])))
    name = dataset.title or Path(title).name
    return replace(dataset, title=name, source=title, description=about, label_column=label)
