"""The one reader of users' data. It goes one way: parse, decide the layout, gather, even the times.

docs/reading.md lists the layouts and the rules.
"""

import re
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
from dtc.data.series import extent
from dtc.data.tables.columns import Columns
from dtc.data.tables.frames import open_data
from dtc.data.tables.gather import gather_samples
from dtc.data.tables.layout import Layout
from dtc.data.tables.plan import choose_layout
from dtc.data.tables.sources import open_paths, paths_in
from dtc.data.tables.tall import column_uses, sample_uses
from dtc.data.tables.text import naming
from dtc.data.tables.wide import gather_rows
from dtc.errors import InputError, option

INFER = Layout()
MOST_SENSORS = 30  # with more columns, a table is hardly one recording
_ARCHIVE_NAME = re.compile(r".*_(TRAIN|TEST)(\.(?i:tsv|txt))?")


def read_table(
    path: Any, layout: Layout = INFER, *, channels: tuple[str, ...] = (), fitting: bool = False
) -> Dataset:
    """Read series from a file, a folder, a list of files, or data held in Python.

    `description` says how they were read, and anything ambiguous raises `InputError`. Empty series
    are named in `left_out`. `channels` are those of a model that the series are meant for. With
    `fitting`, an array too large for a fit is refused before it is read.
    """
    dataset = read_all(path, layout, channels, fitting)
    with naming(dataset.source):
        refuse_infinities(dataset)
        return _described(without_empty(dataset).dataset)


def read_all(
    source: Any,
    layout: Layout = INFER,
    channels: tuple[str, ...] = (),
    fitting: bool = False,
    n_channels: int | None = None,
) -> Dataset:
    """As `read_table`, but unchecked, and with a place for every series, however empty."""
    recording = layout.window is not None
    with naming(name := _name(source)):
        found, about = _gather(source, layout, recording, channels, fitting, n_channels)
        if recording:
            samples = found if isinstance(found, Samples) else grid.samples_of(found)
            dataset = cut(samples, str(layout.window), str(layout.hop or layout.window))
        elif isinstance(found, Samples):
            dataset = grid.from_samples(found, layout.stretch)
        else:
            dataset = replace(found, times=None) if layout.stretch else found
    return _titled(replace(dataset, stretch=layout.stretch or dataset.stretch), name, about)


def read_recording(
    source: Any, layout: Layout = INFER, even: bool = True, channels: tuple[str, ...] = ()
) -> Dataset:
    """One long recording, as a `Dataset` of one series whose channels are the columns of values.

    With `even`, it lies on an even grid, where absent rows are NaN. Otherwise it keeps its own
    times, sorted and distinct, and `row_steps` says where the rows went if they were reordered.
    `channels` picks columns by name, and puts them in that order.
    """
    with naming(name := _name(source)):
        found, about = _gather(source, layout, True, channels, False, len(channels) or None)
        if len(found.ids) != 1:
            raise InputError(f"expected one recording, but found the series {listed(found.ids)}")
        if layout.stretch and isinstance(found, Samples):
            found = replace(found, times=None)
        dataset = found if isinstance(found, Dataset) else grid.as_recording(found, even)
        refuse_infinities(dataset)
        if channels:
            model = Dataset(np.empty((0, len(channels), 0)), numbered(0), channels=channels)
            dataset = pick_channels(dataset, model)
        return _described(_titled(without_empty(dataset).dataset, name, about))


def _gather(
    source: Any,
    layout: Layout,
    recording: bool,
    channels: tuple[str, ...],
    fitting: bool,
    n_channels: int | None,
) -> tuple[Samples | Dataset, str]:
    """The source's series or samples, and what is to be said about how they were read."""
    if isinstance(source, Dataset):
        return replace(source, description=""), ""
    if paths := paths_in(source):
        table = open_paths(paths, layout, fitting)
    else:
        table = open_data(source, layout, recording, n_channels)
    if isinstance(table, Dataset):
        return table, ""
    if paths and _ARCHIVE_NAME.fullmatch(paths[0].name) and not (table.names or table.joined):
        layout = replace(layout, layout=layout.layout or "wide")
        if layout.label_column is layout.id_column is layout.value_columns is None:
            table.roles |= {0: "label"} if table.is_whole(0) else {}

    columns = Columns(table, layout)
    shape = choose_layout(columns, recording)
    if shape == "long":
        uses = sample_uses(columns, recording, channels)
        how = "a row per sample" * bool(uses.ids)
        how = f"a series per {'file' if paths else 'frame'}" if table.joined else how
        samples = gather_samples(table, uses, layout)
        return samples, uses.remarks(table, how, name_values=recording or len(uses.values) > 1)
    if shape == "wide":
        (dataset, uses), unit, how = gather_rows(columns), None, ""
    else:
        uses, how = column_uses(columns), "a column per series"
        samples = gather_samples(table, uses, layout)
        titles = np.array([table.name(j) or str(j + 1) for j in uses.values])
        ids = titles if table.names else numbered(len(titles))
        dataset = Dataset(
            np.ascontiguousarray(samples.values.T)[:, None],
            ids,
            times=samples.times,
            zone=samples.zone,
        )
        unit, window = samples.unit_seconds, option("window", "1d" if uses.time else 100)
        if not recording and 1 < len(ids) <= MOST_SENSORS:
            how += f" (if they are one recording, pass {window}, or see dtc states)"
    return dataset if layout.stretch else grid.evened(dataset, unit), uses.remarks(table, how)


def _name(source: Any) -> str:
    """The source as errors name it."""
    if isinstance(source, Dataset):
        return source.source
    paths = paths_in(source)
    return f"{paths[0]}{f' and {len(paths) - 1} more' * (len(paths) > 1)}" if paths else ""


def _titled(dataset: Dataset, name: str, about: str) -> Dataset:
    return replace(dataset, title=dataset.title or Path(name).name, source=name).noting(about)


def _described(dataset: Dataset) -> Dataset:
    """With its size in front of the remarks, and what is missing after them."""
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
    if dataset.zone:
        parts[0] += f" ({dataset.zone})"
    if (counts < lengths).any():
        gaps = int(channels * lengths.sum() - np.count_nonzero(~np.isnan(dataset.values)))
        parts.append(f"{gaps:,} missing value{'s' * (gaps > 1)}")
    if dataset.labels is not None and (dataset.labels == "").any():
        parts.append(f"{np.sum(dataset.labels == ''):,} series without a label")
    description = "; ".join(filter(None, [*parts, dataset.left_out_remark()]))
    values = dataset.values[..., :longest]
    return replace(dataset, values=values, ids=dataset.ids.astype(str), description=description)
