"""A bipolar template, fitted to B_N at every time and at durations from 1 s to 5 minutes.

Each octave of widths works on a grid half as fine as the last, so the cost is linear in the length.
The grids are tied to the clock, so a pulse is fitted alike wherever its file begins.
"""

import dataclasses
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.ndimage import correlate1d

WIDTHS_PER_OCTAVE = 3
STEPS_PER_WIDTH = 4  # at least
REACH = 4  # the template spans this many widths on either side
WIDEST = 81.0  # s. A pulse lasts four widths.
BRIDGED = 0.5  # widths: a hole up to an eighth of a pulse hides neither lobe


@dataclass(frozen=True)
class Grid:
    """The field at the times (first + 0, 1, 2, ...) * step, in seconds."""

    first: int
    step: float
    field: np.ndarray  # (3, n): B_L, B_M and B_N, in nT
    narrowest: float  # s: the least width that the original samples resolve
    # (n, 2): the start and end, in s, of each hole that the field was interpolated across
    holes: np.ndarray = dataclasses.field(default_factory=lambda: np.empty((0, 2)))

    def halved(self) -> "Grid":
        """Every second step, after smoothing with the weights 1/4, 1/2 and 1/4."""
        padded = np.pad(self.field, ((0, 0), (1, 1)), mode="edge")[:, self.first % 2 :]
        field = (padded[:, :-2:2] + 2 * padded[:, 1:-1:2] + padded[:, 2::2]) / 4
        return replace(self, first=(self.first + 1) // 2, step=2 * self.step, field=field)

    def span(self, centres: np.ndarray, width: float) -> tuple[Any, Any]:
        """How far the data reach around pulses of this width: a long hole ends them."""
        start, end = self.first * self.step, (self.first + self.field.shape[1] - 1) * self.step
        if not len(gaps := self.holes[self.holes[:, 1] - self.holes[:, 0] > BRIDGED * width]):
            return start, end
        run = np.searchsorted(gaps[:, 0], centres)
        return np.append(start, gaps[:, 1])[run], np.append(gaps[:, 0], end)[run]

    def nearest(self, seconds: np.ndarray) -> np.ndarray:
        """The index of each time; beyond either end, that of the end."""
        index = np.rint(seconds / self.step) - self.first
        return index.clip(0, self.field.shape[1] - 1).astype(np.int64)


@dataclass(frozen=True)
class Fit:
    """The least-squares amplitude of one width, at each time of its grid."""

    grid: Grid
    width: float  # s, from the centre to either peak
    amplitude: np.ndarray  # nT; positive where B_N rises

    def around(self, centres: np.ndarray, first: float, last: float) -> np.ndarray:
        """A row of indices for each centre, from `first` to `last` widths after it."""
        offsets = np.arange(first * STEPS_PER_WIDTH, last * STEPS_PER_WIDTH + 1) / STEPS_PER_WIDTH
        return self.grid.nearest(centres[:, None] + offsets * self.width)


@dataclass(frozen=True)
class Peaks:
    """Where one width fits better than at nearby times, and better than the next widths do."""

    fit: Fit
    centre: np.ndarray  # s
    amplitude: np.ndarray
    width: np.ndarray  # s, refined between the neighbouring widths

    def __getitem__(self, rows: np.ndarray) -> "Peaks":
        return Peaks(self.fit, self.centre[rows], self.amplitude[rows], self.width[rows])


def bipolar(u: np.ndarray) -> np.ndarray:
    """The template, of (time - centre) / width. It is -1 at u = -1, and 1 at u = 1."""
    return u * np.exp((1 - u**2) / 2)


def best_fits(grid: Grid, least_amplitude: Callable[[float], float]) -> Iterator[Peaks]:
    """The peaks of each width that reach the least amplitude for that width.

    A lone step has none, because a wider template always explains more of it.
    """
    narrower = None
    for fit, wider in pairwise(_fits(grid)):
        size = np.abs(fit.amplitude)
        index = 1 + np.flatnonzero(size[1:-1] >= least_amplitude(fit.width))
        index = index[(size[index] > size[index - 1]) & (size[index] >= size[index + 1])]
        if len(index):
            yield _best_in_width(index, narrower, fit, wider)
        narrower = fit


def _fits(grid: Grid) -> Iterator[Fit]:
    """Ends one width past the widest, which serves only for comparison."""
    while grid.field.shape[1] > STEPS_PER_WIDTH:
        for steps in STEPS_PER_WIDTH * 2 ** (np.arange(WIDTHS_PER_OCTAVE) / WIDTHS_PER_OCTAVE):
            if (width := steps * grid.step) < grid.narrowest:
                continue
            template = bipolar(np.arange(-int(REACH * steps), int(REACH * steps) + 1) / steps)
            kernel = template / (template @ template)
            yield Fit(grid, width, correlate1d(grid.field[2], kernel, mode="nearest"))
            if width > WIDEST:
                return
        grid = grid.halved()


def _best_in_width(index: np.ndarray, narrower: Fit | None, fit: Fit, wider: Fit) -> Peaks:
    shift = vertex(*np.abs(fit.amplitude[np.add.outer([-1, 0, 1], index)]))
    centre, amplitude = (fit.grid.first + index + shift) * fit.grid.step, fit.amplitude[index]

    def explained(other: Fit) -> np.ndarray:
        """The root of the sum of squares that a width explains at about these times."""
        near = other.amplitude[other.around(centre, -0.5, 0.5)]
        return (near * np.sign(amplitude)[:, None]).max(axis=1) * np.sqrt(other.width)

    own, above = np.abs(amplitude) * np.sqrt(fit.width), explained(wider)
    below = explained(narrower) if narrower else above
    start, end = fit.grid.span(centre, fit.width)
    whole = (centre - 2 * fit.width >= start) & (centre + 2 * fit.width <= end)
    best = whole & (own > below) & (own >= above)
    width = fit.width * 2 ** (vertex(below[best], own[best], above[best]) / WIDTHS_PER_OCTAVE)
    return Peaks(fit, centre[best], amplitude[best], width)


def vertex(before: np.ndarray, peak: np.ndarray, after: np.ndarray) -> np.ndarray:
    """How many steps from `peak` the parabola through three values has its top."""
    return (after - before) / (2 * (2 * peak - before - after))
