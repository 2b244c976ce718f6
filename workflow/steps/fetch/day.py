"""Fetch the FGM files that cover one interval of about a day. There may be none."""

from pathlib import Path
from typing import Any

from workflow.study.archives.folders import publish
from workflow.study.archives.mms import Archive, Query


def run(probe: str, mode: str, span: tuple[int, int], folder: Path, **places: Any) -> None:
    publish(Archive(**places).files(Query(probe, mode, *span)), folder)
