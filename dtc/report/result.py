"""What every tool gives back. The command, a notebook and the workflow all use it."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING

from dtc.folders import Files, Run, write_folder

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


class Result(ABC):
    """The outcome of a run: a table, a plot, a page and a folder of files."""

    run: Run

    @property
    @abstractmethod
    def table(self) -> "DataFrame":
        """The main table: that of labels.csv, segments.csv or candidates.csv."""

    @property
    @abstractmethod
    def summary(self) -> list[str]:
        """A few lines on what was found, as the command prints them."""

    @abstractmethod
    def plot(self) -> "Figure":
        """A matplotlib figure."""

    @abstractmethod
    def report(self, path: str | Path) -> None:
        """Write the self-contained page."""

    def write(self, folder: str | Path) -> list[Path]:
        """Write the files that the command writes, and return their paths.

        They replace an earlier run's together. A folder that holds another kind of run is refused.
        """
        folder = Path(folder).expanduser()
        return write_folder(folder, self.run, self._files(folder))

    @abstractmethod
    def _files(self, folder: Path) -> Files: ...

    def __repr__(self) -> str:
        return "\n".join(self.summary)
