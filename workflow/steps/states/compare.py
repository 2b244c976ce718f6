"""Mean scores of `States` beside the published ones, on all recordings and on those held out."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from workflow.study.scoring.results import read_results, write_results

KEY, SCORES = ["benchmark", "recordings", "method"], ["covering", "ami", "ari"]
MEASURES = [*SCORES, "seconds"]


def run(scores: list[Path], csv: Path, published: Sequence[Path] = ()) -> None:
    ours = read_results(*scores)
    known = ours[["benchmark", "recording", "held_out"]].drop_duplicates()
    runs = pd.concat([ours, *(pd.read_csv(path).merge(known).assign(seed=0) for path in published)])
    parts = {"all": runs, "held out": runs[runs["held_out"]]}
    runs = pd.concat(part.assign(recordings=name) for name, part in parts.items())
    # A spread is the standard deviation, between seeds, of the mean over recordings.
    means = runs.groupby([*KEY, "seed"], as_index=False).agg(
        count=("recording", "nunique"), **{name: (name, "mean") for name in MEASURES}
    )
    # The logs are also taken together, each collection with the same weight.
    logs = means[means["benchmark"].isin(ours.loc[ours["log"], "benchmark"])].assign(
        benchmark="logs"
    )
    logs = logs.groupby([*KEY, "seed"]).agg({"count": "sum"} | dict.fromkeys(MEASURES, "mean"))
    seeds = pd.concat([means, logs.reset_index()]).drop(columns="seed").groupby(KEY)
    table = seeds.mean().join(seeds[SCORES].std(), rsuffix="_sd")
    write_results(table.astype({"count": int}).reset_index(), csv)
