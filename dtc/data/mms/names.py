"""What the name of an FGM file says, and which files an interval needs."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path

from dtc.data.mms.times import MINUTE, from_datetime, to_datetime

PROBES = ("mms1", "mms2", "mms3", "mms4")
MODES = ("srvy", "brst")
LONGEST_BURST = 30 * MINUTE  # an assumption: a name gives only the start

_NAME = re.compile(
    r"(mms[1-4])_fgm_(srvy|brst)_l2_(\d{8}|\d{14})_v(\d+)\.(\d+)\.(\d+)\.cdf", re.IGNORECASE
)
_OTHER_PRODUCT = re.compile(r"mms\d_(?!fgm_(srvy|brst)_l2_)[\w-]+_v\d", re.IGNORECASE)


@dataclass(frozen=True, order=True)
class FileName:
    """The parts of a name such as mms1_fgm_srvy_l2_20161031_v5.87.0.cdf."""

    probe: str
    mode: str  # "srvy" or "brst"
    start: int  # TT2000
    version: tuple[int, int, int]

    def __str__(self) -> str:
        stamp = to_datetime(self.start).strftime("%Y%m%d%H%M%S")[: 8 if self.mode == "srvy" else 14]
        return f"{self.probe}_fgm_{self.mode}_l2_{stamp}_v{'.'.join(map(str, self.version))}.cdf"

    def may_cover(self, start: int, end: int) -> bool:
        """Whether the file can hold a sample from `start` up to, but not including, `end`."""
        return self.start < end and start < self.latest_end

    @cached_property
    def latest_end(self) -> int:
        if self.mode == "brst":
            return self.start + LONGEST_BURST
        return from_datetime(to_datetime(self.start) + timedelta(days=1))  # with any leap second


def parse_name(path: str | Path) -> FileName | None:
    """The parts of a level-2 FGM file's name; None for any other name."""
    found = _NAME.fullmatch(Path(path).name)
    if not found:
        return None
    try:
        start = from_datetime(datetime.strptime(found[3].ljust(14, "0"), "%Y%m%d%H%M%S"))
    except ValueError:
        return None
    version = int(found[4]), int(found[5]), int(found[6])
    return FileName(found[1].lower(), found[2].lower(), start, version)


def newest(paths: Iterable[Path]) -> dict[FileName, Path]:
    """The highest version of each FGM file, in order of probe, mode and start."""
    named = sorted((name, path) for path in paths if (name := parse_name(path)))
    return dict(
        {(name.probe, name.mode, name.start): (name, path) for name, path in named}.values()
    )


def find_cdfs(folder: str | Path) -> list[Path]:
    """The CDFs in and below a folder, without hidden ones or those of other MMS instruments."""
    found, seen = [], set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        seen.add(Path(parent).resolve())  # a link may lead back up
        folders[:] = sorted(
            name for name in folders if name[0] != "." and Path(parent, name).resolve() not in seen
        )
        found += [
            Path(parent, name)
            for name in files
            if name.lower().endswith(".cdf") and name[0] != "." and not _OTHER_PRODUCT.match(name)
        ]
    return sorted(found)
