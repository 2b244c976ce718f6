"""Random dilated kernels, whose outputs spell a word at each step of a series.

A kernel gives one bit, the sign of its output, and six kernels make one of 64 words. Signs are
blind to amplitude, so a `SizedScale` also spells shorter words by outputs that pass a threshold.
"""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from dtc.data.series import slices

TAPS = 9
BITS = 6
VOCABULARY = 2**BITS
SIZED_BITS = 4
THRESHOLD = 0.5  # the spread of the thresholds, in units of a kernel's typical output
WORDS = 128  # over all scales
MIN_WORDS = 8  # at one scale
MAX_CHANNELS = 8  # read at one scale
STEPS_PER_DILATION = 4  # coarse scales skip steps, which keeps the cost linear in the length
FLAT = 1e-5  # smaller outputs, in units of a typical series' deviation, are rounding error
CACHED_OUTPUTS = 2**18


class Pooled(NamedTuple):
    """What one scale keeps of each series."""

    words: Tensor  # (b, words, vocabulary): the share of steps that spell each word
    peaks: Tensor  # (b, kernels): the largest output
    sized_words: Tensor | None = None  # as `words`, from a `SizedScale`


class Scale(nn.Module):
    """The kernels of one dilation, on the series or on its slope."""

    channels: Tensor
    kernels: Tensor  # row `bit * words + word` gives that bit of that word
    places: Tensor

    def __init__(self, channels: int, dilation: int, on_slope: bool, words: int) -> None:
        super().__init__()
        self.dilation, self.on_slope, self.words = dilation, on_slope, words
        self.stride = max(1, dilation // STEPS_PER_DILATION)
        self.reach = TAPS // 2 * dilation // self.stride  # half a kernel, in strides
        channels = min(channels, MAX_CHANNELS)
        self.register_buffer("channels", torch.zeros(channels, dtype=torch.long))
        self.register_buffer("kernels", torch.zeros(BITS * words, channels * (TAPS - 1)))
        self.register_buffer("places", 2.0 ** torch.arange(BITS), persistent=False)

    def draw(self, channels: int, generator: torch.Generator) -> None:
        """Draw zero-sum kernels, on some of the series' `channels`."""
        count, width = len(self.kernels), len(self.channels)
        self.channels.copy_(torch.randperm(channels, generator=generator)[:width])
        weights = torch.randn(count, 1, TAPS, generator=generator)
        weights = F.normalize(weights - weights.mean(dim=2, keepdim=True), dim=2)
        # Even words read one channel; odd words read a channel per kernel, to see them jointly.
        word = torch.arange(count) % self.words
        mixed = torch.randint(width, (count,), generator=generator)
        reads = F.one_hot(torch.where(word % 2 == 0, word // 2 % width, mixed), width)
        self.kernels.copy_((reads[:, :, None] * weights[:, :, 1:]).flatten(1))

    def forward(self, x: Tensor) -> Pooled:
        blocks = [self._pool(outputs) for _, outputs in self.outputs(x)]
        return Pooled(*(torch.cat(parts) for parts in zip(*blocks, strict=True)))

    def outputs(self, x: Tensor) -> Iterator[tuple[slice, Tensor]]:
        """Blocks (kernels, batch, steps), on a CPU small enough to stay in its cache."""
        windows = self._windows(x)
        count, steps = len(self.kernels), windows.shape[2]
        size = CACHED_OUTPUTS if x.is_cpu else CACHED_OUTPUTS * 2**8
        for part in slices(len(x), count * steps, size):
            yield part, (self.kernels @ windows[:, part].flatten(1)).view(count, -1, steps)

    def spell(self, outputs: Tensor) -> Tensor:
        """The words (batch, words, steps). `outputs` is overwritten with its bits."""
        return _spell(outputs.gt_(FLAT), self.places)

    def _pool(self, outputs: Tensor) -> tuple[Tensor, ...]:
        peaks = outputs.amax(dim=2).T
        return _shares(self.spell(outputs), VOCABULARY), peaks

    def _steps(self, length: int) -> int:
        return -(-length // self.stride)

    def _windows(self, x: Tensor) -> Tensor:
        """(channels × 8, b, steps): each window less its first tap, so flat gives exactly zero."""
        x = x[:, self.channels]
        steps = self._steps(x.shape[2])
        if self.on_slope:
            x = x.diff(prepend=x[..., :1])
        if self.dilation > 1:  # a tap reads the mean of the steps that it stands for
            width = self.dilation
            x = F.avg_pool1d(x, width, self.stride, width // 2, count_include_pad=False)
        # Zeros, since repeating the end would turn one noisy value into a long feature.
        x = F.pad(x[..., :steps], (self.reach, self.reach))
        taps = x.unfold(2, steps, self.dilation // self.stride).permute(1, 2, 0, 3)
        return (taps[:, 1:] - taps[:, :1]).flatten(0, 1)


class SizedScale(Scale):
    """A scale whose kernels spell a second set of words, each kernel against its own threshold."""

    thresholds: Tensor

    def __init__(self, channels: int, dilation: int, on_slope: bool, words: int) -> None:
        super().__init__(channels, dilation, on_slope, words)
        count = len(self.kernels) // SIZED_BITS * SIZED_BITS
        self.register_buffer("thresholds", torch.zeros(count, 1, 1))

    def set_thresholds(self, x: Tensor, generator: torch.Generator) -> None:
        """Draw thresholds in proportion to what each kernel gives on the series `x`."""
        sizes = torch.cat([outputs.abs_().mean(dim=2) for _, outputs in self.outputs(x)], dim=1)
        typical = sizes.mean(dim=1)[: len(self.thresholds), None, None]
        draws = torch.randn(self.thresholds.shape, generator=generator).to(x.device)
        self.thresholds.copy_(THRESHOLD * draws * typical + FLAT)

    def _pool(self, outputs: Tensor) -> tuple[Tensor, ...]:
        used = outputs[: len(self.thresholds)]
        bits = torch.gt(used, self.thresholds, out=torch.empty_like(used))
        sized_words = _shares(_spell(bits, self.places[:SIZED_BITS]), 2**SIZED_BITS)
        return *super()._pool(outputs), sized_words


def _spell(bits: Tensor, places: Tensor) -> Tensor:
    words = places @ bits.view(len(places), -1)
    return words.long().view(-1, *bits.shape[1:]).transpose(0, 1)


def _shares(words: Tensor, vocabulary: int) -> Tensor:
    counts = torch.zeros(*words.shape[:2], vocabulary, device=words.device)
    counts.scatter_add_(2, words, counts.new_ones(()).expand(words.shape))
    return counts.div_(words.shape[2])


def make_scales(channels: int, length: int, sized: bool = False) -> list[Scale]:
    """Dilations 1, 2, 4, ... while a kernel fits the series, finest first.

    With `sized`, the finer half are `SizedScale`s.
    """
    octaves = max(1, ((length - 1) // (TAPS - 1)).bit_length())
    words = max(MIN_WORDS, round(WORDS / (2 * octaves)))
    kinds = [SizedScale if sized else Scale] * octaves + [Scale] * octaves
    return [
        kind(channels, 2 ** (place // 2), place % 2 == 1, words) for place, kind in enumerate(kinds)
    ]
