"""One spacecraft's files or data, which are read an interval at a time."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.mms.resample import at_16_hz
from dtc.data.space import vectors as v
from dtc.data.space.frames import to_gsm
from dtc.data.space.istp import MMS_FIELD
from dtc.data.space.normal import EARTH_RADIUS_KM, to_lmn
from dtc.data.space.segments import Segment, holes, joined, runs, track
from dtc.data.space.tt2000 import MINUTE, SECOND, dates_between
from dtc.errors import InputError

AS_IT_IS = 0.0, 0.0, 1.0  # with this normal, L, M and N are the field's own axes
_MARGIN = 5 * SECOND  # read past an interval, so that its edges are filtered like its middle
_SLACK = 30 * MINUTE
_FOR_EVER = 2**62

_log = logging.getLogger(__name__)


class NoNormal(InputError):
    """The boundary normal was not given, and cannot be taken from a position."""


class Part(NamedTuple):
    """A file or table, and the times that it may hold."""

    source: str
    start: int  # TT2000
    end: int
    read: Callable[[], list[Dataset]]  # the field, the position, or both


class Used(NamedTuple):
    """What a probe's field was made from, in words."""

    file: str
    field: str
    position: str
    normal: str


@dataclass
class Probe:
    name: str
    parts: list[Part]
    normal: tuple[float, ...] | None = None  # in the field's frame; None for that of the model
    frame: str = ""  # of the vectors that do not say GSE, GSM or LMN themselves
    used: list[Used] = field(default_factory=list)  # by the last call of `segments`
    _held: dict[Part, list[Dataset]] = field(default_factory=dict, init=False)

    @property
    def dates(self) -> list[date]:
        return sorted({day for part in self.parts for day in dates_between(part.start, part.end)})

    def parts_near(self, start: int, end: int) -> list[Part]:
        # A file's samples may begin a little before the time in its name, and outlast its day.
        return [p for p in self.parts if p.start - _SLACK < end and start < p.end + _SLACK]

    def segments(self, start: int | None, end: int | None, longest_hole: int = 0) -> list[Segment]:
        """The field from `start` up to `end`, cut at the holes longer than `longest_hole`."""
        start, end = -_FOR_EVER if start is None else start, _FOR_EVER if end is None else end
        fields, positions = self._read(start, end)
        normal, self.used, parts, usable = self.normal, [], [], []
        for one in fields:
            time, values = v.samples(one, start - _MARGIN, end + _MARGIN)
            if len(time) < 2:
                continue
            frame, usable = self._frame(one), [p for p in positions if self._places(p, one)]
            if (normal := AS_IT_IS if frame == "LMN" else self.normal) is None:
                _require_model(one, frame, usable, positions)
                values = to_gsm(time, values, frame or "GSM")
            parts.append((time, values))
            self.used += self._used(one, usable)
        from_mms = all(MMS_FIELD.fullmatch(one.description) and one.source for one in fields)
        time, values = (at_16_hz if from_mms else joined)(parts)
        inside = slice(*np.searchsorted(time, [start, end]))
        time, values = time[inside], values[inside]
        position = self._position(time, usable)
        if normal is None and (lost := np.isnan(position[:, 0])).any():
            _log.warning("%s: left out %d samples with no position near", self.name, lost.sum())
            time, values, position = time[~lost], values[~lost], position[~lost]
        outward = None if normal is None else np.array(normal)
        b_lmn, breaks = to_lmn(values, position, outward), holes(time)
        simulated = any(one.title == v.SIMULATED for one in fields)
        return [
            Segment(time[run], b_lmn[run], position[run], simulated, outward)
            for run in runs(time, breaks[np.diff(time)[breaks] > longest_hole])
        ]

    def _read(self, start: int, end: int) -> tuple[list[Dataset], list[Dataset]]:
        """The fields and the positions. They are held, since the next interval may share some."""
        near = self.parts_near(start, end)
        self._held = {part: self._held[part] for part in near if part in self._held}
        self._held |= {part: part.read() for part in near if part not in self._held}
        # Several parts may be stretches of one table.
        found = {id(one): one for part in near for one in self._held[part] if one.values.size}
        fields = [one for one in found.values() if one.unit == v.FIELD]
        return fields, [one for one in found.values() if one.unit == v.POSITION]

    def _frame(self, series: Dataset) -> str:
        own = v.frame_of(series)
        return own if own in (*v.EARTH_FRAMES, "LMN") else self.frame or own

    def _places(self, position: Dataset, field: Dataset) -> bool:
        """Whether a position serves. A frame with no name is GSM, unless the other is not."""
        own, other = self._frame(position), self._frame(field)
        if own in v.EARTH_FRAMES and (other or self.normal):
            return True
        return {own, other} <= {"", "GSM", "LMN"}

    def _position(self, time: np.ndarray, positions: list[Dataset]) -> np.ndarray:
        """GSM, in Earth radii; NaN where none is near."""
        span = (time[0] - _SLACK, time[-1] + _SLACK) if len(time) else (0, 0)
        tracks = [(*v.samples(one, *span), self._frame(one) or "GSM") for one in positions]
        return track(time, [(one[0], to_gsm(*one)) for one in tracks]) / EARTH_RADIUS_KM

    def _used(self, field: Dataset, positions: list[Dataset]) -> list[Used]:
        def named(series: Dataset, unnamed: str) -> str:
            return f"{series.description} ({self._frame(series) or unnamed})"

        own = ([one for one in positions if one.source == field.source] or positions)[:1]
        position = named(own[0], "no frame named, so taken as GSM") if own else "none"
        if self._frame(field) == "LMN":
            normal = "the field's own N"
        elif self.normal is None:
            normal = "from the position, by the magnetopause of Shue et al. (1998)"
        else:
            normal = "({:.3g}, {:.3g}, {:.3g}), as given".format(*self.normal)
        unnamed = "no frame named" + ", so taken as GSM" * (self.normal is None)
        words = named(field, unnamed), position, normal
        return [Used(Path(one.source).name, *words) for one in [field, *own]]


def _require_model(field: Dataset, frame: str, usable: list[Dataset], found: list[Dataset]) -> None:
    """The model's normal needs a field and a position that are both known to be in GSE or GSM."""
    if usable and frame in ("", *v.EARTH_FRAMES):
        return
    named = [f"{x.description} ({v.frame_of(x) or 'no frame named'})" for x in [field, *found]]
    cause = f"there is no position to go with the field {named[0]}"
    remedy = (
        "add a position in GSE or GSM, such as a THEMIS state file or Cluster's CP_AUX_POSGSE_1M"
    )
    if found:
        cause = f"the field {named[0]} and the position {named[1]} are not both in GSE or GSM"
        remedy = "if they are, say so with --frame GSE or --frame GSM (in Python, frame=)"
    raise NoNormal(
        f"{field.source}{field.source and ': '}{cause}: give the boundary normal in the field's "
        f"own frame, as --normal=X,Y,Z (in Python, normal=(x, y, z)); or {remedy}"
    )
