"""Merge the two files of a UCR set."""

from pathlib import Path

from workflow.study.archives.ucr_read import read_set
from workflow.study.data.store import save_dataset


def run(name: str, raw: Path, series: Path, truth: Path) -> None:
    save_dataset(read_set(name, raw), series, truth)
