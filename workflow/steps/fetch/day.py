"""Fetch the FGM files that cover one interval of about a day. There may be none."""

from pathlib import Path

from dtc.data.mms.times import parse_utc
from workflow.study.archives.download import Sources
from workflow.study.archives.folders import publish
from workflow.study.archives.mms import Archive, Query


def run(
    probe: str,
    start: str,
    end: str,
    mode: str,
    mirror: str | None,
    cache: str,
    sources: dict,
    folder: Path,
) -> None:
    archive = Archive(mirror, Path(cache).expanduser(), Sources(**sources))
    publish(archive.files(Query(probe, mode, parse_utc(start), parse_utc(end))), folder)
