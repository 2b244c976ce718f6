"""The temporal autoencoder: convolution, pool, two BiLSTMs; then upsampling and deconvolution."""

from typing import cast

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dtc.recipes.paper.kernels import pooled_convolution, summed_unit_bilstm

FILTERS = 50
WIDTH = 10
HIDDEN = 50
MAX_LATENT = 99
INITIAL_DEVIATION = 0.01
PADDING = ((WIDTH - 1) // 2, WIDTH // 2)


def default_pool(length: int) -> int:
    """The smallest pool size that makes the latent shorter than 100."""
    return -(-length // MAX_LATENT)


class Autoencoder(nn.Module):
    """The paper's network in plain layers: the definition, and what runs on a GPU."""

    def __init__(self, channels: int, pool: int, seed: int = 0) -> None:
        super().__init__()
        self.pool = pool
        with torch.random.fork_rng(devices=[]):  # new layers would use up the global seed
            self.convolution = nn.Conv1d(channels, FILTERS, WIDTH)
            self.first_lstm = nn.LSTM(FILTERS, HIDDEN, batch_first=True, bidirectional=True)
            self.second_lstm = nn.LSTM(HIDDEN, 1, batch_first=True, bidirectional=True)
            self.deconvolution = nn.ConvTranspose1d(1, channels, WIDTH)
        generator = torch.Generator().manual_seed(seed)
        for name, parameter in self.named_parameters():
            if "bias" in name:
                nn.init.zeros_(parameter)
            else:
                nn.init.normal_(parameter, std=INITIAL_DEVIATION, generator=generator)

    def encode(self, x: Tensor) -> Tensor:
        """(b, channels, length) to (b, steps), where steps is length / pool, rounded up."""
        features = F.leaky_relu(self.convolution(F.pad(x, PADDING)))
        pooled = F.max_pool1d(features, self.pool, ceil_mode=True).mT  # (b, steps, 50)
        return _bilstm(_bilstm(pooled, self.first_lstm), self.second_lstm)[..., 0]

    def decode(self, z: Tensor) -> Tensor:
        return self.deconvolution(F.interpolate(z[:, None], scale_factor=self.pool))

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """The latent, and the reconstruction in the shape of `x`."""
        z = self.encode(x)
        return z, self.decode(z)[..., PADDING[0] : PADDING[0] + x.shape[2]]


class TunedAutoencoder(Autoencoder):
    """The same weights and the same function, rearranged for speed."""

    def encode(self, x: Tensor) -> Tensor:
        if x.device.type != "cpu":
            return super().encode(x)
        # The bias and the leaky ReLU never change which value is largest, so we pool first.
        pooled = pooled_convolution(F.pad(x, PADDING), self.convolution.weight, self.pool)
        features = F.leaky_relu_(pooled + cast(Tensor, self.convolution.bias))
        return summed_unit_bilstm(_bilstm(features, self.first_lstm), self.second_lstm)

    def decode(self, z: Tensor) -> Tensor:
        # Repeating each step and then deconvolving is one strided deconvolution, by running sums.
        padded = F.pad(self.deconvolution.weight, (self.pool - 1, self.pool - 1))
        kernel = padded.unfold(2, self.pool, 1).sum(dim=3)
        return F.conv_transpose1d(z[:, None], kernel, self.deconvolution.bias, stride=self.pool)


def _bilstm(x: Tensor, lstm: nn.LSTM) -> Tensor:
    forwards, backwards = lstm(x)[0].chunk(2, dim=2)
    return forwards + backwards
