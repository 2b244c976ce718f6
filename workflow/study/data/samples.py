"""A few of very many series, chosen as they stream past."""

from dataclasses import replace

import numpy as np
import pandas as pd

from dtc.data.dataset import Dataset
from dtc.data.tables.batches import join

EVEN, UNUSUAL = 5000, 1000  # series kept
MOST_VALUES, FEWEST = 2**23, 100  # of long series, fewer are kept


def keep_lowest(kept: Dataset | None, batch: Dataset, key: str, size: int) -> Dataset:
    """Of the series kept so far and a new batch, those that are lowest in the attribute `key`."""

    def lowest(series: Dataset) -> Dataset:
        count = min(size, max(MOST_VALUES // series.values[0].size, FEWEST))
        return series.take(np.sort(series.attributes[key].argsort(kind="stable")[:count]))

    return lowest(join([kept, lowest(batch)]) if kept else batch)


def with_lots(batch: Dataset, shard: str) -> Dataset:
    """With the attributes ".shard" and ".lot", a hash of the shard's name and the series' id.

    The lowest lots are an even sample, whatever the shards' sizes and order.
    """
    lots = pd.util.hash_array(np.char.add(f"{shard}/", batch.ids).astype(object))
    added = {".shard": np.full(len(batch), shard), ".lot": lots}
    return replace(batch, attributes=batch.attributes | added)
