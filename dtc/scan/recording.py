"""Any magnetometer's samples, checked and cut into unbroken runs at their own cadence."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.ndimage import median_filter

from dtc.data.mms.field import Segment, unbroken_runs
from dtc.data.mms.normal import EARTH_RADIUS_KM, to_lmn
from dtc.data.mms.times import MINUTE, from_datetime64
from dtc.errors import InputError
from dtc.scan.detect import cadence

LEAST_FILL = 99_999  # nT. Archives mark missing values with 99999.9, -1e31 and the like.
SHORT_FILLS = (9999, 9999.9, 9999.99, 999.9, 999.99)
LONGEST_WAIT = 2.9  # times the cadence nearby: one lost sample is bridged, and two are a gap
SLOWEST = 60  # s between samples
POSITION_REACH = 5 * MINUTE
LEAST_KM = 1000  # a distance beyond this cannot be in Earth radii
LATEST_UNIX_SECONDS = 7e9


@dataclass(frozen=True)
class Recording:
    """Valid samples, in order of time."""

    time: np.ndarray  # (n,) TT2000
    field: np.ndarray  # (n, 3), nT
    position: np.ndarray  # (n, 3), GSM, Earth radii; NaN if it is not known
    normal: np.ndarray | None

    def segments(self, start: int, end: int) -> list[Segment]:
        inside = slice(*np.searchsorted(self.time, [start, end]))
        time, position = self.time[inside], self.position[inside]
        b_lmn = to_lmn(self.field[inside], position, self.normal)
        # The cadence may change with the instrument's mode.
        usual = median_filter(np.diff(time), 9) if len(time) > 1 else 0
        return [
            Segment(time[run], b_lmn[run], position[run], normal=self.normal)
            for run in unbroken_runs(time, LONGEST_WAIT * np.asarray(usual))
        ]


def make_recording(
    times: Any, field: np.ndarray, position: np.ndarray | None, normal: np.ndarray | None
) -> Recording:
    """`position` is (3,) or (n, 3), in km or Earth radii. It is needed if there is no `normal`."""
    time, known = to_tt2000(times)
    if len(time) != len(field):
        raise InputError(f"there are {len(time):,} times, but {len(field):,} samples of the field")
    position = np.broadcast_to(np.nan if position is None else _in_radii(position), field.shape)
    known &= (np.abs(field) < LEAST_FILL).all(axis=1)
    known &= ~np.isin(np.abs(field[:, 0]).round(2), SHORT_FILLS) | (field[:, 0] != field[:, 1])
    if normal is None:
        known &= np.isfinite(position).all(axis=1)
    time, first = np.unique(time[known], return_index=True)
    rows = np.flatnonzero(known)[first]
    if len(time) < 2:
        needs = "a time and a field" if normal is not None else "a time, a field and a position"
        raise InputError(f"fewer than two samples have {needs}")
    if 2 * len(time) < known.sum() - 1 and cadence(time) >= SLOWEST:
        raise InputError("the times repeat, and seem to have lost their seconds")
    if (wait := cadence(time)) > SLOWEST:
        raise InputError(f"the samples are {wait:,.0f} s apart; {SLOWEST} s is the most for a scan")
    if np.abs(field[rows]).max() < 1e-3:
        raise InputError("the field never reaches 0.001: it must be in nT")
    return Recording(time, field[rows], position[rows], normal)


def joined(parts: list[Recording]) -> Recording:
    """Recordings of one probe and one normal. Where they overlap, the earlier one counts."""
    time, rows = np.unique(np.concatenate([part.time for part in parts]), return_index=True)
    field = np.concatenate([part.field for part in parts])[rows]
    position = np.concatenate([part.position for part in parts])[rows]
    return Recording(time, field, position, parts[0].normal)


def position_at(times: Any, orbit_times: Any, orbit: np.ndarray) -> np.ndarray:
    """Positions that have their own times, interpolated; NaN long before or after them."""
    time, (orbit_time, known) = to_tt2000(times)[0], to_tt2000(orbit_times)
    orbit = _in_radii(orbit)
    known &= np.isfinite(orbit).all(axis=1)
    orbit_time, first = np.unique(orbit_time[known], return_index=True)
    if not len(orbit_time):
        raise InputError("the position holds no valid sample")
    position = np.column_stack([np.interp(time, orbit_time, x) for x in orbit[known][first].T])
    outside = (time < orbit_time[0] - POSITION_REACH) | (time > orbit_time[-1] + POSITION_REACH)
    return np.where(outside[:, None], np.nan, position)


def to_tt2000(times: Any) -> tuple[np.ndarray, np.ndarray]:
    """TT2000 of dates, or of seconds since 1970 as pyspedas gives them, and which are known."""
    index = pd.Index(times)
    if index.dtype.kind in "iuf":
        seconds = index.to_numpy(float)
        if (np.abs(seconds) > LATEST_UNIX_SECONDS).any():
            raise InputError("times that are plain numbers must be seconds since 1970")
        # Rounded, because a float holds such a time only to a quarter of a microsecond.
        index = pd.DatetimeIndex(np.round(seconds * 1e6).astype("datetime64[us]"))
    elif index.dtype.kind == "m":
        index = pd.Timestamp(0) + index
    try:
        moments = pd.to_datetime(index, utc=True, format="ISO8601").tz_localize(None)
    except (ValueError, TypeError) as error:
        raise InputError("the times must be dates, ISO 8601 text or seconds since 1970") from error
    return from_datetime64(moments.to_numpy()), np.array(moments.notna())


def check_normal(normal: Any) -> np.ndarray | None:
    if normal is None:
        return None
    try:
        vector = np.asarray(normal.split(",") if isinstance(normal, str) else normal, dtype=float)
    except (ValueError, TypeError):
        vector = np.empty(0)
    if vector.shape != (3,) or not np.isfinite(vector).all() or not vector.any():
        raise InputError(f"a normal is three numbers X,Y,Z that are not all 0, not {normal!r}")
    return vector / np.linalg.norm(vector)


def _in_radii(position: np.ndarray) -> np.ndarray:
    distance = np.linalg.norm(position, axis=-1, keepdims=True)
    valid = (distance > 0) & (distance < 1e8)
    in_km = valid.any() and np.median(distance[valid]) > LEAST_KM
    return np.where(valid, position, np.nan) / (EARTH_RADIUS_KM if in_km else 1)
