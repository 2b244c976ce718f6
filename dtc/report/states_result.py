"""The result of finding the states of a recording."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dtc import folders
from dtc.data import clock
from dtc.data.dataset import Dataset
from dtc.report.result import Result
from dtc.report.states_page import write_report
from dtc.report.states_table import StateTable
from dtc.report.tables import write_frame
from dtc.report.wording import agreement_lines, counted, percent

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(repr=False)
class StatesResult(Result):
    recording: Dataset
    labels: np.ndarray  # of each step, in order of time; -1 for none of the known states
    save_model: Callable[[Path], None] | None = None  # None for a prediction

    def __post_init__(self) -> None:
        self.run = folders.Run.STATES if self.save_model else folders.Run.PREDICTED_STATES

    @property
    def table(self) -> pd.DataFrame:
        return self._segments(clock.zoned)

    @property
    def states(self) -> pd.DataFrame:
        """The table of states.csv."""
        return self._measured.frame()

    @property
    def summary(self) -> list[str]:
        visits = self.labels[np.append(True, np.diff(self.labels) != 0)]
        counts, changes = np.bincount(visits[visits >= 0]), len(visits) - 1
        known, back = int(np.count_nonzero(counts)), np.count_nonzero(counts > 1)
        again = f"{back or 'none'} of the states {'come' if back > 1 else 'comes'} back"
        lines = [f"{counted(known, 'state')} and {counted(changes, 'change')}; {again}."]
        if not changes:
            lines = ["One state: no change of shape, rhythm, spread or level was found."] * known
        if unknown := self._measured.shares.get(-1):
            lines += [f"For {percent(unknown)} of the time it is in none of the known states (-1)."]
        truth, column = self.recording.step_labels, self.recording.label_column
        return lines + agreement_lines(truth if truth is None else truth[0], self.labels, column)

    def plot(self) -> "Figure":
        from dtc.report.states_figure import states_figure  # the page has no use for matplotlib

        return states_figure(self._measured)

    def report(self, path: str | Path) -> None:
        write_report(Path(path), self._measured, self._segments(clock.as_text), self.summary)

    @cached_property
    def _measured(self) -> StateTable:
        return StateTable(self.recording, self.labels)

    def _segments(self, written: Callable) -> pd.DataFrame:
        edges, times = self._measured.edges, self.recording.times
        steps = np.column_stack([edges[:-1], edges[1:] - 1]).ravel()
        ends = steps if times is None else written(times[steps], self.recording.zone)
        states = self.labels[edges[:-1]]
        return pd.DataFrame({"start": ends[::2], "end": ends[1::2], "state": states})

    def _files(self, folder: Path) -> folders.Files:
        frames = {folders.SEGMENTS: self._segments(clock.as_text), folders.STATE_TABLE: self.states}
        files: dict = {name: partial(write_frame, frame) for name, frame in frames.items()}
        if self.save_model:
            files |= {folders.MODEL: self.save_model, folders.REPORT: self.report}
        return files
