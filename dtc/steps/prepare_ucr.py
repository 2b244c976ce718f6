"""Merge the two files of a UCR set."""

from pathlib import Path

from dtc.data.store import save_dataset
from dtc.data.ucr.read import read_set


def run(name: str, raw: Path, series: Path, truth: Path) -> None:
    save_dataset(read_set(name, raw), series, truth)
