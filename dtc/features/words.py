"""Random dilated kernels, whose outputs spell a word at each step of a series.

A kernel gives one bit, the sign of its output, and six kernels make one of 64 words. Signs are
blind to amplitude, so a scale with thresholds also spells shorter words by the outputs that pass
them.
"""

from collections.abc import Iterator
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from dtc.data.series import slices
from dtc.features.arrays import unit

TAPS = 9
BITS = 6
VOCABULARY = 2**BITS
SIZED_BITS = 4
THRESHOLD = 0.5  # the spread of the thresholds, in units of a kernel's typical output
MAX_CHANNELS = 8  # read at one scale
STEPS_PER_DILATION = 4  # coarse scales skip steps, which keeps the cost linear in the length
FLAT = 1e-5  # smaller outputs, in units of a typical series' deviation, are rounding error
CACHED_OUTPUTS = 2**19

# The running sums of one batch, of its slope or not, with their channels. Scales share them.
Sums = dict[bool, tuple[list[int], np.ndarray]]


class Pooled(NamedTuple):
    """What one scale keeps of each series."""

    words: np.ndarray  # (b, words × vocabulary): the share of steps that spell each word
    peaks: np.ndarray  # (b, kernels): the largest output
    sized_words: np.ndarray  # as `words`; empty for a scale without thresholds


class Scale:
    """The kernels of one dilation, on the series or on its slope."""

    def __init__(
        self, channels: int, dilation: int, on_slope: bool, words: int, sized: bool = False
    ) -> None:
        self.dilation, self.on_slope, self.words = dilation, on_slope, words
        self.stride = max(1, dilation // STEPS_PER_DILATION)
        self.reach = TAPS // 2 * dilation // self.stride  # half a kernel, in strides
        self.channels = np.zeros(min(channels, MAX_CHANNELS), np.int64)
        # Row `bit * words + word` gives that bit of that word.
        self.kernels = np.zeros((BITS * words, len(self.channels) * (TAPS - 1)), np.float32)
        count = sized * BITS * words // SIZED_BITS * SIZED_BITS
        self.thresholds = np.zeros((count, 1, 1), np.float32)

    def draw(self, channels: int, random: np.random.Generator) -> None:
        """Draw zero-sum kernels, on some of the series' `channels`."""
        count, width = len(self.kernels), len(self.channels)
        self.channels = random.permutation(channels)[:width]
        weights = random.standard_normal((count, 1, TAPS), np.float32)
        weights = unit(weights - weights.mean(axis=2, keepdims=True))
        # Even words read one channel; odd words read a channel per kernel, to see them jointly.
        word = np.arange(count) % self.words
        channel = np.where(word % 2 == 0, word // 2 % width, random.integers(width, size=count))
        reads = channel[:, None] == np.arange(width)
        self.kernels = (reads[:, :, None] * weights[:, :, 1:]).reshape(count, -1)

    def set_thresholds(self, x: np.ndarray, random: np.random.Generator) -> None:
        """Draw thresholds in proportion to what each kernel gives on the series `x`."""
        if len(self.thresholds):
            windows = self._windows(self._signal(x))
            windows = windows[:, :: 1 + windows.shape[1] // 4096]
            typical = np.abs(self.kernels[: len(self.thresholds)] @ windows).mean(axis=1)
            draws = random.standard_normal(len(typical), np.float32)
            self.thresholds = (THRESHOLD * draws * typical + FLAT)[:, None, None]

    def pool(self, x: np.ndarray, device: str = "cpu", sums: Sums | None = None) -> Pooled:
        """Of float32 series (b, channels, length). On a GPU, PyTorch stands in for NumPy."""
        xp = np if device == "cpu" else import_module("torch")
        arrays = self._signal(x, sums), self.kernels, self.thresholds[:, 0]
        signal, kernels, thresholds = (xp.asarray(array, device=device) for array in arrays)
        count, steps = len(x), signal.shape[1] - 2 * self.reach
        words, sized_words, peaks = [], [], []
        most = CACHED_OUTPUTS if xp is np else CACHED_OUTPUTS * 2**8
        for part in slices(steps, len(kernels) * count, most):
            outputs = kernels @ self._windows(
                signal[:, part.start : part.stop + 2 * self.reach], xp
            )
            peaks.append(xp.amax(outputs.reshape(len(kernels), -1, count), 1))
            words.append(_spell(outputs > FLAT, BITS, xp))
            if len(thresholds):
                sized_words.append(_spell(outputs[: len(thresholds)] > thresholds, SIZED_BITS, xp))
        highest = _on_cpu(xp.amax(xp.stack(peaks), 0).T, xp)
        sized = _shares(sized_words, count, 2**SIZED_BITS, xp) if sized_words else highest[:, :0]
        return Pooled(_shares(words, count, VOCABULARY, xp), highest, sized)

    def outputs(self, x: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        """Blocks (kernels, batch, steps), each with its place among the series."""
        steps = -(-x.shape[2] // self.stride)
        for part in slices(len(x), len(self.kernels) * steps, CACHED_OUTPUTS):
            outputs = self.kernels @ self._windows(self._signal(x[part]))
            yield part, outputs.reshape(len(outputs), steps, -1).mT

    def spell(self, outputs: np.ndarray) -> np.ndarray:
        """The words (batch, words, steps), as bytes."""
        return _spell(outputs > FLAT, BITS).reshape(-1, *outputs.shape[1:]).swapaxes(0, 1)

    def _signal(self, x: np.ndarray, sums: Sums | None = None) -> np.ndarray:
        """(channels, steps, b): what the taps read, with half a kernel of zeros at each end.

        Zeros, since repeating the end would turn one noisy value into a long feature.
        """
        sums, channels, length = {} if sums is None else sums, self.channels.tolist(), x.shape[2]

        def read() -> np.ndarray:
            own = x[:, channels]
            return np.diff(own, prepend=own[..., :1]) if self.on_slope else own

        if self.dilation == 1:
            taps = read()
        else:  # a tap reads the mean of the steps that it stands for
            if self.on_slope not in sums or sums[self.on_slope][0] != channels:
                sums[self.on_slope] = channels, _running_sums(read())
            centres, half = np.arange(0, length, self.stride), self.dilation // 2
            runs = np.maximum(centres - half, 0), np.minimum(centres + half, length)
            taps = _means(sums[self.on_slope][1], *runs).astype(x.dtype)
        signal = np.zeros((len(channels), taps.shape[2] + 2 * self.reach, len(x)), np.float32)
        signal[:, self.reach : -self.reach] = taps.transpose(1, 2, 0)
        return signal

    def _windows(self, signal: Any, xp: Any = np) -> Any:
        """(channels × 8, steps × b): each window less its first tap, so flat gives exactly zero."""
        steps, gap = signal.shape[1] - 2 * self.reach, self.dilation // self.stride
        shape = len(signal), TAPS - 1, steps, signal.shape[2]
        taps = xp.empty(shape, dtype=signal.dtype, device=signal.device)
        for tap in range(1, TAPS):
            xp.subtract(signal[:, tap * gap :][:, :steps], signal[:, :steps], out=taps[:, tap - 1])
        return taps.reshape(self.kernels.shape[1], -1)


def run_means(x: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The mean of each run of steps, along the last axis."""
    return _means(_running_sums(x), starts, ends).astype(x.dtype)


def _running_sums(x: np.ndarray) -> np.ndarray:
    return np.cumulative_sum(x, axis=-1, dtype=np.float64, include_initial=True)


def _means(sums: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    return (sums[..., ends] - sums[..., starts]) / (ends - starts)


def _on_cpu(array: Any, xp: Any) -> np.ndarray:
    return np.asarray(xp.asarray(array, device="cpu"))


def _spell(bits: Any, length: int, xp: Any = np) -> Any:
    """Bytes (words, steps) from bits (length × words, steps)."""
    *lower, words = bits.view(xp.uint8).reshape(length, len(bits) // length, -1)
    for bit in reversed(lower):
        words = words + words
        words += bit
    return words


def _shares(blocks: list[Any], count: int, vocabulary: int, xp: Any) -> np.ndarray:
    """(count, words × vocabulary), from blocks of words (words, steps × count)."""
    words = _on_cpu(xp.concatenate(blocks, 1), xp)
    columns = words.reshape(len(words), -1, count).transpose(2, 0, 1).astype(np.int32, order="C")
    steps = columns.shape[2]
    # A sparse matrix adds up repeated entries. Unlike `bincount`, it lets other threads run.
    starts = np.arange(0, columns.size + 1, steps, dtype=np.int32)
    entries = np.ones(columns.size, np.float32), columns.ravel(), starts
    shares = csr_array(entries, shape=(len(starts) - 1, vocabulary)).toarray()
    shares /= steps
    return shares.reshape(count, -1)
