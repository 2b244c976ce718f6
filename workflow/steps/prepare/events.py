"""Cut a window of B_N around each listed event."""

from pathlib import Path

from dtc.data.mms.events import read_events
from dtc.data.mms.names import find_cdfs
from workflow.study.data.event_windows import event_windows
from workflow.study.data.store import save_dataset


def run(raw: Path, events: Path, window: dict, series: Path, truth: Path) -> None:
    dataset = event_windows(find_cdfs(raw), read_events(events), window["length"])
    save_dataset(dataset, series, truth, n_clusters=2)
