"""One mean and one deviation per channel, for the whole data set."""

import numpy as np
import torch
from torch import Tensor, nn

from dtc.data.series import slices


class Scaler(nn.Module):
    """Removes units and offset in float64, so that float32 keeps the detail that remains."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(channels, 1, dtype=torch.float64))
        self.register_buffer("deviation", torch.ones(channels, 1, dtype=torch.float64))

    def fit(self, series: np.ndarray) -> None:
        """Measure `series` (n, channels, length), a block at a time."""
        parts = list(slices(len(series), series[0].size))
        count = series.shape[0] * series.shape[2]
        origin = series[0, :, :1].astype(np.float64)  # keeps a constant channel exactly flat
        mean = origin + sum((series[p] - origin).sum(axis=(0, 2))[:, None] for p in parts) / count
        squares = sum(np.square(series[p] - mean).sum(axis=(0, 2))[:, None] for p in parts)
        self.mean.copy_(torch.from_numpy(mean))
        self.deviation.copy_(torch.from_numpy(np.where(squares > 0, np.sqrt(squares / count), 1)))

    def forward(self, x: Tensor) -> Tensor:
        return ((x - self.mean) / self.deviation).float()
