"""Fetch the FGM files that an event list needs. A few may be missing."""

from pathlib import Path

from dtc.data.mms.events import read_events
from dtc.data.mms.grid import window_span
from workflow.study.archives.folders import publish
from workflow.study.archives.mms import Archive, Query
from workflow.study.data.losses import require_enough


def run(
    events: Path, window: dict, mirror: str | None, cache: str, sources: dict, folder: Path
) -> None:
    archive = Archive(mirror, cache, sources)
    files: dict[str, Path] = {}
    listed, missing = read_events(events), []
    for event in listed:
        span = window_span(event.centre, window["length"])
        found = archive.files(Query(event.probe, "srvy", *span))
        if mirror and not found:
            found = archive.files(Query(event.probe, "brst", *span))
        if not found:
            missing.append(event)
        files |= found
    advice = "Add the files, leave out mirror to download them, or use mms=injected" * bool(mirror)
    place = f"in mirror={mirror}" if mirror else "on the servers"
    require_enough(listed, missing, f"no FGM file {place}", advice)
    publish(files, folder)
