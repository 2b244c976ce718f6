"""The result of finding the states of a recording."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dtc import folders
from dtc.data.dataset import Dataset
from dtc.report.clusters_result import agreement_lines
from dtc.report.result import Result
from dtc.report.states_page import verdict, write_report
from dtc.states.segments import segments, write_segments

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(repr=False)
class StatesResult(Result):
    recording: Dataset
    labels: np.ndarray  # of each step, in order of time
    typical: np.ndarray
    save_model: Callable[[Path], None] | None = None  # None for a prediction
    notes: Sequence[str] = ()

    def __post_init__(self) -> None:
        self.run = folders.Run.STATES if self.save_model else folders.Run.PREDICTED_STATES

    @property
    def table(self) -> pd.DataFrame:
        return segments(self.labels, self.recording.times)

    @property
    def summary(self) -> list[str]:
        truth = self.recording.step_labels
        return [
            verdict(self.labels),
            *agreement_lines(None if truth is None else truth[0], self.labels),
        ]

    def plot(self) -> "Figure":
        from dtc.report.states_figure import states_figure  # the page has no use for matplotlib

        return states_figure(self.recording, self.labels)

    def report(self, path: str | Path) -> None:
        write_report(Path(path), self.recording, self.labels, self.typical, self.notes)

    def _files(self, folder: Path) -> folders.Files:
        files: folders.Files = {folders.SEGMENTS: lambda path: write_segments(path, self.table)}
        fitted = {folders.MODEL: self.save_model, folders.REPORT: self.report}
        return {**files, **fitted} if self.save_model else files
