"""Random dilated kernels, whose outputs spell a word at each step of a series.

A kernel gives one bit: is its output above a threshold? Six kernels make one of 64 words.
"""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from dtc.data.series import slices

TAPS = 9
BITS = 6
VOCABULARY = 2**BITS
WORDS = 96  # over all scales
MIN_WORDS = 6  # at one scale
MAX_CHANNELS = 8  # read at one scale
SEGMENTS = 4
FLAT = 1e-5  # smaller outputs, in units of a typical series' deviation, are rounding error
CACHED_OUTPUTS = 2**18
SMOOTH = True
STRIDE = 4


class Scale(nn.Module):
    """The kernels of one dilation, on the series or on its slope."""

    channels: Tensor
    kernels: Tensor
    thresholds: Tensor
    places: Tensor

    def __init__(self, channels: int, dilation: int, on_slope: bool, words: int) -> None:
        super().__init__()
        self.dilation, self.on_slope, self.words = dilation, on_slope, words
        self.stride = max(1, dilation // STRIDE)
        channels = min(channels, MAX_CHANNELS)
        self.register_buffer("channels", torch.zeros(channels, dtype=torch.long))
        self.register_buffer("kernels", torch.zeros(words * BITS, channels * (TAPS - 1)))
        self.register_buffer("thresholds", torch.zeros(words * BITS, 1))
        places = torch.block_diag(*[2.0 ** torch.arange(BITS)] * words)
        self.register_buffer("places", places, persistent=False)

    def draw(self, x: Tensor, generator: torch.Generator) -> None:
        """Draw zero-sum kernels, and give each a threshold from its own outputs on `x`."""
        count, width = len(self.kernels), len(self.channels)
        self.channels.copy_(torch.randperm(x.shape[1], generator=generator)[:width])
        weights = torch.randn(count, 1, TAPS, generator=generator)
        weights = F.normalize(weights - weights.mean(dim=2, keepdim=True), dim=2)
        # Even words read one channel; odd words read a channel per kernel, to see them jointly.
        word = torch.arange(count) // BITS
        mixed = torch.randint(width, (count,), generator=generator)
        reads = F.one_hot(torch.where(word % 2 == 0, word // 2 % width, mixed), width)
        self.kernels.copy_((reads[:, :, None] * weights[:, :, 1:]).flatten(1))
        windows = self.windows(x).flatten(1)
        picked = torch.randint(windows.shape[1], (count,), generator=generator).to(x.device)
        outputs = (self.kernels * windows[:, picked].T).sum(dim=1, keepdim=True)
        self.thresholds.copy_(1.001 * outputs + FLAT)  # never equal to an output

    def windows(self, x: Tensor) -> Tensor:
        """(channels × 8, b, steps): each window less its first tap, so flat gives exactly zero."""
        x = x[:, self.channels]
        if self.on_slope:
            x = x.diff(prepend=x[..., :1])
        reach = TAPS // 2 * self.dilation
        if SMOOTH and self.dilation > 1:
            x = F.pad(x, (reach + self.dilation // 2, reach + self.dilation // 2 - 1), "replicate")
            x = F.avg_pool1d(x, self.dilation, self.stride)
        else:
            x = F.pad(x, (reach, reach), "replicate")[..., :: self.stride]
        gap = self.dilation // self.stride
        taps = x.unfold(2, x.shape[2] - (TAPS - 1) * gap, gap).permute(1, 2, 0, 3)
        return (taps[:, 1:] - taps[:, :1]).flatten(0, 1)

    def outputs(self, x: Tensor) -> Iterator[tuple[slice, Tensor]]:
        """Blocks (batch, kernels, steps), on a CPU small enough to stay in its cache."""
        windows = self.windows(x)
        size = CACHED_OUTPUTS if x.is_cpu else CACHED_OUTPUTS * 2**8
        for part in slices(len(x), windows.shape[2] * len(self.kernels), size):
            yield part, self.kernels @ windows[:, part].transpose(0, 1)

    def spell(self, bits: Tensor) -> Tensor:
        """Bits (b, kernels, steps) as words (b, words, steps)."""
        return (self.places @ bits).long()

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The shares of each word of signs and of levels, and of each bit in each segment."""
        signs = x.new_zeros(len(x), self.words, VOCABULARY)
        levels = torch.zeros_like(signs)
        shares = x.new_empty(len(x), len(self.kernels), SEGMENTS)
        steps = -(-x.shape[2] // self.stride)
        segments = F.one_hot(torch.arange(steps, device=x.device) * SEGMENTS // steps).float()
        for part, outputs in self.outputs(x):
            ones = x.new_ones(()).expand(len(outputs), self.words, steps)
            bits = torch.gt(outputs, self.thresholds, out=torch.empty_like(outputs))
            shares[part] = bits @ segments
            levels[part].scatter_add_(2, self.spell(bits), ones)
            signs[part].scatter_add_(2, self.spell(outputs.gt_(FLAT)), ones)
        return signs.div_(steps), levels.div_(steps), shares.div_(segments.sum(dim=0))


def make_scales(channels: int, length: int) -> list[Scale]:
    """Dilations 1, 2, 4, ... while a kernel fits the series, finest first."""
    octaves = max(1, ((length - 1) // (TAPS - 1)).bit_length())
    words = max(MIN_WORDS, round(WORDS / (2 * octaves)))
    return [
        Scale(channels, 2**octave, on_slope, words)
        for octave in range(octaves)
        for on_slope in (False, True)
    ]
