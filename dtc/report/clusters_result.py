"""The result of clustering series."""

import warnings
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dtc import folders
from dtc.errors import InputError
from dtc.report import tables
from dtc.report.clusters_page import write_report
from dtc.report.explanation import Explanation
from dtc.report.result import Result
from dtc.report.summary import summarise
from dtc.report.wording import agreement_lines, sizes_line
from dtc.unusual import flat, flat_lines

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


class ClustersResult(Result):
    """`command` has the words that repeat the run, less --by and --examples."""

    run = folders.Run.CLUSTERS

    def __init__(self, found: Explanation, command: list[str] | None = None) -> None:
        self.found, self.command, self.dataset = found, command, found.dataset
        self._names = found.model.cluster_names_
        self._labels = np.array(self._names or range(found.model.n_clusters_))[found.clusters]
        self._header = tables.label_header(found.model.n_clusters_, self._names)

    @property
    def table(self) -> "DataFrame":
        from pandas import DataFrame

        columns = [self.dataset.ids, self._labels, *self.found.probabilities.T]
        return DataFrame(dict(zip(self._header, columns, strict=True)))

    @property
    def summary(self) -> list[str]:
        found, dataset = self.found, self.dataset
        lines = [
            sizes_line(np.bincount(found.clusters, minlength=found.model.n_clusters_), self._names),
            *agreement_lines(dataset.labels, found.clusters, dataset.label_column),
            found.stability.verdict,
            *flat_lines(dataset.ids[flat(dataset)], len(dataset)),
        ]
        by_verdict: dict[str, list[str]] = {}
        for c, verdict in enumerate(found.stability.cluster_verdicts):
            by_verdict.setdefault(verdict, []).append(self._names[c] if self._names else str(c))
        if len(by_verdict) > 1:
            parts = (f"{', '.join(names)} {verdict}" for verdict, names in by_verdict.items())
            lines.append("By cluster: " + "; ".join(parts))
        if others := [*found.groupings][1:]:
            lines.append(f"The series also group by {' and by '.join(others)}: see groupings.csv")
        return lines

    def plot(self) -> "Figure":
        from dtc.report.clusters_figure import clusters_figure  # a page needs no matplotlib

        return clusters_figure(summarise(self.found)[0])

    def report(self, path: str | Path) -> None:
        write_report(Path(path), self.found, self.command)

    def _files(self, folder: Path) -> folders.Files:
        found, ids = self.found, self.dataset.ids
        labels = tables.label_lines(ids, found.probabilities, self._names)
        groupings = zip(ids, self._labels, *[*found.groupings.values()][1:], strict=True)
        files: dict = {
            folders.LABELS: lambda path: tables.write_lines(path, self._header, labels),
            folders.GROUPINGS: lambda to: tables.write_rows(
                to, ["id", *found.groupings], groupings
            ),
            folders.UNUSUAL: lambda path: tables.write_unusual(path, ids, found.scores),
            folders.REPORT: self.report,
            folders.MODEL: found.model.save,
        }
        if self._may_replace(folder / folders.SUGGESTIONS):
            # The examples so far, then the series to name next, so that one file serves each round.
            asked = [*found.examples, *found.suggested]
            rows = [(ids[row], found.examples.get(row, "")) for row in asked]
            write = partial(tables.write_rows, header=["id", "name"], rows=rows)
            files[folders.SUGGESTIONS] = write if found.suggested else None
        return files

    def _may_replace(self, suggestions: Path) -> bool:
        """Not if it holds answers that this run was not given, and so would not write back."""
        if not suggestions.exists():
            return True
        from dtc.data.tables.answers import read_examples

        with suppress(InputError):
            if read_examples(suggestions, self.dataset).items() <= self.found.examples.items():
                return True
        warnings.warn(f"{suggestions} has been edited, so it is kept as it is", stacklevel=4)
        return False
