"""The day jobs of a scan, from its settings. Cheap: it runs while the workflow is planned."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

from dtc.data.mms.grid import PADDING
from dtc.data.mms.names import PROBES, find_cdfs
from dtc.data.mms.spans import FileSpan, file_spans
from dtc.data.mms.times import dates_between, day_span, format_utc, parse_utc, to_datetime
from dtc.errors import InputError

ALL = "all"
LAUNCH = date(2015, 3, 13)
MAX_DAYS = 7305  # twenty years, more than the mission
EXAMPLE = "scan={probe: mms1, start: 2016-12-03, end: 2016-12-05} or scan={folder: DIR}"


@dataclass(frozen=True)
class Day:
    """One job. Times are ISO 8601 UTC, and ends are exclusive."""

    name: str  # 2016-12-03, or 2016-12-03_mms2 in a scan of all probes
    probe: str
    start: str
    end: str
    fetch_start: str  # padded, but never into a day that the scan leaves out
    fetch_end: str
    files: tuple[Path, ...] | None  # from the user's folder; None if they must be fetched


def plan_scan(settings: Mapping[str, Any]) -> dict[str, Day]:
    """The jobs by name, from the keys `probe`, `start`, `end` and `folder`; any may be None."""
    probe = _probe(settings.get("probe"))
    start, end = _time(settings, "start"), _time(settings, "end")
    if start is not None and end is not None:
        _check_range(start, end)
    if (listed := settings.get("listed")) and not Path(listed).expanduser().is_file():
        raise InputError(f"scan.listed: there is no file {listed}")
    if settings.get("folder") not in (None, ""):
        days = list(_folder_days(Path(str(settings["folder"])).expanduser(), probe, start, end))
    elif probe is None or start is None or end is None:
        raise InputError(f"a scan needs a probe, a start and an end, or a folder: {EXAMPLE}")
    elif to_datetime(start).date() < LAUNCH:
        raise InputError(f"scan.start is {format_utc(start)}, but MMS was launched on {LAUNCH}")
    else:
        probes = PROBES if probe == ALL else [probe]
        days = [
            _day(d, each, start, end, None) for d in dates_between(start, end) for each in probes
        ]
    if probe == ALL:
        days = [replace(day, name=f"{day.name}_{day.probe}") for day in days]
    return {day.name: day for day in days}


def _probe(value: Any) -> str | None:
    if value in (None, ""):
        return None
    if str(value).lower() == ALL:
        return ALL
    probe = "mms" + str(value).lower().removeprefix("mms").strip(" -_")
    if probe not in PROBES:
        raise InputError(f"scan.probe must be {', '.join(PROBES)} or {ALL}, not {value!r}")
    return probe


def _time(settings: Mapping[str, Any], key: str) -> int | None:
    if settings.get(key) in (None, ""):
        return None
    try:
        return parse_utc(str(settings[key]))  # YAML may have made a date or a number of it
    except InputError as error:
        raise InputError(f"scan.{key}: {error}") from error


def _check_range(start: int, end: int) -> None:
    interval = f"{format_utc(start)} to {format_utc(end)}"
    if end <= start:
        raise InputError(
            f"scan.end must come after scan.start, not {interval}. A date alone is the midnight "
            "that begins it, so a whole day ends on the next date"
        )
    if (to_datetime(end) - to_datetime(start)).days > MAX_DAYS:
        raise InputError(f"a scan of {interval} exceeds the limit of {MAX_DAYS:,} days")


def _folder_days(
    folder: Path, probe: str | None, start: int | None, end: int | None
) -> Iterator[Day]:
    """Every day of a given range, so that missing ones count as skipped; else those with files."""
    files = _probe_files(folder, probe)
    starts = sorted(file.start for file in files)
    first = _floor(starts[0]) if start is None else start
    last = _ceil(max(file.end for file in files)) if end is None else end
    inside = [file for file in files if file.start < last and file.end > first]
    if not inside:
        raise InputError(
            f"{folder} has no file in the scan's time range: its files start from "
            f"{format_utc(starts[0])} to {format_utc(starts[-1])}"
        )
    if start is not None and end is not None:
        days = dates_between(start, end)
    else:
        spans = ((max(file.start, first), min(file.end, last)) for file in inside)
        days = sorted({day for span in spans for day in dates_between(*span)})
    near: dict[tuple[date, str], list[Path]] = defaultdict(list)
    for file in files:
        for day in dates_between(file.start - PADDING, file.end + PADDING):
            near[day, file.probe].append(file.path)
    for each in sorted({file.probe for file in files}):
        yield from (_day(day, each, first, last, tuple(near[day, each])) for day in days)


def _probe_files(folder: Path, probe: str | None) -> list[FileSpan]:
    if not folder.is_dir():
        raise InputError(f"scan.folder: {folder} is not a folder")
    files = list(file_spans(find_cdfs(folder)))
    probes = sorted({file.probe for file in files})
    if not files:
        raise InputError(f"scan.folder: {folder} holds no MMS FGM survey or burst CDF")
    if probe not in (*probes, ALL) and (probe or len(probes) > 1):
        raise InputError(
            f"{folder} holds files of {', '.join(probes)}: set scan.probe to one, or to {ALL}"
        )
    return [file for file in files if probe in (None, ALL, file.probe)]


def _day(day: date, probe: str, first: int, last: int, files: tuple[Path, ...] | None) -> Day:
    start, end = max(first, day_span(day)[0]), min(last, day_span(day)[1])
    fetch_start = max(start - PADDING, _floor(first))
    fetch_end = min(end + PADDING, _ceil(last))
    padded = format_utc(fetch_start), format_utc(fetch_end)
    return Day(str(day), probe, format_utc(start), format_utc(end), *padded, files)


def _floor(time: int) -> int:
    return day_span(to_datetime(time).date())[0]


def _ceil(time: int) -> int:
    return day_span(to_datetime(time - 1).date())[1]
