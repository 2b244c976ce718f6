"""The field of one MMS probe at 16 Hz, as the paper's windows need it."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from dtc.data.cdfs import one_probe
from dtc.data.mms.grid import STEP
from dtc.data.space.segments import Segment, interpolated
from dtc.data.space.tt2000 import SECOND

# As in the scan, a hole is bridged up to an eighth of a pulse. The windows' shortest lasts 8 s.
LONGEST_HOLE = SECOND

_log = logging.getLogger(__name__)


def read_field(
    paths: Iterable[str | Path], start: int | None = None, end: int | None = None
) -> list[Segment]:
    """From `start` up to `end` (TT2000), in order of time, with one sample every `STEP`.

    Files may come in any order, overlap, and mix versions and modes. Where survey and burst data
    both exist, survey data are used. An interval with no valid sample gives an empty list.
    """
    probe = one_probe(list(map(Path, paths)))
    return [_filled(segment) for segment in probe.segments(start, end, LONGEST_HOLE)]


def _filled(segment: Segment) -> Segment:
    time = np.arange(segment.time[0], segment.time[-1] + 1, STEP)
    if len(time) == len(segment.time):
        return segment
    _log.warning("bridged %d hole(s) of up to 1 s", np.sum(np.diff(segment.time) > STEP))
    b_lmn, position = (
        interpolated(time, segment.time, x) for x in (segment.b_lmn, segment.position)
    )
    return replace(segment, time=time, b_lmn=b_lmn, position=position)
