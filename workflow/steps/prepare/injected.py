"""Cut windows of B_N, and add simulated pulses to half of them."""

from pathlib import Path

from dtc.data.mms.field import read_field
from dtc.data.mms.names import find_cdfs
from workflow.study.data.inject import injected_windows
from workflow.study.data.store import save_dataset


def run(raw: Path, window: dict, series: Path, truth: Path) -> None:
    segments = read_field(find_cdfs(raw))
    dataset = injected_windows(segments, window.get("seed", 0), length=window["length"])
    save_dataset(dataset, series, truth)
