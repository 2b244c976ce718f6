"""FGM files, read as unbroken runs of the field at 16 Hz in boundary-normal coordinates."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.ndimage import convolve1d

from dtc.data.mms.cdf import Samples, distance_to, read_samples
from dtc.data.mms.grid import RATE, STEP, next_step
from dtc.data.mms.names import newest, parse_name
from dtc.data.mms.normal import EARTH_RADIUS_KM, to_lmn
from dtc.data.mms.times import MINUTE, SECOND
from dtc.errors import InputError

BURST_FACTOR = 128 // RATE  # burst data come at 128 Hz
# A longer wait between samples is a gap. The slowest mode, 8 Hz, waits two steps.
MAX_WAIT = 3 * STEP - STEP // 10
_MARGIN = 5 * SECOND  # read past an interval, so that its edges are filtered like its middle
_BLOCK = 2**16

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Segment:
    """A run with no gap. Those of `read_field` have one sample every `STEP`."""

    time: np.ndarray  # (n,) int64, TT2000
    b_lmn: np.ndarray  # (n, 3), nT
    position: np.ndarray  # (n, 3), GSM, Earth radii; NaN if it is not known
    simulated: bool = False
    normal: np.ndarray | None = None  # (3,), if a given normal replaced that of the model


def read_field(
    paths: Iterable[str | Path],
    start: int | None = None,
    end: int | None = None,
    normal: np.ndarray | None = None,
) -> list[Segment]:
    """The field of one probe from `start` up to `end` (TT2000), in order of time.

    Files may come in any order, overlap, and mix versions and modes. Where survey and burst data
    both exist, survey data are used. An interval with no valid sample gives an empty list.
    A `normal` (3,) in GSM replaces that of the model magnetopause.
    """
    first, last = 0 if start is None else start, 2**62 if end is None else end
    files = _read_files([Path(path) for path in paths], first - _MARGIN, last + _MARGIN)
    if not files:
        return []
    survey = _on_grid([file for file in files if not _is_burst(file)], burst=False)
    burst = _on_grid([file for file in files if _is_burst(file)], burst=True)
    time, field = _first_at_each_time([*survey, *burst])
    inside = slice(*np.searchsorted(time, [first, last]))
    time, field = time[inside], field[inside]
    orbit_time, orbit = _first_at_each_time([(file.orbit_time, file.orbit) for file in files])
    position = _interpolate(time, orbit_time, orbit) / EARTH_RADIUS_KM
    field = to_lmn(field, position, normal)
    simulated = any(file.simulated for file in files)
    return [
        Segment(time[run], field[run], position[run], simulated, normal)
        for run in unbroken_runs(time, STEP)
    ]


def _read_files(paths: list[Path], start: int, end: int) -> list[Samples]:
    # A file's samples may begin a little before the time in its name, and outlast its day.
    slack = 30 * MINUTE
    wanted = [p for name, p in newest(paths).items() if name.may_cover(start - slack, end + slack)]
    files = []
    for path in wanted + sorted({path for path in paths if not parse_name(path)}):
        file = read_samples(path)
        inside = slice(*np.searchsorted(file.time, [start, end]))
        time, field = file.time[inside].copy(), file.field[inside].copy()
        if len(time) > 1:
            files.append(replace(file, time=time, field=field))
    if len(probes := sorted({file.probe for file in files})) > 1:
        raise InputError(f"the files mix the probes {', '.join(probes)}: read one at a time")
    return files


def _cadence(file: Samples) -> float:
    return float(np.median(np.diff(file.time)))


def _is_burst(file: Samples) -> bool:
    return _cadence(file) < 0.75 * STEP


def _on_grid(files: list[Samples], burst: bool) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Times and values at 16 Hz, for each run of samples with no gap."""
    time, field = _join(files)
    _report_holes(time)
    for run in unbroken_runs(time, MAX_WAIT):
        grid = np.arange(next_step(time[run][0]), time[run][-1] + 1, STEP)
        if len(grid) and run.stop - run.start > 3:
            yield grid, (_decimate if burst else _spline)(grid, time[run], field[run])


def _join(files: list[Samples]) -> tuple[np.ndarray, np.ndarray]:
    """Merge files. Where they overlap, a later one only fills what the earlier ones lack."""
    parts: list[tuple[np.ndarray, np.ndarray]] = []
    for file in sorted(files, key=lambda file: file.time[0]):
        new, reach = np.ones(len(file.time), bool), 0.6 * _cadence(file)
        for earlier, _ in parts:
            if int(file.time[0] - earlier[-1]) < reach:
                new &= distance_to(earlier, file.time) > reach
        if new.any():
            parts.append((file.time[new], file.field[new]))
    return _first_at_each_time(parts)


def _report_holes(time: np.ndarray) -> None:
    waits = np.diff(time)
    around = np.maximum(waits[:-2], waits[2:])
    holes = (waits[1:-1] > 1.5 * around) & (waits[1:-1] <= MAX_WAIT)
    if holes.any():
        _log.warning("interpolated across %d hole(s) shorter than 0.2 s in the field", holes.sum())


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
    even = _interpolate(fine, time, field)
    return convolve1d(even, taps / taps.sum(), axis=0, mode="mirror")[::BURST_FACTOR].copy()


def _interpolate(at: np.ndarray, time: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    # Counted from the first sample, because a float cannot hold a TT2000 to the nanosecond.
    return np.stack([np.interp(at - time[0], time - time[0], v) for v in vectors.T], axis=1)


def _first_at_each_time(
    parts: list[tuple[np.ndarray, np.ndarray]],
) -> tuple[np.ndarray, np.ndarray]:
    if len(parts) < 2:
        return parts[0] if parts else (np.empty(0, np.int64), np.empty((0, 3)))
    time, first = np.unique(np.concatenate([time for time, _ in parts]), return_index=True)
    return time, np.concatenate([vectors for _, vectors in parts])[first]


def unbroken_runs(time: np.ndarray, longest_wait: int | np.ndarray) -> list[slice]:
    edges = [0, *(np.flatnonzero(np.diff(time) > longest_wait) + 1), len(time)]
    return [slice(low, high) for low, high in pairwise(edges) if high > low]
