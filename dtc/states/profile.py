"""What each block of a recording looks like: how often it spells each word."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn

from dtc.recipes.multiscale.words import BITS, TAPS, VOCABULARY, Scale

DILATIONS = (1, 2, 4, 8, 16)
WORDS = 16  # at each scale
MARGIN = (TAPS // 2 + 1) * DILATIONS[-1]  # the steps that a word reads on either side
CHUNK = 4096  # steps spelled at once
SAMPLE_PIECES, SAMPLE_STEPS = 64, 1024
RARE = 1e-3  # rarer words are weighted as if they had this share


class Profiler(nn.Module):
    """Word counts at several scales, folded into one vector for each block.

    Each kernel is compared with a threshold of its own, so that words see spread as well as
    shape. The scales share one vector, with random signs, which keeps distances as they were.
    """

    thresholds: Tensor  # (scales, kernels)
    weights: Tensor  # (scales, words, vocabulary)
    usual: Tensor  # the profile of the whole training recording, which is subtracted

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.scales = nn.ModuleList(
            Scale(channels, dilation, on_slope, WORDS)
            for dilation in DILATIONS
            for on_slope in (False, True)
        )
        self.register_buffer("thresholds", torch.zeros(len(self.scales), BITS * WORDS))
        self.register_buffer("weights", torch.zeros(len(self.scales), WORDS, VOCABULARY))
        self.register_buffer("usual", torch.zeros(WORDS * VOCABULARY))

    def fit(self, x: np.ndarray, seed: int) -> None:
        """Draw kernels and thresholds for `x` (channels, steps), and weigh the words."""
        generator = torch.Generator().manual_seed(seed)
        sample = _sample(x)
        piece = _with_margins(sample, 0, sample.shape[1])
        for scale, thresholds, weights in self._parts():
            scale.draw(len(x), generator)
            outputs = _outputs(scale, piece)
            steps = torch.randint(outputs.shape[2], (len(outputs), 1), generator=generator)
            thresholds.copy_(outputs[:, 0].gather(1, steps)[:, 0])
            words = scale.spell(outputs.sub_(thresholds[:, None, None]))[0]
            shares = _count(words, torch.zeros(1, dtype=torch.long), 1)[0] / words.shape[1]
            signs = torch.randn(shares.shape, generator=generator).sign()
            # A coarse scale has fewer independent words in a block, so its counts are noisier.
            variance = (shares + RARE) * scale.dilation
            weights.copy_(signs / (variance * WORDS * len(self.scales)).sqrt())
            self.usual += (weights * shares).flatten()

    def forward(self, x: np.ndarray, size: int) -> np.ndarray:
        """(blocks, features), for blocks of `size` steps. The last block may be shorter."""
        steps = x.shape[1]
        profiles = torch.zeros(-(-steps // size), WORDS, VOCABULARY)
        for start in range(0, steps, CHUNK):
            stop = min(start + CHUNK, steps)
            piece = _with_margins(x, start, stop)
            blocks = torch.arange(start, stop) // size - start // size
            part = profiles[start // size : (stop - 1) // size + 1]
            for scale, thresholds, weights in self._parts():
                words = scale.spell(_outputs(scale, piece).sub_(thresholds[:, None, None]))[0]
                if scale.stride > 1:
                    words = words.repeat_interleave(scale.stride, dim=1)
                part.addcmul_(_count(words[:, : stop - start], blocks, len(part)), weights)
        profiles[:-1] /= size
        profiles[-1] /= steps - size * (len(profiles) - 1)
        return profiles.flatten(1).sub_(self.usual).numpy()

    def _parts(self) -> Iterator[tuple[Scale, Tensor, Tensor]]:
        for scale, thresholds, weights in zip(
            self.scales, self.thresholds, self.weights, strict=True
        ):
            assert isinstance(scale, Scale)
            yield scale, thresholds, weights


def _sample(x: np.ndarray) -> np.ndarray:
    """All of a short recording, or pieces from all over a long one."""
    if x.shape[1] <= SAMPLE_PIECES * SAMPLE_STEPS:
        return x
    starts = np.linspace(0, x.shape[1] - SAMPLE_STEPS, SAMPLE_PIECES).astype(int)
    return x[:, (starts[:, None] + np.arange(SAMPLE_STEPS)).ravel()]


def _with_margins(x: np.ndarray, start: int, stop: int) -> Tensor:
    """The steps that the words from `start` to `stop` read, mirrored at the recording's ends."""
    first, last = max(0, start - MARGIN), min(x.shape[1], stop + MARGIN)
    missing = (first - start + MARGIN, stop + MARGIN - last)
    return torch.from_numpy(np.pad(x[:, first:last], ((0, 0), missing), mode="reflect"))[None]


def _outputs(scale: Scale, piece: Tensor) -> Tensor:
    """(kernels, 1, steps), without the margins."""
    ((_, outputs),) = scale.outputs(piece)
    margin = MARGIN // scale.stride
    return outputs[:, :, margin:-margin].contiguous()


def _count(words: Tensor, blocks: Tensor, n_blocks: int) -> Tensor:
    """(blocks, words, vocabulary), from the words (words, steps) and the block of each step."""
    cells = words + blocks * (WORDS * VOCABULARY)
    cells += torch.arange(WORDS)[:, None] * VOCABULARY
    counts = torch.bincount(cells.flatten(), minlength=n_blocks * WORDS * VOCABULARY)
    return counts.view(n_blocks, WORDS, VOCABULARY).float()
