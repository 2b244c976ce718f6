"""Fetch the FGM files that an event list needs."""

from pathlib import Path

from dtc.data.mms.events import read_events
from dtc.data.mms.grid import window_span
from dtc.errors import InputError
from workflow.study.archives.download import Sources
from workflow.study.archives.folders import publish
from workflow.study.archives.mms import Archive, Query


def run(
    events: Path, window: dict, mirror: str | None, cache: str, sources: dict, folder: Path
) -> None:
    archive = Archive(mirror, Path(cache).expanduser(), Sources(**sources))
    files: dict[str, Path] = {}
    missing = []
    for event in read_events(events):
        span = window_span(event.centre, window["length"])
        found = archive.files(Query(event.probe, "srvy", *span))
        if mirror and not found:
            found = archive.files(Query(event.probe, "brst", *span))
        if not found:
            missing.append(str(event))
        files |= found
    if missing:
        named = ", ".join(missing[:3]) + (", …" if len(missing) > 3 else "")
        which = f"no FGM file for {len(missing)} event(s) of {events} ({named})"
        raise InputError(
            f"mirror={mirror} has {which}: add the files, leave out mirror to download them, "
            "or use mms=injected"
            if mirror
            else f"the servers list {which}: remove them from the event list"
        )
    publish(files, folder)
