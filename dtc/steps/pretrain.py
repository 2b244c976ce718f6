"""Pretrain the paper's autoencoder: once per data set and trial, for all metrics."""

from pathlib import Path

from dtc.data.store import load_series
from dtc.files import write_arrays
from dtc.model.device import resolve_device
from dtc.recipes.paper.autoencoder import TunedAutoencoder, default_pool
from dtc.recipes.paper.pretraining import pretrain, scale


def run(
    series: Path, pool: int | None, seed: int, epochs: int, rate: float, device: str, weights: Path
) -> None:
    x = scale(load_series(series), resolve_device(device))[1]
    pool = pool or default_pool(x.shape[2])
    autoencoder = TunedAutoencoder(x.shape[1], pool, seed).to(x.device)
    pretrain(autoencoder, x, seed, epochs, rate)
    state = {name: value.cpu().numpy() for name, value in autoencoder.state_dict().items()}
    write_arrays(weights, pool=pool, **state)
