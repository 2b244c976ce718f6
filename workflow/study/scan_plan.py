"""The day jobs of a scan, from its settings. It runs while the workflow is planned."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from dtc.data.mms.grid import PADDING
from dtc.data.mms.names import PROBES
from dtc.data.mms.times import format_utc, parse_utc
from dtc.data.space.tt2000 import date_of, dates_between, day_span
from dtc.errors import InputError, naming
from dtc.scan.limits import Limits

ALL = "all"
LAUNCH = date(2015, 3, 13)
MAX_DAYS = 7305  # twenty years, more than the mission
EXAMPLE = "scan={probe: mms1, start: 2016-12-03, end: 2016-12-05} or scan={folder: DIR}"


class Day(NamedTuple):
    """One job. A span is a start and an exclusive end, in TT2000."""

    probe: str
    span: tuple[int, int]
    padded: tuple[int, int]  # what is fetched, which never reaches a day that the scan leaves out
    files: tuple[Path, ...] | None  # from the user's folder; None if they must be fetched


def plan_scan(settings: Mapping[str, Any]) -> dict[str, Day]:
    """The jobs by name: 2016-12-03, or 2016-12-03_mms2 in a scan of all probes."""
    Limits(**limits_of(settings))
    probe = str(settings.get("probe") or "").lower().replace("-", "").replace(" ", "")
    probe = "mms" * probe.isdigit() + probe
    start, end = _time(settings, "start"), _time(settings, "end")
    if start and end and not 0 < len(dates_between(start, end)) * (start < end) <= MAX_DAYS:
        raise InputError(
            f"scan.end must come after scan.start, by {MAX_DAYS:,} days at most. A date alone is "
            "the midnight that begins it, so a whole day ends on the next date"
        )
    if (listed := settings.get("listed")) and not Path(listed).expanduser().is_file():
        raise InputError(f"scan.listed: there is no file {listed}")
    if folder := settings.get("folder"):
        days = _folder_days(Path(str(folder)).expanduser(), probe, start, end)
    elif not (probe and start and end):
        raise InputError(f"a scan needs a probe, a start and an end, or a folder: {EXAMPLE}")
    elif probe not in (*PROBES, ALL):
        raise InputError(f"scan.probe must be {', '.join(PROBES)} or {ALL}, not {probe!r}")
    elif date_of(start) < LAUNCH:
        raise InputError(f"scan.start is {format_utc(start)}, but MMS was launched on {LAUNCH}")
    else:
        probes = PROBES if probe == ALL else [probe]
        days = [_day(d, one, start, end, None) for d in dates_between(start, end) for one in probes]
    return {str(date_of(day.span[0])) + f"_{day.probe}" * (probe == ALL): day for day in days}


def limits_of(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key.startswith(("min_", "max_"))}


def _time(settings: Mapping[str, Any], key: str) -> int | None:
    with naming(f"scan.{key}"):  # YAML may have made a date or a number of it
        return parse_utc(str(settings[key])) if settings.get(key) else None


def _folder_days(folder: Path, probe: str, start: int | None, end: int | None) -> list[Day]:
    """Every day of a given range, so that missing ones are counted; else those with files."""
    from dtc.data.cdfs import cdf_probes  # it loads SciPy, which no other plan needs

    if not folder.is_dir():
        raise InputError(f"scan.folder: {folder} is not a folder")
    found = cdf_probes([folder])
    probes = [one for one in found if probe in ("", ALL, one.name)]
    if len(probes) != 1 and probe != ALL:
        names = ", ".join(one.name for one in found)
        raise InputError(f"{folder} holds files of {names}: set scan.probe to one, or to {ALL}")
    dates = sorted({day for one in probes for day in one.dates})
    first, last = start or day_span(dates[0])[0], end or day_span(dates[-1])[1]
    if not (inside := [day for day in dates if date_of(first) <= day <= date_of(last - 1)]):
        raise InputError(
            f"{folder} has no file in the scan's time range: only {dates[0]} to {dates[-1]}"
        )
    days = []
    for one in probes:
        for day in dates_between(first, last) if start and end else inside:
            midnight, next_one = day_span(day)
            near = one.parts_near(midnight - PADDING, next_one + PADDING)
            days.append(_day(day, one.name, first, last, tuple(Path(p.source) for p in near)))
    return days


def _day(day: date, probe: str, first: int, last: int, files: tuple[Path, ...] | None) -> Day:
    start, end = max(first, day_span(day)[0]), min(last, day_span(day)[1])
    least, most = day_span(date_of(first))[0], day_span(date_of(last - 1))[1]
    return Day(probe, (start, end), (max(start - PADDING, least), min(end + PADDING, most)), files)
