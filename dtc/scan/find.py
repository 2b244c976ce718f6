"""`find_events`, and the scan that it shares with `dtc scan`."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from dtc.data.mms.events import Event, read_listed
from dtc.data.probe import Probe
from dtc.data.space.tt2000 import day_span
from dtc.data.space.vectors import EARTH_FRAMES
from dtc.data.tables.folders import paths_in
from dtc.data.tables.layout import Layout
from dtc.errors import InputError, naming
from dtc.report.scan_result import ScanResult
from dtc.scan.day import Day, scan_day
from dtc.scan.days import Scan
from dtc.scan.limits import Duration, Limits
from dtc.scan.sources import check_normal, data_probe, file_probes

_log = logging.getLogger(__name__)


def find_events(
    data: Any,
    field: Any = None,
    *,
    normal: Any = None,
    position: Any = None,
    frame: str | None = None,
    min_score: float = Limits.min_score,
    min_peak_to_peak: float = Limits.min_peak_to_peak,
    min_duration: Duration = None,
    max_duration: Duration = None,
    listed: Any = None,
    layout: Layout | None = None,
    as_result: bool = False,
) -> Any:
    """Find and rank candidate flux transfer events in magnetometer data.

    A candidate is a bipolar pulse in the field normal to the magnetopause that looks like a flux
    rope. Nothing is learned from the data, so a score means the same on every day.

    Parameters
    ----------
    data : path, list of paths, DataFrame, DataArray, pair, dict or times
        CDFs of any mission, tables, or folders of them; a frame of times and three components in
        nT; what pyspedas's `get` or `get_data` returns; or a dict of frames or variables by probe.
        With `field`, it is the times: dates, or seconds since 1970.
    field : array of shape (n, 3), optional
        The field in nT, at the times in `data`.
    normal : (x, y, z), optional
        The outward boundary normal, in the field's frame. Without it, the normal is that of a
        model magnetopause, which needs the field and a position in GSE or GSM. It may be a list
        with one for each path, or a dict by probe.
    position : array of shape (3,) or (n, 3), DataArray or pair, optional
        The position in km or Earth radii, for data in memory. It may be a dict by probe.
    frame : {"GSE", "GSM"}, optional
        The frame of a field or position that does not name one of these itself. Plain arrays and
        columns such as `bx` are otherwise taken as GSM.
    min_score : float, default 1
        The lowest score listed.
    min_peak_to_peak : float, default 3
        The smallest swing listed, in nT.
    min_duration, max_duration : float, str or timedelta, optional
        The durations sought, in seconds or as in "2min". The widest range is 1 s to 5 minutes.
    listed : path, DataFrame or times, optional
        Your own events, to compare with the candidates.
    layout : Layout, optional
        How to read a table. Its `value_columns` also chooses a CDF's variable of the field.
    as_result : bool, default False
        Return a result with `table`, `plot()`, `report(path)` and `write(folder)`.

    Returns
    -------
    DataFrame
        A row for each event, best first, with the columns of candidates.csv. With `listed`, the
        column `status` is "found" or "new", and a row at the end stands for each of your events
        that was "missed" or "not scanned".

    Examples
    --------
    >>> events = find_events("C2_CP_FGM_FULL.cdf", min_duration="20s")  # doctest: +SKIP
    >>> find_events(times, field, normal=(1, 0, 0), as_result=True).write("found")  # doctest: +SKIP
    """
    limits = Limits(min_score, min_peak_to_peak, min_duration, max_duration)
    if frame and frame.upper() not in EARTH_FRAMES:
        raise InputError(f"the frame is GSE or GSM, not {frame!r}: for any other, give the normal")
    events = None if listed is None else read_listed(listed)
    data = data if field is None else (data, field)
    probes = _probes(data, normal, position, layout or Layout())
    probes = [replace(probe, frame=(frame or "").upper()) for probe in probes]
    result = ScanResult(Scan(_days(probes, limits, events or [])), events)
    return result if as_result else result.with_unfound


def _days(probes: list[Probe], limits: Limits, listed: list[Event]) -> list[Day]:
    """A day at a time, as the workflow does, so that memory does not grow with the days."""
    several = len({probe.name for probe in probes}) > 1
    days = []
    while probes:
        probe = probes.pop(0)  # which lets go of the last one's files
        for date in probe.dates:
            days.append(day := scan_day(probe, *day_span(date), limits, listed, several))
            if day.scanned:
                _log.info("Scanned %s on %s", probe.name, date)
                # No time range was asked for, so none is missing before and after the data.
                days[-1] = replace(day, start=day.runs[0, 0], end=day.runs[-1, 1])
    return [day for day in days if day.scanned] or days


def _probes(data: Any, normal: Any, position: Any, layout: Layout) -> Iterable[Probe]:
    if paths := paths_in(data):
        if position is not None:
            raise InputError("a position goes with arrays or frames: files hold their own")
        several = isinstance(normal, list) and not all(map(pd.api.types.is_number, normal))
        normals = [check_normal(one) for one in (normal if several else [normal])]
        if len(normals) not in (1, len(paths)):
            raise InputError(f"give the normal once, or once for each of the {len(paths)} file(s)")
        return file_probes(paths, normals * (len(paths) // len(normals)), layout)
    if not isinstance(data, dict):
        return [data_probe(None, data, position, check_normal(normal), layout)]
    if not data:
        raise InputError("the dict holds no probe")
    probes = []
    for name, own in data.items():
        place, outward = (x.get(name) if isinstance(x, Mapping) else x for x in (position, normal))
        with naming(str(name)):
            probes.append(data_probe(str(name), own, place, check_normal(outward), layout))
    return probes
