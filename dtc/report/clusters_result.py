"""The result of clustering series."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dtc import folders
from dtc.data.dataset import Dataset
from dtc.errors import InputError
from dtc.report import tables
from dtc.report.clusters import scores, write_report
from dtc.report.explanation import Explanation
from dtc.report.result import Result
from dtc.unusual import flat, flat_lines

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame

MOST_SIZES = 20  # named in the summary


@dataclass(repr=False)
class ClustersResult(Result):
    dataset: Dataset
    explanation: Explanation
    save_model: Callable[[Path], None] | None = None
    command: list[str] | None = None  # the words that repeat the run, less --by and --examples
    run = folders.Run.CLUSTERS

    @property
    def table(self) -> "DataFrame":
        from pandas import DataFrame

        probabilities, names = self.explanation.probabilities, self._names
        clusters = np.array(names)[self._clusters] if names else self._clusters
        header = tables.label_header(probabilities.shape[1], names)
        columns = [self.dataset.ids, clusters, *probabilities.T]
        return DataFrame(dict(zip(header, columns, strict=True)))

    @property
    def summary(self) -> list[str]:
        facts, count = self.explanation.facts, self.explanation.probabilities.shape[1]
        lines = [
            sizes_line(np.bincount(self._clusters, minlength=count), self._names),
            *agreement_lines(self.dataset.labels, self._clusters, self.dataset.label_column),
            facts["verdict"],
            *flat_lines(self.dataset.ids[flat(self.dataset)], len(self.dataset)),
        ]
        by_verdict: dict[str, list[str]] = {}
        for cluster, verdict in enumerate(facts["cluster_verdicts"]):
            by_verdict.setdefault(verdict, []).append(facts["names"][cluster] or str(cluster))
        if len(by_verdict) > 1:
            parts = (f"{', '.join(names)} {verdict}" for verdict, names in by_verdict.items())
            lines.append("By cluster: " + "; ".join(parts))
        if others := [*self.explanation.groupings][1:]:
            lines.append(f"The series also group by {' and by '.join(others)}: see groupings.csv")
        return lines

    def plot(self) -> "Figure":
        from dtc.report.figure import cluster_figure  # the page has no use for matplotlib
        from dtc.report.summary import summarise

        return cluster_figure(summarise(self.dataset, self.explanation)[0])

    def report(self, path: str | Path) -> None:
        write_report(Path(path), self.dataset, self.explanation, self.command)

    @property
    def _clusters(self) -> np.ndarray:
        return self.explanation.probabilities.argmax(axis=1)

    @property
    def _names(self) -> list[str] | None:
        return names if any(names := self.explanation.facts["names"]) else None

    def _files(self, folder: Path) -> folders.Files:
        ids, explained = self.dataset.ids, self.explanation
        header = tables.label_header(explained.probabilities.shape[1], self._names)
        labels = tables.label_lines(ids, explained.probabilities, self._names)
        files: dict[str, Callable[[Path], None] | None] = {
            folders.LABELS: lambda path: tables.write_lines(path, header, labels),
            folders.GROUPINGS: self._write_groupings,
            folders.UNUSUAL: lambda path: tables.write_unusual(path, ids, explained.scores),
            folders.REPORT: self.report,
        }
        if self.save_model:
            files[folders.MODEL] = self.save_model
        if self._may_replace(folder / folders.SUGGESTIONS):
            files[folders.SUGGESTIONS] = self._write_suggestions if explained.suggested else None
        return files

    def _write_groupings(self, path: Path) -> None:
        first, *others = groupings = self.explanation.groupings
        own = np.array(self._names)[self._clusters] if self._names else self._clusters
        columns = [self.dataset.ids, own, *(groupings[name] for name in others)]
        tables.write_rows(path, ["id", first, *others], zip(*columns, strict=True))

    def _write_suggestions(self, path: Path) -> None:
        """The examples so far, then the series to name next, so that one file serves each round."""
        rows = [
            *self.explanation.examples.items(),
            *((row, "") for row in self.explanation.suggested),
        ]
        tables.write_rows(
            path, ["id", "name"], ((self.dataset.ids[row], name) for row, name in rows)
        )

    def _may_replace(self, suggestions: Path) -> bool:
        """Not if it holds answers that this run was not given, and so would not write back."""
        if not suggestions.exists():
            return True
        from dtc.data.tables.answers import read_examples

        with suppress(InputError):
            if (
                read_examples(suggestions, self.dataset).items()
                <= self.explanation.examples.items()
            ):
                return True
        warnings.warn(f"{suggestions} has been edited, so it is kept as it is", stacklevel=4)
        return False


def sizes_line(sizes: np.ndarray, names: Sequence[str] | None) -> str:
    parts = [f"{size} ({names[i]})" if names else str(size) for i, size in enumerate(sizes)]
    listed = ", ".join(parts[:MOST_SIZES]) + ", ..." * (len(sizes) > MOST_SIZES)
    return f"{len(sizes)} cluster{'s' * (len(sizes) > 1)} of {listed} series"


def agreement_lines(labels: np.ndarray | None, found: np.ndarray, column: str) -> list[str]:
    if not (agreement := scores(labels, found)):
        return []
    named = f"the labels in {column}" if column else "the file's labels"
    return [f"Against {named}: ARI {agreement['ari']:.2f}, NMI {agreement['nmi']:.2f}"]
