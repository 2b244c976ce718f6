"""What the name of an FGM file says, and which files an interval needs."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from dtc.data.space.tt2000 import MINUTE, date_of, day_span, from_datetime64, utc_texts

PROBES = ("mms1", "mms2", "mms3", "mms4")
LONGEST_BURST = 30 * MINUTE  # an assumption: a name gives only the start

_NAME = re.compile(r"(mms[1-4])_fgm_(srvy|brst)_l2_(\d{8}|\d{14})_v(\d+)\.(\d+)\.(\d+)\.cdf")
_OTHER_PRODUCT = re.compile(r"mms\d_(?!fgm_(srvy|brst)_l2_)[\w-]+_v\d", re.IGNORECASE)


@dataclass(frozen=True, order=True)
class FileName:
    """The parts of a name such as mms1_fgm_srvy_l2_20161031_v5.87.0.cdf."""

    probe: str
    mode: str  # "srvy" or "brst"
    start: int  # TT2000
    version: tuple[int, ...]

    def __str__(self) -> str:
        stamp = re.sub(r"\D", "", utc_texts(self.start)[0])[: 8 if self.mode == "srvy" else 14]
        return f"{self.probe}_fgm_{self.mode}_l2_{stamp}_v{'.'.join(map(str, self.version))}.cdf"

    @cached_property
    def latest_end(self) -> int:
        if self.mode == "brst":
            return self.start + LONGEST_BURST
        return day_span(date_of(self.start))[1]


def parse_name(path: str | Path) -> FileName | None:
    """The parts of a level-2 FGM file's name; None for any other name."""
    if found := _NAME.fullmatch(Path(path).name.lower()):
        probe, mode, stamp, *version = found.groups()
        with suppress(ValueError):  # no such date
            start = from_datetime64(datetime.strptime(stamp.ljust(14, "0"), "%Y%m%d%H%M%S"))
            return FileName(probe, mode, int(start), tuple(map(int, version)))
    return None


def newest(paths: Iterable[Path]) -> dict[FileName, Path]:
    """The highest version of each FGM file, in order of probe, mode and start."""
    named = sorted((name, path) for path in paths if (name := parse_name(path)))
    latest = {(name.probe, name.mode, name.start): (name, path) for name, path in named}
    return dict(latest.values())


def find_cdfs(folder: str | Path) -> list[Path]:
    """The CDFs in and below a folder, without hidden ones or MMS's other products."""
    return list(filter(is_cdf, files_in(folder)))


def is_cdf(path: Path) -> bool:
    return path.suffix.lower() == ".cdf" and not _OTHER_PRODUCT.match(path.name)


def holds_cdfs(paths: list[Path]) -> bool:
    """Whether each path is a CDF, or a folder with one in or below it."""
    return bool(paths) and all(
        any(file.suffix.lower() == ".cdf" for file in (files_in(path) if path.is_dir() else [path]))
        for path in paths
    )


def files_in(folder: str | Path) -> list[Path]:
    """All but the hidden ones, at any depth."""
    found, seen = [], set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        seen.add(Path(parent).resolve())  # a link may lead back up
        folders[:] = sorted(
            name for name in folders if name[0] != "." and Path(parent, name).resolve() not in seen
        )
        found += [Path(parent, name) for name in files if name[0] != "."]
    return sorted(found)
