"""Score the default recipe, and k-means on raw and on z-scored series, on real jobs."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from dtc.data.alignment import comparable
from dtc.data.dataset import Dataset
from dtc.data.series import z_normalize
from dtc.errors import InputError
from dtc.estimator import DTC
from dtc.files import write_text
from workflow.study.data.field import field_jobs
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
    scores = []
    for job in field_jobs(jobs[0]):
        found = pd.DataFrame(0.0, range(trials), METHODS)
        try:
            dataset = comparable(job.read()).dataset
            known, truth = job.truth_of(dataset)
            for method, seeds, offered in _partitions(dataset, job.k, estimator, trials):
                found.loc[seeds, method] = max(
                    adjusted_rand_score(truth, one[known]) for one in offered
                )
        except InputError as error:
            logging.warning("%s is refused: %s", job.name, error)
        scores.append(found.reset_index(names="seed").assign(job=job.name))
    table = pd.concat(scores).set_index(["job", "seed"])
    write_results(table.reset_index(), csv)
    cells = table.groupby("job", sort=False).mean().map("{:.2f}".format)
    cells.loc["mean"] = table.groupby("seed").mean().apply(spread)
    write_text(md, f"{markdown(cells.reset_index())}\n{NOTE}\n")


def _partitions(
    dataset: Dataset, k: int, estimator: dict[str, Any], trials: int
) -> Iterator[tuple[str, Any, Any]]:
    """Each method, the seeds that its result stands for, and the partitions that it offers."""
    model = DTC(k, **estimator).fit(dataset)
    yield "k given", slice(None), [model.labels_]
    yield "best offered", slice(None), model.groupings_.values()
    yield "k chosen", slice(None), [DTC("auto", **estimator).fit_predict(dataset)]
    series = complete_series(dataset)
    for name, values in {"raw": series, "z-scored": z_normalize(series)}.items():
        for seed in range(trials):
            kmeans = KMeans(k, n_init=10, random_state=seed)
            yield (
                f"k-means, {name}",
                seed,
                [kmeans.fit_predict(np.reshape(values, (len(values), -1)))],
            )
