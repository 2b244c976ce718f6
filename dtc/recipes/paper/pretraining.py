"""The first phase: the autoencoder learns to reconstruct. No metric is involved."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor
from tqdm import trange

from dtc.data.series import slices
from dtc.errors import InputError
from dtc.recipes.paper.adam import Adam
from dtc.recipes.paper.autoencoder import Autoencoder, TunedAutoencoder, default_pool
from dtc.recipes.paper.kernels import keep_freed_memory
from dtc.recipes.paper.scaling import Scaler

BATCH = 64
EPOCH_SERIES = 5000  # in a larger set, each epoch trains on a new sample of this size
FLAT_RANGE = 1e-6  # in deviations of the whole set; float32 cannot resolve less


def scale(series: np.ndarray, device: str) -> tuple[Scaler, Tensor]:
    """The fitted scaler, and all series in float32 on the device."""
    scaler = Scaler(series.shape[1])
    scaler.fit(series)
    x = torch.empty(series.shape, device=device)
    for part in slices(len(series), series[0].size):
        x[part] = scaler(torch.from_numpy(series[part].astype(np.float64)))
    _refuse_flattened(series, x)
    return scaler.to(device), x


def _refuse_flattened(series: np.ndarray, x: Tensor) -> None:
    """The paper has one scale for all series, so one huge value can squeeze the others flat."""
    varied = torch.from_numpy(series.max(axis=(1, 2)) > series.min(axis=(1, 2)))
    ranges = (x.amax(dim=(1, 2)) - x.amin(dim=(1, 2))).cpu()[varied]
    if len(ranges) and not ranges.median() > FLAT_RANGE:
        extreme = max(float(series.min()), float(series.max()), key=abs)
        raise InputError(
            f"beside the value {extreme:g}, most series are flat on the paper recipe's one scale: "
            "if it marks missing data, replace it with NaN, and otherwise normalize the series"
        )


def shuffled_batches(x: Tensor, generator: torch.Generator) -> Sequence[Tensor]:
    """Indices for one epoch, in one transfer to the device."""
    keep_freed_memory()
    return torch.randperm(len(x), generator=generator)[:EPOCH_SERIES].to(x.device).split(BATCH)


def progress(count: int, name: str) -> Iterable[int]:
    """A range with a progress bar, which a terminal shows after three seconds."""
    return trange(count, desc=name, unit="epoch", delay=3, leave=False, disable=None)


@torch.enable_grad()
def pretrained_autoencoder(
    series: np.ndarray,
    pool: int | None,
    seed: int,
    device: str,
    epochs: int = 10,
    rate: float = 0.01,
) -> Autoencoder:
    _, channels, length = series.shape
    if pool and pool > length:
        raise InputError(f"a pool size of {pool} exceeds the series' {length} steps")
    autoencoder = TunedAutoencoder(channels, int(pool or default_pool(length)), seed).to(device)
    x = scale(series, device)[1]
    generator = torch.Generator().manual_seed(seed)
    optimiser = Adam(autoencoder.parameters(), rate)
    for _ in progress(epochs, "pretraining"):
        for indices in shuffled_batches(x, generator):
            batch = x[indices]
            optimiser.minimise(F.mse_loss(autoencoder(batch)[1], batch))
    return autoencoder
