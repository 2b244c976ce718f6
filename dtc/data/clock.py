"""Times in their zones, and times and durations as text.

With a zone, an array of datetime64 holds UTC instants. With the zone "", it holds what the file's
own clock showed. A zone is a name such as "Europe/Oslo" or "UTC", or an offset such as "+03:00".
Times that are no dates (timedelta64, plain numbers) pass through unchanged.
"""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

SECOND, HOUR, DAY = (np.timedelta64(1, unit) for unit in ("s", "h", "D"))
FIRST_MONDAY = np.datetime64("1970-01-05", "ns")
UNITS = {
    "years": 31_556_952,
    "days": 86_400,
    "hours": 3600,
    "minutes": 60,
    "seconds": 1,
    "milliseconds": 1e-3,
}


def zoned(times: np.ndarray, zone: str) -> "pd.Index":
    """The times as pandas holds them, in their zone."""
    import pandas as pd

    index = pd.Index(times)
    return index.tz_localize("UTC").tz_convert(zone) if zone and index.dtype.kind == "M" else index


def wall_clock(times: np.ndarray, zone: str) -> np.ndarray:
    """What a clock in the zone showed at these instants. An hour repeats when clocks go back."""
    if zone in ("", "UTC") or times.dtype.kind != "M":
        return times
    return zoned(times, zone).tz_localize(None).to_numpy("M8[ns]")


def from_wall_clock(times: np.ndarray, zone: str) -> np.ndarray:
    """The reverse of `wall_clock`. Of an hour that came twice, it takes the first."""
    if zone in ("", "UTC") or times.dtype.kind != "M":
        return times
    local = zoned(times, "").tz_localize(zone, np.ones(len(times), bool), "shift_forward")
    return local.tz_convert(None).to_numpy("M8[ns]")


def common_zone(wanted: str, times: np.ndarray, zone: str) -> str:
    """The zone in which to read times that are in `zone`, for a model that was fitted in `wanted`.

    A bare offset, as in a file of one winter, says nothing of summer time. So local times within
    an hour of it keep their own zone.
    """
    if not wanted or not zone:
        return zone
    if wanted[0] in "+-" and zone != "UTC":
        shifts = wall_clock(times, zone) - wall_clock(times, wanted)
        return wanted if (np.abs(shifts) > HOUR).any() else zone
    return wanted


def offset_text(minutes: int) -> str:
    return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"


def as_text(times: np.ndarray, zone: str = "") -> np.ndarray:
    """Times written in full, all to one precision. Local midnights are written as bare dates."""
    if times.dtype.kind != "M":
        return np.array([spelled(time) for time in times], str)
    local = wall_clock(times, zone)
    unit = next(
        u for u in ("D", "s", "ms", "us", "ns") if (local.astype(f"M8[{u}]") == local).all()
    )
    text = np.char.replace(np.datetime_as_string(local.astype(f"M8[{unit}]")), "T", " ")
    if not zone or unit == "D":
        return text
    offsets, places = np.unique((local - times) // (60 * SECOND), return_inverse=True)
    return np.char.add(text, np.array([offset_text(minutes) for minutes in offsets])[places])


def spelled(time: np.generic, zone: str = "") -> str:
    """One time as briefly as it can be written, to the millisecond at most."""
    if isinstance(time, np.datetime64):
        return str(as_text(np.array([time], "M8[ms]"), zone)[0])
    if isinstance(time, np.timedelta64):
        return str(zoned(np.array([time]), "")[0]).removeprefix("0 days ")
    return np.format_float_positional(float(f"{time:.15g}"), trim="-")


def span_text(times: np.ndarray, zone: str = "") -> str:
    return f"{spelled(times[0], zone)} to {spelled(times[-1], zone)}"


def unit_for(seconds: float) -> str:
    """The largest of `UNITS` that a duration holds twice, or exactly once."""
    if 0 < seconds < 1:
        return "milliseconds"
    return next(
        (u for u, size in UNITS.items() if seconds >= 2 * size > 1 or seconds == size), "seconds"
    )


def in_words(seconds: float) -> str:
    """A duration to three digits, such as "1.9 seconds", "90 minutes" or "1 day"."""
    unit = unit_for(seconds)
    amount = float(f"{seconds / UNITS[unit]:.3g}")
    return f"{amount:,g} {unit.removesuffix('s') if amount == 1 else unit}"


def elapsed(times: np.ndarray, origin: np.generic) -> np.ndarray:
    """Times since `origin` as floats: nanoseconds, or the times' own unit."""
    if times.dtype.kind == "f":
        return times - origin
    # Two dates can lie further apart than a signed count of nanoseconds reaches.
    whole, part = np.divmod(np.append(times, origin).astype(np.int64), 2**20)
    return (whole[:-1] - whole[-1]) * 2.0**20 + (part[:-1] - part[-1])
