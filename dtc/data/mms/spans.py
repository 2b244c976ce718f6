"""Whose FGM files these are, and which times they may hold."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from dtc.data.mms.cdf import read_samples
from dtc.data.mms.names import newest, parse_name


class FileSpan(NamedTuple):
    path: Path
    probe: str
    start: int  # TT2000
    end: int


def file_spans(paths: list[Path]) -> Iterator[FileSpan]:
    """Of each file's newest version. Only files that were renamed are opened."""
    for name, path in newest(paths).items():
        yield FileSpan(path, name.probe, name.start, name.latest_end)
    for path in paths:
        if not parse_name(path) and len((samples := read_samples(path)).time):
            yield FileSpan(path, samples.probe, int(samples.time[0]), int(samples.time[-1]) + 1)
