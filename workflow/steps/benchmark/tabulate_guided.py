"""The table of guided scores."""

from pathlib import Path

from dtc.files import write_text
from workflow.study.figures.markup import markdown
from workflow.study.scoring.groups import group_means
from workflow.study.scoring.results import read_results, write_results

NOTE = (
    "Guided scores: true labels answer the questions. ARI on the series not asked about, after "
    "each round of k names; COBRAS-TS is scored on all series. Means over the sets, ± the standard "
    "deviation of that mean over the trials, each on its own random 90% of the series."
)


def run(scores: list[Path], groups: Path, csv: Path, md: Path) -> None:
    table = read_results(*scores)
    shared = {"where COBRAS-TS ran": [*table.dataset[table.measure == "COBRAS-TS"]]}
    write_results(table.pivot_table("value", "dataset", "measure", sort=False).reset_index(), csv)
    write_text(md, f"{markdown(group_means(table, groups, shared))}\n{NOTE}\n")
