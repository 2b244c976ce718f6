"""Arrays of series, brought to one length. `fit` and `predict` share every rule here.

Trailing NaN is padding: it ends a series. Any other NaN is a gap, filled by linear interpolation
(by the nearest value at the start). A series of another length is stretched to the model's.
Series on a shared clock are completed first, in `completion.py`, and so are never stretched.
"""

import sys
from collections.abc import Iterator

import numpy as np

from dtc.data.centring import Values, centred
from dtc.errors import InputError

SHORTEST = 3  # steps in a series from a file
MIN_LENGTH = 8  # the least that a recipe works at; shorter series are stretched
MAX_LENGTH = 1_000_000
MAX_FIT_VALUES = 500_000_000
BATCH_VALUES = 2**20


class Collection:
    """An array (n, channels, length), perhaps memory-mapped, with a value in every channel."""

    def __init__(self, values: np.ndarray, fitting: bool = False) -> None:
        check_shape(values.shape, fitting)
        self._rows = values
        _, self.channels, self.width = values.shape
        _, last, counts = extent(values)
        self.lengths = last + 1
        self._complete = bool((counts == self.width).all())

    def __len__(self) -> int:
        return len(self._rows)

    def for_fit(self, normalize: bool) -> np.ndarray:
        """All series, (n, channels, length), at the median length. Complete input is not copied."""
        length = max(MIN_LENGTH, int(np.ceil(np.median(self.lengths))))
        if self._complete and length == self.width and not normalize:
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
                block = stretch(self._rows[part], length, self.lengths[part, None, None])
            yield part, z_normalize(block) if normalize else block


def check_shape(shape: tuple[int, ...], fitting: bool) -> None:
    """The limits, judged before any value is read."""
    if shape[-1] > MAX_LENGTH:
        raise InputError(f"series of {shape[-1]:,} steps exceed the limit of {MAX_LENGTH:,}")
    if fitting:
        check_fit_size(int(np.prod(shape)))
    if shape[-1] == 1:
        raise InputError("series of one step (n_features = 1) are too short: a row is a series")


def check_fit_size(size: int) -> None:
    if size > MAX_FIT_VALUES:
        raise InputError(
            f"{size:,} values exceed the limit of {MAX_FIT_VALUES:,} in a fit: "
            "fit on a sample, then predict the rest"
        )


def check_cells(cells: int) -> None:
    """Refuse an array that is too large, before it is made."""
    if cells > MAX_FIT_VALUES:
        raise InputError(
            f"at one length, the series would hold {cells:,} values, which exceed the limit of "
            f"{MAX_FIT_VALUES:,}: take fewer at a time"
        )


def extent(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each series' first and last observed step, and how many values its emptiest channel has."""
    count, channels, width = values.shape
    first, last, counts = np.zeros(count, int), np.full(count, width - 1), np.full(count, width)
    for part in slices(count, channels * width) if values.dtype.kind == "f" else ():
        if not (known := ~np.isnan(values[part])).all():
            seen = known.any(axis=1)
            first[part], last[part] = seen.argmax(axis=1), width - 1 - seen[:, ::-1].argmax(axis=1)
            counts[part] = known.sum(axis=2).min(axis=1)
    return first, last, counts


def slices(count: int, values_each: int, values: int = BATCH_VALUES) -> Iterator[slice]:
    """Cut `count` items into runs of about `values` values."""
    step = max(1, values // values_each)
    return (slice(start, min(start + step, count)) for start in range(0, count, step))


def fill_gaps(values: np.ndarray) -> np.ndarray:
    """A float64 copy, with straight lines across NaN and the nearest value beyond either end."""
    filled = np.array(values, dtype=np.float64, order="C")
    rows, flat = filled.reshape(-1, filled.shape[-1]), filled.reshape(-1)
    if (blank := np.isnan(rows)).any():
        # With both ends of every row set, one interpolation serves all the rows.
        each = np.arange(len(rows))
        rows[:, 0] = rows[each, blank.argmin(axis=1)]
        rows[:, -1] = rows[each, -1 - blank[:, ::-1].argmin(axis=1)]
        blank[:, [0, -1]] = False
        gaps, known = np.flatnonzero(blank), np.flatnonzero(~blank)
        flat[gaps] = np.interp(gaps, known, flat[known])
    return filled


def interpolate(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Series without gaps, read at fractional steps. `places` broadcasts against the series."""
    places = places.reshape((1,) * (values.ndim - places.ndim) + places.shape)
    below = places.astype(np.intp)
    low = np.take_along_axis(values, below, -1)
    high = np.take_along_axis(values, np.minimum(below + 1, values.shape[-1] - 1), -1)
    return low + (high - low) * (places - below)


def stretch(values: np.ndarray, length: int, lengths: np.ndarray | None = None) -> np.ndarray:
    """Series at `length` steps, their gaps filled. Shrinking averages, so no sample is lost.

    `lengths` says where each series ends, and broadcasts against them.
    """
    filled = fill_gaps(values)
    own = np.asarray(values.shape[-1] if lengths is None else lengths)
    if (own == length).all():
        return filled[..., :length]
    longer = interpolate(filled, np.linspace(0, 1, length) * (own - 1))
    if (own <= length).all():
        return longer
    area = np.cumulative_sum(filled - filled[..., :1], axis=-1, include_initial=True)
    edges = interpolate(area, np.linspace(0, 1, length + 1) * own)
    return np.where(own <= length, longer, filled[..., :1] + np.diff(edges) * length / own)


def z_normalize(block: Values) -> Values:
    """An array or tensor with zero mean and unit deviation along its last axis.

    A constant series becomes zeros.
    """
    library = np if isinstance(block, np.ndarray) else sys.modules["torch"]
    # Scaling by a power of two is exact, and keeps the squares of huge or tiny values in range.
    exponents = library.frexp(library.amax(abs(block), axis=-1, keepdims=True))[1]
    scaled = centred(library.ldexp(block, -exponents))
    deviation = library.std(scaled, axis=-1, correction=0, keepdims=True)
    return scaled / library.where(deviation > 0, deviation, 1)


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
