"""Real jobs with their owners' truth: a folder with the files, jobs.tsv and truth/<job>.csv."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from dtc.data.dataset import Dataset
from dtc.data.tables.layout import Layout
from dtc.data.tables.read import read_table


class FieldJob(NamedTuple):
    name: str
    file: Path
    options: str  # as its user would type them
    k: int

    def read(self) -> Dataset:
        options = re.findall(r"--([\w-]+) (\S+)", self.options)
        layout = Layout(**{name.replace("-", "_"): value for name, value in options})
        return read_table(self.file, layout, fitting=True)

    def truth_of(self, dataset: Dataset) -> tuple[np.ndarray, np.ndarray]:
        """Which series have a true label, and those labels."""
        listed = pd.read_csv(self.file.parent / "truth" / f"{self.name}.csv", dtype=str)
        labels = listed.set_index("id").label.reindex(dataset.ids)
        return labels.notna().to_numpy(), labels.dropna().to_numpy(str)


def field_jobs(folder: Path) -> list[FieldJob]:
    jobs = pd.read_csv(folder / "jobs.tsv", sep="\t").fillna("")
    return [FieldJob(row.job, folder / row.file, row.options, row.k) for row in jobs.itertuples()]
