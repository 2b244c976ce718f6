"""A view's features, reduced to their principal components."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from dtc.features.arrays import norms, unit

COMPONENTS = 48
SPARE_COMPONENTS = 8
ITERATIONS = 2
FEW_ROWS = 32
LONE = 0.7  # the share of a series that lies along one axis, from which the axis is that series
LITTLE = 0.02  # of the other series' variance


class Projected(NamedTuple):
    """Series as one view sees them. Both arrays are (b, components + 1)."""

    rows: np.ndarray  # half whitened and of unit length, which brings out groups
    offsets: np.ndarray  # from the mean, in the features' units; last, the length left unexplained


class Projection:
    ARRAYS = ("mean", "weights", "axes", "gains")

    def __init__(self, features: int, components: int) -> None:
        self.mean = np.zeros(features, np.float32)
        self.weights = np.ones(features, np.float32)
        # In bytes: they are most of a saved model, and project as well when rounded.
        self.axes = np.zeros((features, components), np.int8)
        self.gains = np.zeros(components, np.float32)

    def fit(self, features: np.ndarray, standardise: bool, private: bool = False) -> Projected:
        """Find the components, and project `features`.

        An axis that one row dominates is a copy of that row. With `private`, such rows have no
        part in the axes, so that a saved model does not give them away.
        """
        centred, inside = self._find_axes(features, standardise)
        if private and len(lone := _lone_rows(self._projected(centred, inside).offsets)):
            self._find_axes(np.delete(features, lone, axis=0), standardise)
            centred = self._centred(features)
            inside = self._inside(centred)
        deviation = _deviation(inside)
        scale = np.sqrt(deviation * deviation.sum()) * self._lengths
        self.gains = (deviation > 0) / np.maximum(scale, 1e-30)
        return self._projected(centred, inside)

    def __call__(self, features: np.ndarray) -> Projected:
        centred = self._centred(features)
        # A long sum is rounded differently for each batch size, which float64 hides if it is cheap.
        exact = np.float64 if len(centred) <= FEW_ROWS else np.float32
        return self._projected(centred, self._inside(centred.astype(exact, copy=False)))

    def restored(self, inside: np.ndarray) -> np.ndarray:
        """The centred features that these offsets along the axes stand for."""
        return inside / self._lengths @ self.axes.T.astype(np.float32)

    @property
    def whitening(self) -> np.ndarray:
        """The gains that turn offsets into rows, before those are put on the sphere."""
        return self.gains * self._lengths

    @cached_property
    def _lengths(self) -> np.ndarray:
        return np.maximum(norms(self.axes.T.astype(np.float32, order="C")), 1)

    def _find_axes(self, features: np.ndarray, standardise: bool) -> tuple[np.ndarray, np.ndarray]:
        """By subspace iteration (Halko et al. 2009). Returns the rows centred, and projected."""
        (n, width), components = features.shape, len(self.gains)
        self.mean = features.mean(axis=0)
        centred = features - self.mean
        if standardise:
            deviation = _deviation(centred)
            self.weights = (deviation > 1e-5) / np.maximum(deviation, 1e-5)
            centred *= self.weights
        size = min(n, components + SPARE_COMPONENTS)
        basis = np.random.default_rng(0).standard_normal((n, size), np.float32)
        gram = centred @ centred.T if n < 4 * ITERATIONS * size else None  # where it is cheaper
        for _ in range(ITERATIONS):
            basis = np.linalg.qr(
                centred @ (basis.T @ centred).T if gram is None else gram @ basis
            ).Q
        sketch = basis.T @ centred
        exact = sketch.astype(float)
        energies, rotation = np.linalg.eigh(exact @ exact.T)
        energies, rotation = energies[::-1][:components], rotation[:, ::-1][:, :components]
        # Whitening would blow up components that are only rounding error.
        real = energies > 1e-9 * energies[0] + 1e-11 * n * self.mean @ self.mean
        axes = np.zeros((components, width), np.float32)
        axes[: len(real)] = (rotation * real).T.astype(np.float32) @ sketch
        axes *= 127 / np.maximum(np.abs(axes).max(axis=1, keepdims=True), 1e-30)
        self.axes = np.rint(axes, out=axes).astype(np.int8).T
        self._lengths = np.maximum(norms(axes), 1)
        return centred, (centred @ axes.T) / self._lengths

    def _centred(self, features: np.ndarray) -> np.ndarray:
        centred = features - self.mean
        if (self.weights != 1).any():
            centred *= self.weights
        return centred

    def _inside(self, centred: np.ndarray) -> np.ndarray:
        return (centred @ self.axes.astype(centred.dtype)).astype(np.float32) / self._lengths

    def _projected(self, centred: np.ndarray, inside: np.ndarray) -> Projected:
        total = np.vecdot(centred, centred)
        # The hundredth keeps the root away from zero, where it would magnify rounding error.
        outside = np.sqrt(np.maximum(total - np.vecdot(inside, inside), 0) + total / 100)
        return Projected(on_sphere(inside * self.whitening), np.column_stack([inside, outside]))


def on_sphere(rows: np.ndarray) -> np.ndarray:
    """One constant coordinate keeps rows apart that differ only in their length."""
    return unit(np.concatenate([rows, np.ones_like(rows[..., :1])], axis=-1))


def _lone_rows(offsets: np.ndarray) -> np.ndarray:
    """Outliers with an axis that the others hardly use. A saved model would give them away."""
    squares, n = offsets[:, :-1] ** 2, len(offsets)
    owners, owned = squares.argmax(axis=0), squares.max(axis=0)
    others = squares.sum(axis=0) - owned * n / max(n - 1, 1)  # about their own mean
    lone = (owned > LONE * np.square(offsets[owners]).sum(axis=1)) & (owned > others)
    return owners[lone & (others < LITTLE * others.sum()) & (n > 7)]


def _deviation(centred: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(centred))
