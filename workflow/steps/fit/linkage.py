"""The paper's baseline: complete linkage on the series themselves."""

from pathlib import Path

import torch

from dtc.model.assignment import soft_assign
from dtc.recipes.paper.linkage import complete_linkage
from dtc.recipes.paper.metrics import METRICS
from dtc.recipes.paper.scaling import Scaler
from workflow.study.data.store import Fit, load_task


def run(series: Path, metric: str, fit: Path, counted: Path | None = None) -> None:
    values, n_clusters = load_task(series, counted)
    scaler = Scaler(values.shape[1])
    scaler.fit(values)
    x = scaler(torch.from_numpy(values)).double()
    labels, means = complete_linkage(x, n_clusters, metric)
    soft = soft_assign(METRICS[metric](x, means))
    Fit("hierarchical", soft.numpy(), labels.numpy(), metric).save(fit)
