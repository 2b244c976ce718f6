"""Users' arrays, checked and brought to one length. `fit` and `predict` share every rule here.

Trailing NaN is padding: it ends a series. Any other NaN is a gap, filled by linear interpolation
(by the nearest value at the start). A series of another length is stretched to the model's.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from dtc.errors import InputError

MIN_LENGTH = 8  # the least that a recipe works at; shorter series are stretched
MAX_LENGTH = 1_000_000
MAX_FIT_VALUES = 500_000_000
BATCH_VALUES = 2**20


class Collection:
    """Series as they were given: an array (perhaps memory-mapped), or a list of unequal arrays."""

    def __init__(self, X: Any, fitting: bool = False) -> None:
        self._rows = _as_rows(X)
        self.channels: int = self._rows[0].shape[0]
        self.width: int = (
            self._rows.shape[2]
            if isinstance(self._rows, np.ndarray)
            else max(row.shape[1] for row in self._rows)
        )
        if self.width > MAX_LENGTH:
            raise InputError(f"series of {self.width:,} steps exceed the limit of {MAX_LENGTH:,}")
        given = (
            self._rows.size if isinstance(self._rows, np.ndarray) else sum(map(np.size, self._rows))
        )
        if fitting and given > MAX_FIT_VALUES:
            raise InputError(
                f"{given:,} values exceed the limit of {MAX_FIT_VALUES:,} in a fit: "
                "fit on a sample, then predict the rest"
            )
        if self.width == 1:
            raise InputError("series of one step (n_features = 1) are too short: a row is a series")
        self.lengths = np.full(len(self), self.width)
        self._complete = isinstance(self._rows, np.ndarray)
        for part in slices(len(self), self.channels * self.width):
            block = self._rows[part]
            if not (isinstance(block, np.ndarray) and np.isfinite(block).all()):
                self._complete = False
                self.lengths[part] = [_length(row, i) for i, row in enumerate(block, part.start)]

    def __len__(self) -> int:
        return len(self._rows)

    def for_fit(self, normalize: bool) -> np.ndarray:
        """All series, (n, channels, length), at the median length. Complete input is not copied."""
        length = max(MIN_LENGTH, int(np.ceil(np.median(self.lengths))))
        if (
            isinstance(self._rows, np.ndarray)
            and self._complete
            and length == self.width
            and not normalize
        ):
            return self._rows
        dense = np.empty((len(self), self.channels, length))
        for part, block in self.batches(length, normalize):
            dense[part] = block
        return dense

    def batches(self, length: int, normalize: bool) -> Iterator[tuple[slice, np.ndarray]]:
        """Fresh float64 blocks (batch, channels, length), each with its place in the collection."""
        for part in slices(len(self), self.channels * max(length, self.width)):
            if self._complete and length == self.width:
                block = np.array(self._rows[part], dtype=np.float64, order="C")
            else:
                pairs = zip(self._rows[part], self.lengths[part], strict=True)
                block = np.array([[stretch(c[:end], length) for c in row] for row, end in pairs])
            yield part, z_normalize(block) if normalize else block


def slices(count: int, values_each: int, values: int = BATCH_VALUES) -> Iterator[slice]:
    """Cut `count` items into runs of about `values` values."""
    step = max(1, values // values_each)
    return (slice(start, min(start + step, count)) for start in range(0, count, step))


def stretch(values: np.ndarray, length: int) -> np.ndarray:
    """One channel at `length` steps, its gaps filled. Shrinking averages, so no sample is lost."""
    known = np.flatnonzero(~np.isnan(values))
    filled = np.interp(np.arange(len(values)), known, values[known])
    if length >= len(values):
        return np.interp(np.linspace(0, len(values) - 1, length), np.arange(len(values)), filled)
    area = np.concatenate([[0.0], np.cumsum(filled - filled[0])])
    edges = np.interp(np.linspace(0, len(values), length + 1), np.arange(len(area)), area)
    return filled[0] + np.diff(edges) * length / len(values)


def z_normalize(block: np.ndarray) -> np.ndarray:
    """Zero mean and unit deviation along time; a constant series becomes zeros."""
    centred = block - block[..., :1]  # exact for a constant, which its mean is not
    centred -= centred.mean(axis=-1, keepdims=True)
    deviation = centred.std(axis=-1, keepdims=True)
    return centred / np.where(deviation > 0, deviation, 1)


def require_distinct(series: np.ndarray, n_clusters: int) -> None:
    found = count_distinct(series, n_clusters)
    if found < n_clusters:
        raise InputError(
            f"only {found} distinct series exist (n_samples={len(series)}), "
            f"too few for {n_clusters} clusters"
        )


def count_distinct(series: np.ndarray, enough: int) -> int:
    """The number of different series, counted no further than `enough`."""
    seen: set[int] = set()
    for row in series:
        seen.add(value_hash(row))
        if len(seen) == enough:
            break
    return len(seen)


def value_hash(row: np.ndarray) -> int:
    return hash((row + 0.0).tobytes())  # adding zero makes -0.0 and 0.0 alike


def _as_rows(X: Any) -> np.ndarray | list[np.ndarray]:
    if hasattr(X, "toarray"):
        raise TypeError("sparse input is not supported: pass a dense array")
    if not isinstance(X, list | tuple):
        X = X.to_numpy(na_value=np.nan) if hasattr(X, "columns") else np.asarray(X)
        if X.dtype == object and X.ndim == 1:
            X = list(X)
    if isinstance(X, list | tuple) and len({np.shape(row) for row in X}) > 1:
        rows = [np.atleast_2d(_numeric(row)) for row in X]
        for index, row in enumerate(rows):
            if row.shape[:-1] != rows[0].shape[:1]:
                raise InputError(
                    f"series {index} has shape {row.shape} and series 0 has {rows[0].shape}: "
                    "each must be (length,) or (channels, length), with the same channels"
                )
        return rows
    array = _numeric(X)
    if array.ndim not in (2, 3):
        raise InputError(
            f"expected shape (n, length) or (n, channels, length), not {array.shape}. "
            "Reshape your data: one series is X[None]"
        )
    if array.size == 0:
        what = "feature(s)" if len(array) else "sample(s)"
        raise InputError(f"found 0 {what} (shape={array.shape}) while a minimum of 1 is required.")
    return array[:, None] if array.ndim == 2 else array


def _numeric(values: Any) -> np.ndarray:
    array = np.asarray(values)
    if array.dtype.kind == "c":
        raise InputError("Complex data not supported: pass real and imaginary parts as channels")
    try:
        return array if array.dtype.kind in "fiu" else array.astype(np.float64)
    except ValueError as error:
        raise InputError(f"series must hold numbers: {error}") from error


def _length(row: np.ndarray, index: int) -> int:
    if np.isinf(row).any():
        step = np.isinf(row).any(axis=0).argmax()
        raise InputError(f"series {index} holds an infinity at step {step}")
    known = ~np.isnan(row)
    if not known.any(axis=1).all():
        where = f" in channel {known.any(axis=1).argmin()}" if len(row) > 1 else ""
        raise InputError(f"series {index} has no values{where}: all are missing (NaN)")
    return int(np.flatnonzero(known.any(axis=0))[-1]) + 1
