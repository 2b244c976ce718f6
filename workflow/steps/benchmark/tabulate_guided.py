"""The table of guided scores."""

from pathlib import Path

import pandas as pd

from dtc.files import write_text
from workflow.study.figures.markup import markdown
from workflow.study.scoring.groups import members, spread
from workflow.study.scoring.results import read_results, write_results

NOTE = (
    "Guided scores: true labels answer the questions. ARI on the series not asked about, after "
    "each round of k names; COBRAS-TS is scored on all series. Means over the sets, ± the standard "
    "deviation of that mean over the trials, each on its own random 90% of the series."
)


def run(scores: list[Path], groups: Path, csv: Path, md: Path) -> None:
    table = read_results(*scores)
    shared = table.dataset[table.method == "COBRAS-TS"]
    columns = {}
    for group, names in (members(groups) | {"where COBRAS-TS ran": [*shared]}).items():
        if len(own := table[table.dataset.isin(names)]):
            by_trial = own.pivot_table("ari", ["trial", "dataset"], "method", sort=False)
            means = by_trial.dropna(axis=1).groupby("trial").mean()
            columns[f"{group} ({own.dataset.nunique()})"] = means.apply(spread)
    cells = pd.DataFrame(columns).reindex(table.method.unique()).fillna("")
    write_results(table.pivot_table("ari", "dataset", "method", sort=False).reset_index(), csv)
    write_text(md, f"{markdown(cells.reset_index(names=''))}\n{NOTE}\n")
