"""Fetch the FGM files into which pulses are injected."""

import logging
from pathlib import Path

from dtc.data.mms.times import parse_utc
from dtc.errors import InputError
from workflow.study.archives.download import DownloadError
from workflow.study.archives.folders import publish
from workflow.study.archives.mms import Archive, Query

# The starts of 14 burst files of MMS1 near the magnetopause, 66 minutes in all.
BURSTS = {
    "2015-09-01": "12:30:44 17:45:00 21:09:14",
    "2015-09-02": "13:39:04 13:45:34 15:25:04 16:41:24 16:48:44 16:52:14 16:58:44 17:02:04",
    "2015-10-16": "13:05:24",
    "2019-11-30": "09:11:53 09:14:23",
}
MIRROR_BYTES = 200_000_000

_log = logging.getLogger(__name__)


def run(mirror: str | None, cache: str, sources: dict, folder: Path) -> None:
    archive = Archive(mirror, cache, sources)
    publish(_from_mirror(archive) if mirror else _standard_bursts(archive), folder)


def _from_mirror(archive: Archive) -> dict[str, Path]:
    """The first probe's files, burst before survey and oldest first, up to `MIRROR_BYTES`."""
    if not archive.mirrored:
        raise InputError(
            f"mirror={archive.mirror} has no file named like "
            "mms1_fgm_brst_l2_20150902164124_v4.18.0.cdf or mms1_fgm_srvy_l2_20161031_v5.87.0.cdf"
        )
    probe, files, size = min(archive.mirrored).probe, {}, 0
    for name, path in archive.mirrored.items():
        if name.probe == probe and size < MIRROR_BYTES:
            files[str(name)] = path
            size += path.stat().st_size
    _log.info("using %d of the mirror's %d FGM files", len(files), len(archive.mirrored))
    return files


def _standard_bursts(archive: Archive) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for time in (f"{day}T{clock}" for day, clocks in BURSTS.items() for clock in clocks.split()):
        start = parse_utc(time)
        if not (found := archive.files(Query("mms1", "brst", start, start + 1, exact=True))):
            raise DownloadError(
                f"the servers list no mms1 FGM burst file that starts at {time}Z: "
                "put FGM files in a folder and add --config mirror=DIR"
            )
        files |= found
    return files
