"""Measure the scan on simulated fields, on the MMS bursts and, if given, on THEMIS series."""

from pathlib import Path

import pandas as pd

from dtc.scan.find import find_events
from workflow.study.scoring.results import write_results
from workflow.study.scoring.scans import simulated_figures, themis_figures

SEEDS = range(100, 110)


def run(raw: Path, table: Path, series: list[Path] | None = None) -> None:
    figures = list(themis_figures(series)) if series else []
    rates = find_events(raw)["chance_per_hour"]
    figures.append(("MMS bursts", "candidates", len(rates)))
    figures.append(("MMS bursts", "candidates with chance_per_hour up to 1", (rates <= 1).sum()))
    figures += [
        (f"simulated: {case}", measure, value)
        for seed in SEEDS
        for case, measure, value in simulated_figures(seed)
    ]
    values = pd.DataFrame(figures, columns=["case", "measure", "value"])
    groups = values.groupby(["case", "measure"], sort=False)["value"]
    write_results(groups.agg(mean="mean", sd="std", runs="size").reset_index(), table)
