"""Files of any size and number, as batches of whole series, in bounded memory."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd

from dtc.data.alignment import pick_channels
from dtc.data.dataset import Dataset
from dtc.data.grid import evened
from dtc.data.series import check_cells
from dtc.data.tables import read
from dtc.data.tables.folders import named_files, open_recordings, paths_in
from dtc.data.tables.gather import series_of
from dtc.data.tables.layout import Layout
from dtc.data.tables.plan import Plan
from dtc.data.tables.sources import open_parts, stacked
from dtc.data.tables.text import naming
from dtc.errors import InputError

HEAD_PARTS = 4  # the layout is decided on these
BATCH_BYTES = 2**24  # of files that hold one series each
OWN_SAMPLES = ("sample_times", "sample_values")


def read_batches(
    source: Any, layout: Layout = read.INFER, channels: tuple[str, ...] = (), n_channels: int = 1
) -> Iterator[Dataset]:
    """What `read_table` gives, a few megabytes at a time, with each file's layout decided once.

    Several files may hold a series each, or be shards with many. Series without ids are numbered
    through their file: "7", or "shard/7" among several. `channels` and `n_channels` are a model's.
    A table whose series do not lie one after another comes as one batch.
    """
    if not (paths := paths_in(source)) or read.holds_cdfs(paths):
        yield read.read_table(source, layout, channels=channels)
        return
    decide = partial(read.decide, said=layout, recording=bool(layout.window), channels=channels)
    with naming(title := read.title_of(source)), named_files(paths) as files:
        shards = {name: partial(open_parts, path, layout) for name, path in files.items()}
        if len(files) > 1 and not _is_shard(next(iter(shards.values())), decide, n_channels):
            shards = {"": partial(_recordings, files, layout)}
        for name, parts in shards.items():
            done, prefix = 0, f"{name}/" * (len(shards) > 1)
            with naming(prefix[:-1]):
                for plan in _planned(parts, decide):
                    rows, ids = len(plan.table if isinstance(plan, Plan) else plan), None
                    if isinstance(plan, Dataset) or (plan.layout == "wide" and not plan.ids):
                        ids = np.array([f"{prefix}{done + row + 1}" for row in range(rows)])
                    done += rows
                    yield read.checked(read.as_series(plan, layout, title, ids))


def join(datasets: list[Dataset]) -> Dataset:
    """Series from several batches or files as one set, on one clock if they all have times."""
    first, clocks = datasets[0], [one.times for one in datasets if one.times is not None]
    series, times = [pick_channels(one, first).values for one in datasets], None
    own = _shared([{k: getattr(one, k) for k in OWN_SAMPLES} for one in datasets])
    if not own and len(clocks) == len(datasets) and len({clock.dtype for clock in clocks}) == 1:
        times = np.unique(np.concatenate(clocks))
    width = max(one.shape[2] for one in series) if times is None else len(times)
    check_cells(sum(map(len, series)) * series[0].shape[1] * width)
    blocks = [np.full((*one.shape[:2], width), np.nan) for one in series]
    for j, (block, one) in enumerate(zip(blocks, series, strict=True)):
        block[..., slice(one.shape[2]) if times is None else times.searchsorted(clocks[j])] = one
    rows: dict = dict.fromkeys(("labels", "starts", *OWN_SAMPLES)) | own
    rows |= _shared([{k: getattr(one, k) for k in ("ids", "labels", "starts")} for one in datasets])
    rows["attributes"] = _shared([one.attributes for one in datasets])
    return evened(replace(first, values=np.concatenate(blocks), times=times, **rows))


def _shared(parts: list[dict[str, Any]]) -> dict[str, np.ndarray]:
    """The arrays that every part has, joined."""
    names = [name for name in parts[0] if all(part.get(name) is not None for part in parts)]
    return {name: _stacked([part[name] for part in parts]) for name in names}


def _stacked(arrays: list[np.ndarray]) -> np.ndarray:
    """One after another. Rows of samples are padded with NaN to the longest."""
    if arrays[0].ndim > 1:
        width, kept = max(one.shape[-1] for one in arrays), [(0, 0)] * (arrays[0].ndim - 1)
        pads = ([*kept, (0, width - one.shape[-1])] for one in arrays)
        arrays = [np.pad(*each, constant_values=np.nan) for each in zip(arrays, pads, strict=True)]
    return np.concatenate(arrays)


def _is_shard(parts: Callable[[], Iterator[Any]], decide: Callable, n_channels: int) -> bool:
    """Whether a file holds many series, and not the channels of one."""
    with suppress(InputError):
        if isinstance(head := next(parts()), Dataset):
            return True
        plan = decide(head)
        return len(plan.values) != n_channels if plan.layout == "wide" else len(_starts(plan)) > 1
    return False


def _recordings(files: dict[str, Any], said: Layout) -> Iterator[Any]:
    """Files with a series each, in groups of two or more, so that windows are named by file."""
    names, sizes = list(files), np.cumsum([path.stat().st_size for path in files.values()])
    cuts = 2 * np.flatnonzero(np.diff(sizes[:-1:2] // BATCH_BYTES, prepend=sizes[0] // BATCH_BYTES))
    for some in np.split(np.array(names, object), cuts):
        yield open_recordings({name: files[name] for name in some}, said)


def _planned(parts: Callable[[], Iterator[Any]], decide: Callable) -> Iterable[Plan | Dataset]:
    rest = parts()
    head = list(islice(rest, HEAD_PARTS))
    if head and isinstance(head[0], Dataset):
        return chain(head, rest)
    several = head and head[0].source
    if len(head) < HEAD_PARTS and not several:
        return [decide(stacked(head))]
    sample = head[:1] if several else head
    if not head[0].names and len(head[0]) in (head[0].columns[j].repeats for j in (0, -1)):
        # Rows may be sorted by a label that has no name, so some are taken from all over the file.
        sample = [replace(part, frame=part.frame.iloc[:20].copy()) for part in parts()]
    plan = decide(stacked(sample))
    if plan.layout == "wide" or several:
        return (plan.on(table) for table in chain(head, rest) if len(table))
    # A first pass finds out whether each series' rows lie together.
    if plan.ids and _together([plan]) and _together(_whole_series(parts(), plan)):
        return _whole_series(chain(head, rest), plan)
    return [decide(stacked(chain(head, rest)))]


def _whole_series(parts: Iterable[Any], plan: Plan) -> Iterator[Plan]:
    """The rows of a long table, cut only between series, and with two or more in each batch."""
    held: list[Any] = []
    for part in parts:
        table: Any = stacked([*held, part])
        end = starts[-2] if len(starts := _starts(plan.on(table))) >= 4 else 0
        if end:
            yield plan.on(replace(table, frame=table.frame.iloc[:end]))
        held = [replace(table, frame=table.frame.iloc[end:])]
    yield plan.on(held[0])


def _starts(plan: Plan) -> np.ndarray:
    """The rows at which the id changes."""
    return np.flatnonzero(np.diff(series_of(plan.ids, len(plan.table))[0], prepend=-1))


def _together(plans: Iterable[Plan]) -> bool:
    hashes = [pd.util.hash_array(plan.id_names(_starts(plan)).astype(object)) for plan in plans]
    return pd.Index(np.concatenate(hashes)).is_unique
