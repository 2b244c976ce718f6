"""A few of very many series, chosen as they stream past.

Each series carries what it is chosen by in attributes whose names start with a dot.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from dtc.data.alignment import Alignment
from dtc.data.dataset import Dataset
from dtc.data.tables.batches import join
from dtc.errors import InputError

EVEN, UNUSUAL = 5000, 1000  # series kept
MOST_VALUES, FEWEST = 2**23, 100  # of long series, fewer are kept


def marked(batch: Dataset, shard: str) -> Dataset:
    """With the shard's name, and a hash of that and each id.

    The lowest hashes are an even sample, whatever the shards' sizes and order.
    """
    hashes = pd.util.hash_array(np.char.add(f"{shard}/", batch.ids).astype(object))
    marks = {".shard": np.full(len(batch), shard), ".hash": hashes}
    return replace(batch, attributes=batch.attributes | marks)


def most_kept(series: Dataset) -> int:
    return max(MOST_VALUES // series.values[0].size, FEWEST)


def thinned(series: Dataset, unusual: int = UNUSUAL) -> Dataset:
    """An even sample and, where the series have a ".score", the most unusual too."""
    most, marks = most_kept(series), series.attributes
    counts = {".hash": min(EVEN, most), ".score": min(unusual, most)}
    rows = [marks[key].argsort(kind="stable")[:n] for key, n in counts.items() if key in marks]
    return series.take(np.unique(np.concatenate(rows)))


def merged(sample: Dataset | None, batch: Dataset) -> Dataset:
    """Series of another period join the sample's clock by time of day and week, as in `predict`."""
    if not sample:
        return thinned(batch)
    batch = thinned(batch)
    if sample.times is not None and batch.times is not None and batch.sample_times is None:
        with suppress(InputError):  # periods that cannot be matched are compared from their starts
            batch = Alignment(sample, None).match(batch).dataset
    return thinned(join([sample, batch]))
