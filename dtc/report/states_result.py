"""The result of finding the states of a recording."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dtc import folders
from dtc.data import clock
from dtc.data.dataset import Dataset
from dtc.report.clusters_result import agreement_lines
from dtc.report.result import Result
from dtc.report.states_page import write_report
from dtc.report.states_table import StateTable
from dtc.report.tables import write_rows
from dtc.report.wording import percent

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
        lines = [
            f"{known} state{'s' * (known != 1)} and {changes:,} change{'s' * (changes != 1)}; "
            f"{back or 'none'} of the states {'come' if back > 1 else 'comes'} back."
        ]
        if not changes:
            lines = ["One state: no change of shape, rhythm, spread or level was found."] * known
        if unknown := self._measured.shares.get(-1):
            lines.append(
                f"For {percent(unknown)} of the time it is in none of the known states (-1)."
            )
        truth = self.recording.step_labels
        return lines + agreement_lines(
            None if truth is None else truth[0], self.labels, self.recording.label_column
        )

    def plot(self) -> "Figure":
        from dtc.report.states_figure import states_figure  # the page has no use for matplotlib

        return states_figure(self._measured)

    def report(self, path: str | Path) -> None:
        write_report(Path(path), self._measured, self._segments(clock.as_text), self.summary)

    @cached_property
    def _measured(self) -> StateTable:
        return StateTable(self.recording, self.labels)

    def _segments(
        self, written: Callable[[np.ndarray, str], pd.Index | np.ndarray]
    ) -> pd.DataFrame:
        edges, times = self._measured.edges, self.recording.times
        steps = np.append(edges[:-1], edges[1:] - 1)
        ends = steps if times is None else written(times[steps], self.recording.zone)
        count = len(edges) - 1
        return pd.DataFrame(
            {"start": ends[:count], "end": ends[count:], "state": self.labels[edges[:-1]]}
        )

    def _files(self, folder: Path) -> folders.Files:
        def written(table: pd.DataFrame) -> Callable[[Path], None]:
            return lambda path: write_rows(path, table, table.itertuples(index=False))

        files = {
            folders.SEGMENTS: written(self._segments(clock.as_text)),
            folders.STATE_TABLE: written(self.states),
        }
        if self.save_model:
            files |= {folders.MODEL: self.save_model, folders.REPORT: self.report}
        return files
