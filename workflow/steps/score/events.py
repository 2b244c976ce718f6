"""Score the transient recipe on injected MMS pulses and, if given, on real THEMIS events."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score, roc_auc_score

from dtc import DTC, InputError, Layout, read_table
from dtc.data.dataset import Dataset
from dtc.data.mms.field import read_field
from dtc.data.mms.names import find_cdfs
from workflow.study.baselines.detectors import matched_filter
from workflow.study.data.inject import injected_windows
from workflow.study.scoring.results import write_results

SEEDS = range(100, 110)
# The recipe's constants were chosen on the other days. Ids begin with the probe and the date.
HELD_OUT = ("thb_20071114", "thb_20090406", "thc_20080415", "thc_20080419")


def run(
    raw: Path,
    estimator: dict[str, Any],
    table: Path,
    layout: dict[str, Any],
    themis: Path | None = None,
) -> None:
    """One row for each case: the means over the seeds, and then their standard deviations."""
    segments, rows = read_field(find_cdfs(raw)), []
    real = _themis_cases(themis, Layout(**layout)) if themis else {}
    for seed in SEEDS:
        usual = injected_windows(segments, seed)
        one_lobe = injected_windows(segments, seed, shape=lambda u: np.exp(-(u**2) / 2))
        cases = {usual.title: usual, f"{usual.title}, one lobe": one_lobe} | real
        model = DTC(**estimator).set_params(random_state=seed)
        rows += [{"windows": name} | _scores(model, windows) for name, windows in cases.items()]
    groups = pd.DataFrame(rows).groupby("windows", sort=False)
    write_results(groups.mean().join(groups.std(), rsuffix="_sd").reset_index(), table)


def _themis_cases(path: Path, layout: Layout) -> dict[str, Dataset]:
    windows = read_table(path, layout)
    if windows.labels is None or set(windows.labels) != {"0", "1"}:
        raise InputError(f"{path} needs a label column with 1 for events and 0 for others")
    held_out = windows.take(np.array([name.startswith(HELD_OUT) for name in windows.ids]))
    cases = {"THEMIS": windows, "THEMIS, the held-out days alone": held_out}
    return {name: case for name, case in cases.items() if len(case)}


def _scores(model: DTC, windows: Dataset) -> dict[str, float]:
    series, truth = windows.values, np.asarray(windows.labels) == "1"
    model.fit(series)
    return {
        "auc_matched_filter": roc_auc_score(truth, matched_filter(series)),
        "auc_transient": roc_auc_score(truth, model.predict_proba(series)[:, 1]),
        "ari": adjusted_rand_score(truth, model.labels_),
    }
