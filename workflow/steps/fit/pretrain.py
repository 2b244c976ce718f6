"""Pretrain the paper's autoencoder: once per data set and trial, for all metrics."""

from pathlib import Path

from dtc.files import write_arrays
from dtc.model.device import resolve_device
from dtc.recipes.paper.pretraining import pretrained_autoencoder
from workflow.study.data.store import load_series


def run(
    series: Path, pool: int | None, seed: int, epochs: int, rate: float, device: str, weights: Path
) -> None:
    autoencoder = pretrained_autoencoder(
        load_series(series), pool, seed, resolve_device(device), epochs, rate
    )
    state = {name: value.cpu().numpy() for name, value in autoencoder.state_dict().items()}
    write_arrays(weights, pool=autoencoder.pool, **state)
