"""Fetch the two files of one UCR set."""

from pathlib import Path

from workflow.study.archives.download import Sources
from workflow.study.archives.ucr import fetch_set


def run(
    name: str, records: Path, mirror: str | None, cache: str, sources: dict, folder: Path
) -> None:
    fetch_set(name, records, mirror, Path(cache).expanduser(), Sources(**sources), folder)
