"""Score the default recipe, and k-means on raw and on z-scored series, on real jobs."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from dtc.data.alignment import comparable
from dtc.data.series import z_normalize
from dtc.errors import InputError
from dtc.estimator import DTC
from dtc.files import write_text
from workflow.study.data.field import FieldJob, field_jobs
from workflow.study.data.store import complete_series
from workflow.study.figures.markup import markdown
from workflow.study.scoring.groups import spread
from workflow.study.scoring.results import write_results

METHODS = ["k given", "k chosen", "best offered", "k-means, raw", "k-means, z-scored"]
NOTE = (
    "Adjusted Rand index; a refusal scores 0. The best offered grouping is picked by the true "
    "labels, among those of the fit with k given. k-means is given k. ± is the standard deviation "
    "of the mean over the seeds, which the default recipe does not use."
)


def run(jobs: list[Path], estimator: dict[str, Any], trials: int, csv: Path, md: Path) -> None:
    scores = {job.name: _scores(job, estimator, trials) for job in field_jobs(jobs[0])}
    table = pd.concat(scores, names=["job", "seed"])
    write_results(table.reset_index(), csv)
    cells = table.groupby("job", sort=False).mean().map("{:.2f}".format)
    cells.loc["mean"] = table.groupby("seed").mean().apply(spread)
    write_text(md, f"{markdown(cells.reset_index())}\n{NOTE}\n")


def _scores(job: FieldJob, estimator: dict[str, Any], trials: int) -> pd.DataFrame:
    """A row for each seed, and a column for each method."""
    scores = pd.DataFrame(0.0, range(trials), METHODS)
    try:
        dataset = comparable(job.read()).dataset
        given, chosen = (DTC(k, **estimator).fit(dataset) for k in (job.k, "auto"))
    except InputError as error:
        logging.warning("%s is refused: %s", job.name, error)
        return scores
    known, truth = job.truth_of(dataset)

    def ari(labels: np.ndarray) -> float:
        return adjusted_rand_score(truth, labels[known])

    scores["k given"], scores["k chosen"] = ari(given.labels_), ari(chosen.labels_)
    scores["best offered"] = max(map(ari, given.groupings_.values()))
    series = complete_series(dataset)
    for name, values in {"raw": series, "z-scored": z_normalize(series)}.items():
        rows = np.reshape(values, (len(values), -1))
        fits = (KMeans(job.k, n_init=10, random_state=seed).fit(rows) for seed in range(trials))
        scores[f"k-means, {name}"] = [ari(fit.labels_) for fit in fits]
    return scores
