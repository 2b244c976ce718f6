"""The result of a scan for flux transfer events."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from dtc import folders
from dtc.data.mms.events import Event
from dtc.errors import InputError
from dtc.report.result import Result
from dtc.report.scan_page import write_scan_page
from dtc.report.tables import write_frame
from dtc.report.wording import counted
from dtc.scan.catalogue import catalogue
from dtc.scan.days import Scan
from dtc.scan.listed import compare

if TYPE_CHECKING:
    from matplotlib.figure import Figure

OUTCOME_COLUMNS = ["listed_utc", "probe", "status", "rank"]


class ScanResult(Result):
    """`top` is how many candidates, and missed events, the page draws without being asked."""

    run = folders.Run.SCAN

    def __init__(self, scan: Scan, listed: list[Event] | None = None, top: int = 20) -> None:
        self.scan, self.top = scan, top
        self._catalogue, self._outcome = catalogue(scan), None
        if listed is not None:
            self._outcome, matched = compare(scan, listed)
            self._catalogue["status"] = np.where(pd.notna(matched), "found", "new")
            self._catalogue["listed_utc"] = matched

    @property
    def table(self) -> pd.DataFrame:
        return _with_timestamps(self._catalogue)

    @property
    def with_unfound(self) -> pd.DataFrame:
        """The table, and then a row for each listed event that was missed or not scanned."""
        if self._outcome is None:
            return self.table
        table = self._catalogue.astype({"rank": "Int64", "near_edge": "boolean"})
        unfound = self._outcome.loc[self._outcome["status"] != "found", ["listed_utc", "status"]]
        return _with_timestamps(pd.concat([table, unfound], ignore_index=True))

    @property
    def summary(self) -> list[str]:
        line = "{0.probe}: field {0.field}; position {0.position}; normal {0.normal}"
        return [*map(line.format, self.scan.used.itertuples()), *self._findings]

    @property
    def _findings(self) -> list[str]:
        found = f"{counted(len(self._catalogue), 'candidate')} with {self.scan.limits}."
        lines = [f"{self.scan.span}. {self.scan.coverage}", found]
        if self._outcome is not None:
            counts = self._outcome["status"].value_counts()
            rest = f", and {counts['not scanned']} not scanned" if "not scanned" in counts else ""
            lines.append(
                f"Of {len(self._outcome)} listed event(s), {counts.get('found', 0)} found, "
                f"{counts.get('missed', 0)} missed{rest}; "
                f"{(self._catalogue['status'] == 'new').sum()} candidate(s) are new."
            )
        return lines

    def plot(self, *ranks: int) -> "Figure":
        """The field around the candidates of these ranks, or else around the best three."""
        from dtc.report.scan_figure import scan_figure  # the page has no use for matplotlib

        if not all(1 <= rank <= len(self._catalogue) for rank in ranks):
            raise InputError(f"the ranks run from 1 to {len(self._catalogue)}, not {ranks}")
        rows = [rank - 1 for rank in ranks] or slice(3)
        return scan_figure(self.scan, self._catalogue.iloc[rows])

    def report(self, path: str | Path) -> None:
        missed = [] if self._outcome is None else self._outcome["drawn"].dropna().tolist()
        path = Path(path).expanduser()
        write_scan_page(path, self.scan, self._catalogue, missed, self._findings, self.top)

    def _files(self, folder: Path) -> folders.Files:
        files: dict = {folders.CANDIDATES: partial(write_frame, self._catalogue)}
        files[folders.REPORT] = self.report
        old = folder / folders.LISTED
        if self._outcome is not None:
            return files | {old.name: partial(write_frame, self._outcome[OUTCOME_COLUMNS])}
        # A file of that name that an earlier scan did not write is the user's own list.
        ours = old.is_file() and old.read_bytes().startswith(",".join(OUTCOME_COLUMNS).encode())
        return files | ({old.name: None} if ours else {})


def _with_timestamps(table: pd.DataFrame) -> pd.DataFrame:
    """A timestamp has no second 60, so a leap second repeats 23:59:59."""
    texts = table.filter(regex="_utc$").astype("string").replace(r":60\.", ":59.", regex=True)
    return table.assign(**{n: pd.to_datetime(texts[n], utc=True, format="ISO8601") for n in texts})
