"""Whatever is passed to an estimator, as a `Dataset`. Arrays get there without importing pandas."""

import os
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from dtc.data.alignment import Alignment
from dtc.data.arrays import as_array, refuse_infinities
from dtc.data.dataset import Dataset
from dtc.data.series import check_shape
from dtc.data.tables.layout import Layout
from dtc.errors import naming


def as_dataset(X: Any, model: Alignment | None = None) -> Dataset:
    """For a fit or, given a fitted `model`, read as that model's own data were."""
    channels = model.reference.values.shape[1] if model else 0
    if isinstance(X, Dataset):
        dataset = X
    elif _needs_reader(X):
        from dtc.data.tables.read import read_all

        names = model.reference.channels if model else ()
        layout = model.reading(Layout(), cut=_is_recording(X, names)) if model else Layout()
        dataset = read_all(X, layout, names, model is None, channels)
    else:
        values = as_array(X, channels=channels)
        check_shape(values.shape, fitting=model is None)
        dataset = Dataset(values, np.arange(len(values)))
    with naming(dataset.source):
        check_shape(dataset.values.shape, fitting=model is None)
        refuse_infinities(dataset)
    return dataset


def _needs_reader(X: Any) -> bool:
    """Paths, and data that carry names or times."""
    pandas = sys.modules.get("pandas")  # no one holds a frame without having imported it
    first = X[0] if isinstance(X, list | tuple) and X else X
    kinds = (str, os.PathLike, *((pandas.DataFrame, pandas.Series) if pandas else ()))
    return isinstance(first, kinds) or (isinstance(X, Mapping) and not hasattr(X, "toarray"))


def _is_recording(X: Any, channels: tuple[str, ...]) -> bool:
    """As opposed to a frame with a ready-made window in each row."""
    columns = getattr(X, "columns", None)
    if columns is None or len(columns) <= len(channels) + 2:
        return True
    return bool({str(name).lower() for name in columns} & {name.lower() for name in channels})
