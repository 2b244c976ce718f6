"""Train the paper's heatmap network on one fit's clusters, and keep each cluster's map."""

from pathlib import Path

import torch

from dtc.files import write_arrays
from dtc.model.device import resolve_device
from dtc.recipes.paper.heatmap import HeatmapNetwork, train_heatmap
from dtc.recipes.paper.pretraining import BATCH, scale
from workflow.study.data.store import Fit, load_series


def run(series: Path, fit: Path, device: str, maps: Path) -> None:
    x = scale(load_series(series), resolve_device(device))[1]
    clusters = Fit.load(fit)
    network = HeatmapNetwork(x.shape[1], x.shape[2], clusters.soft.shape[1]).to(x.device)
    train_heatmap(network, x, torch.as_tensor(clusters.labels, device=x.device), seed=0)
    with torch.no_grad():
        heat = torch.cat([network(batch) for batch in x.split(BATCH)])
    write_arrays(maps, heat=heat.cpu().numpy(), soft=clusters.soft, metric=clusters.metric)
