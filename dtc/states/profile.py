"""What each block of a recording looks like: how often it spells each word."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

from dtc import storage
from dtc.features.parallel import in_parallel
from dtc.features.words import BITS, TAPS, VOCABULARY, Scale

DILATIONS = (1, 2, 4, 8, 16)
WORDS = 16  # at each scale
FEATURES = WORDS * VOCABULARY
MARGIN = (TAPS // 2 + 1) * DILATIONS[-1]  # the steps that a word reads on either side
CHUNK = 4096  # steps spelled at once
SAMPLE_PIECES, SAMPLE_STEPS = 32, 1024  # of a long recording, for thresholds and weights
RARE = 1e-3  # rarer words are weighted as if they had this share


@dataclass
class Profiler:
    """Word counts at several scales, folded into one vector for each block.

    Each kernel is compared with a threshold of its own, so that words see spread as well as
    shape. The scales share one vector, with random signs, which keeps distances as they were.
    """

    scales: list[Scale]
    thresholds: np.ndarray  # (scales, kernels)
    weights: np.ndarray  # (scales, words, vocabulary)
    usual: np.ndarray  # the profile of the whole training recording, which is subtracted

    @classmethod
    def fit(cls, x: np.ndarray, random: np.random.Generator) -> Self:
        """Draw kernels and thresholds for `x` (channels, steps), and weigh the words."""
        if x.shape[1] > SAMPLE_PIECES * SAMPLE_STEPS:
            starts = np.linspace(0, x.shape[1] - SAMPLE_STEPS, SAMPLE_PIECES).astype(int)
            x = x[:, (starts[:, None] + np.arange(SAMPLE_STEPS)).ravel()]
        piece, parts = _with_margins(x, 0, x.shape[1]), []
        for scale in (scales := _scales(len(x))):
            scale.draw(len(x), random)
            outputs = _outputs(scale, piece)
            steps = random.integers(outputs.shape[2], size=BITS * WORDS)
            thresholds = outputs[np.arange(len(steps)), 0, steps]
            shares = _count(scale, outputs, thresholds, np.zeros(x.shape[1], int))[0] / x.shape[1]
            # A coarse scale has fewer independent words in a block, so its counts are noisier.
            variance = (shares + RARE) * scale.dilation * WORDS * len(scales)
            parts.append((thresholds, random.choice([-1, 1], shares.shape) / variance**0.5, shares))
        thresholds, weights, shares = (np.array(part, "f") for part in zip(*parts, strict=True))
        return cls(scales, thresholds, weights, (weights * shares).sum(axis=0).ravel())

    def __call__(self, x: np.ndarray, size: int) -> np.ndarray:
        """(blocks, features), for blocks of `size` steps. The last block may be shorter."""
        steps = x.shape[1]
        profiles = np.zeros((-(-steps // size), WORDS, VOCABULARY), np.float32)

        def add(start: int) -> None:
            blocks = np.arange(start, min(start + CHUNK, steps)) // size
            piece = _with_margins(x, start, start + len(blocks))
            for scale, thresholds, weights in self._parts():
                counts = _count(scale, _outputs(scale, piece), thresholds, blocks - blocks[0])
                profiles[blocks[0] : blocks[-1] + 1] += counts * weights

        # Neighbouring chunks may share a block, so they never run side by side.
        for first in range(turns := 2 + size // CHUNK):
            in_parallel(add, range(first * CHUNK, steps, turns * CHUNK))
        profiles /= np.minimum(size, steps - size * np.arange(len(profiles)))[:, None, None]
        profiles -= self.usual.reshape(WORDS, VOCABULARY)
        return profiles.reshape(-1, FEATURES)

    def to_arrays(self) -> storage.Arrays:
        arrays = {"thresholds": self.thresholds, "weights": self.weights, "usual": self.usual}
        for index, scale in enumerate(self.scales):
            arrays[f"scales.{index}.channels"] = scale.channels
            arrays[f"scales.{index}.kernels"] = scale.kernels
        return arrays

    @classmethod
    def from_arrays(cls, arrays: storage.Arrays) -> Self:
        for index, scale in enumerate(scales := _scales(1)):
            scale.channels = arrays[f"scales.{index}.channels"]
            scale.kernels = arrays[f"scales.{index}.kernels"]
        return cls(scales, arrays["thresholds"], arrays["weights"], arrays["usual"])

    def _parts(self) -> Iterator[tuple[Scale, np.ndarray, np.ndarray]]:
        return zip(self.scales, self.thresholds, self.weights, strict=True)


def _scales(channels: int) -> list[Scale]:
    return [Scale(channels, *kind, WORDS) for kind in product(DILATIONS, (False, True))]


def _with_margins(x: np.ndarray, start: int, stop: int) -> np.ndarray:
    """The steps that the words from `start` to `stop` read, mirrored at the recording's ends."""
    first, last = max(0, start - MARGIN), min(x.shape[1], stop + MARGIN)
    missing = (first - start + MARGIN, stop + MARGIN - last)
    return np.pad(x[:, first:last], ((0, 0), missing), mode="reflect")[None]


def _outputs(scale: Scale, piece: np.ndarray) -> np.ndarray:
    """(kernels, 1, steps), without the margins."""
    ((_, outputs),) = scale.outputs(piece)
    return outputs[:, :, MARGIN // scale.stride : -(MARGIN // scale.stride)]


def _count(
    scale: Scale, outputs: np.ndarray, thresholds: np.ndarray, blocks: np.ndarray
) -> np.ndarray:
    """(blocks, words, vocabulary), given the block of each step."""
    words = scale.spell(outputs - thresholds[:, None, None])[0].repeat(scale.stride, axis=1)
    cells = words[:, : len(blocks)] + blocks * FEATURES
    cells += np.arange(WORDS)[:, None] * VOCABULARY
    counts = np.bincount(cells.ravel(), minlength=(blocks[-1] + 1) * FEATURES)
    return counts.reshape(-1, WORDS, VOCABULARY).astype(np.float32)
