"""Mean scores of `States` beside the published ones, on all recordings and on those held out."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from workflow.study.scoring.results import read_results, write_results

KEY, SCORES = ["benchmark", "recordings", "method"], ["covering", "ami", "ari"]


def run(scores: list[Path], csv: Path, published: Sequence[Path] = ()) -> None:
    ours = read_results(*scores).assign(method="dtc")
    known = ours[["benchmark", "recording", "held_out"]].drop_duplicates()
    runs = pd.concat([ours, *(pd.read_csv(path).merge(known).assign(seed=0) for path in published)])
    parts = {"all": runs, "held out": runs[runs["held_out"]]}
    runs = pd.concat(part.assign(recordings=name) for name, part in parts.items())
    # A spread is the standard deviation, between seeds, of the mean over recordings.
    seeds = runs.groupby([*KEY, "seed"])[[*SCORES, "seconds"]].mean().groupby(KEY)
    table = seeds.mean().join(seeds[SCORES].std(), rsuffix="_sd")
    table.insert(0, "count", runs.groupby(KEY)["recording"].nunique())
    write_results(table.reset_index(), csv)
