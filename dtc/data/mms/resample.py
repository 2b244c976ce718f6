"""Survey and burst data, as one field at 16 Hz."""

from collections.abc import Iterator

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.ndimage import convolve1d

from dtc.data.mms.grid import RATE, STEP, next_step
from dtc.data.space.segments import Samples, cadence, first_at_each_time, interpolated, joined, runs

BURST_FACTOR = 128 // RATE  # burst data come at 128 Hz
# A longer wait between samples leaves a hole in the grid. The slowest mode, 8 Hz, waits two steps.
MAX_WAIT = 3 * STEP - STEP // 10
_BLOCK = 2**16


def at_16_hz(files: list[Samples]) -> Samples:
    """Where both modes exist, survey data are used."""
    bursts = [cadence(time) < 0.75 / RATE for time, _ in files]
    survey = [file for file, burst in zip(files, bursts, strict=True) if not burst]
    fast = [file for file, burst in zip(files, bursts, strict=True) if burst]
    return first_at_each_time([*_on_grid(survey, burst=False), *_on_grid(fast, burst=True)])


def _on_grid(files: list[Samples], burst: bool) -> Iterator[Samples]:
    time, field = joined(files)
    for run in runs(time, np.flatnonzero(np.diff(time) > MAX_WAIT)):
        grid = np.arange(next_step(time[run][0]), time[run][-1] + 1, STEP)
        if len(grid) and run.stop - run.start > 3:
            yield grid, (_decimate if burst else _spline)(grid, time[run], field[run])


def _spline(grid: np.ndarray, time: np.ndarray, field: np.ndarray) -> np.ndarray:
    """Survey data hold nothing above 8 Hz. A cubic keeps the power that a line would smooth."""
    values = np.empty((len(grid), 3))
    for i in range(0, len(grid), _BLOCK):
        block = grid[i : i + _BLOCK]
        low, high = np.searchsorted(time, block[[0, -1]])
        near = slice(max(low - 32, 0), high + 32)
        spline = make_interp_spline((time[near] - block[0]) / STEP, field[near])
        values[i : i + _BLOCK] = spline((block - block[0]) / STEP)
    return values


def _decimate(grid: np.ndarray, time: np.ndarray, field: np.ndarray) -> np.ndarray:
    """A zero-phase low-pass, flat to 6 Hz and 60 dB down from 8 Hz, then every eighth sample."""
    taps = np.sinc(np.arange(-120, 121) * 7 / 64) * np.kaiser(241, 5.9)
    fine = np.arange(grid[0], grid[-1] + 1, STEP // BURST_FACTOR)
    even = interpolated(fine, time, field)
    return convolve1d(even, taps / taps.sum(), axis=0, mode="mirror")[::BURST_FACTOR].copy()
