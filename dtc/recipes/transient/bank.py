"""A bank of pulse templates, fitted by least squares at every time and width.

Wide templates run on block means of the series, so the cost is linear in its length.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import avg_pool1d, conv1d, pad

# Each is a function of (time - centre) / width.
SHAPES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "bipolar": lambda u: u * np.exp((1 - u**2) / 2),
    "bump": lambda u: np.exp(-(u**2)),
}
WIDTHS_PER_OCTAVE = 3
REACH = 4.0  # a template spans this many widths either side of its centre
BLOCKS_PER_WIDTH = 4  # at least: so a pulse's place among the blocks hardly changes its fit
MAX_SHARE = 0.98
TINY = 1e-12


class Fits(NamedTuple):
    """The templates of one block size. Tensors are (rows, widths, blocks)."""

    block: int  # steps
    width: Tensor  # (widths, 1), in steps
    amplitude: Tensor  # signed
    height: Tensor  # the amplitude that both halves show, each against its own side's baseline
    energy: Tensor  # the sum of squares that the template explains
    match: Tensor  # its share of the variance within the template's reach


def widths_between(narrowest: float, widest: float) -> list[float]:
    """The bank's widths in this range, in steps; never none."""
    first = max(0, int(np.ceil(WIDTHS_PER_OCTAVE * np.log2(narrowest))))
    last = max(first, int(WIDTHS_PER_OCTAVE * np.log2(widest)))
    return [2 ** (step / WIDTHS_PER_OCTAVE) for step in range(first, last + 1)]


def fit_templates(x: Tensor, shape: str, widths: list[float]) -> Iterator[Fits]:
    """Fit `shape` to x (rows, length), from the narrowest width to the widest."""
    x, size = x[:, None], 1
    for block, group in groupby(widths, _block_size):
        while size < block:
            x, size = avg_pool1d(x, 2, ceil_mode=True), 2 * size
        own = tuple(width / block for width in group)
        kernels, norms, counts = (x.new_tensor(part) for part in _kernels(shape, own))
        padded = pad(x, (kernels.shape[-1] // 2,) * 2, mode="replicate")
        amplitude, left, right, mean = conv1d(padded, kernels).chunk(4, dim=1)
        variance = conv1d(padded.square(), kernels[-len(own) :]).addcmul_(mean, mean, value=-1)
        sign = amplitude.sign()
        height = torch.minimum(left * sign, right * sign).clamp_min_(0).minimum(amplitude.abs())
        energy = amplitude.square().mul_(norms)
        match = (energy / variance.mul_(counts).clamp_min_(TINY)).clamp_max_(1)
        width = x.new_tensor(own)[:, None] * block
        yield Fits(block, width, amplitude, height, energy.mul_(block), match)


def clarity(fits: Fits, squares: Tensor | float) -> Tensor:
    """How cleanly each template fits, in a window whose centred sum of squares is `squares`.

    It is the height, times the match, over the share of the window's variance that is left. A step
    has no lobes and a spike only one, so a bipolar template finds no height in either.
    """
    share = (fits.energy / squares).minimum(fits.match).clamp_max_(MAX_SHARE)
    return (fits.height * fits.match).div_(share.neg_().add_(1))


def _block_size(width: float) -> int:
    return 2 ** max(0, int(np.log2(width / BLOCKS_PER_WIDTH) + 1e-9))


@cache
def _kernels(shape: str, widths: tuple[float, ...]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Filters for the amplitude, its two halves and the local mean; template norms; spans."""
    half = int(REACH * widths[-1])
    u = np.arange(-half, half + 1) / np.array(widths)[:, None]
    inside = np.abs(u) <= REACH
    counts = inside.sum(axis=1, keepdims=True)
    template = SHAPES[shape](u) * inside
    centred = template - inside * template.sum(axis=1, keepdims=True) / counts
    norms = np.square(centred).sum(axis=1, keepdims=True)
    halves = []
    for outward in (-u, u):
        part = template * (outward >= 0)
        baseline = np.exp(-np.square(outward - 0.8 * REACH)) * inside
        baseline *= part.sum(axis=1, keepdims=True) / baseline.sum(axis=1, keepdims=True)
        halves.append((part - baseline) / np.square(part).sum(axis=1, keepdims=True))
    return np.concatenate([centred / norms, *halves, inside / counts])[:, None], norms, counts
