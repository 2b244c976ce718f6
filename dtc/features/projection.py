"""A view's features, reduced to their principal components."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from dtc.features.arrays import norms, unit

COMPONENTS = 48
SPARE_COMPONENTS = 8
ITERATIONS = 2
FEW_ROWS = 32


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

    def fit(self, features: np.ndarray, standardise: bool) -> Projected:
        """Find the components by subspace iteration (Halko et al. 2009), and project `features`."""
        n, components = len(features), len(self.gains)
        self.mean = features.mean(axis=0)
        centred = features - self.mean
        if standardise:
            deviation = _deviation(centred)
            self.weights = (deviation > 1e-5) / np.maximum(deviation, 1e-5)
            centred *= self.weights
        size = min(n, components + SPARE_COMPONENTS)
        basis = np.random.default_rng(0).standard_normal((n, size), np.float32)
        gram = centred @ centred.T if n < 2 * 2 * ITERATIONS * size else None  # if it is cheaper
        for _ in range(ITERATIONS):
            basis = np.linalg.qr(centred @ (basis.T @ centred).T if gram is None else gram @ basis).Q
        sketch = (basis.T @ centred).astype(float)
        energies, rotation = np.linalg.eigh(sketch @ sketch.T)
        energies, rotation = energies[::-1][:components], rotation[:, ::-1][:, :components]
        # Whitening would blow up components that are only rounding error.
        real = energies > 1e-9 * energies[0] + 1e-11 * n * self.mean @ self.mean
        axes = np.zeros((components, features.shape[1]), np.float32)
        axes[: len(real)] = (rotation * real).T @ sketch
        axes *= 127 / np.maximum(np.abs(axes).max(axis=1, keepdims=True), 1e-30)
        self.axes = axes.round().astype(np.int8).T
        inside = centred @ self.directions
        deviation = _deviation(inside)
        scale = np.sqrt(deviation * deviation.sum()) * self._lengths
        self.gains = (deviation > 0) / np.maximum(scale, 1e-30)
        return self._projected(centred, inside)

    def __call__(self, features: np.ndarray) -> Projected:
        centred = features - self.mean
        centred *= self.weights
        # A long sum is rounded differently for each batch size, which float64 hides if it is cheap.
        exact = np.float64 if len(centred) <= FEW_ROWS else np.float32
        inside = centred.astype(exact, copy=False) @ self.directions
        return self._projected(centred, inside.astype(np.float32))

    @property
    def whitening(self) -> np.ndarray:
        """The gains that turn offsets into rows, before those are put on the sphere."""
        return self.gains * self._lengths

    @cached_property
    def _lengths(self) -> np.ndarray:
        return np.maximum(norms(self.axes.T.astype(np.float32, order="C")), 1)

    @property
    def directions(self) -> np.ndarray:
        return self.axes / self._lengths

    def _projected(self, centred: np.ndarray, inside: np.ndarray) -> Projected:
        total = np.vecdot(centred, centred)
        # The hundredth keeps the root away from zero, where it would magnify rounding error.
        outside = np.sqrt(np.maximum(total - np.vecdot(inside, inside), 0) + total / 100)
        return Projected(on_sphere(inside * self.whitening), np.column_stack([inside, outside]))


def on_sphere(rows: np.ndarray) -> np.ndarray:
    """One constant coordinate keeps rows apart that differ only in their length."""
    return unit(np.concatenate([rows, np.ones_like(rows[..., :1])], axis=-1))


def _deviation(centred: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(centred))
