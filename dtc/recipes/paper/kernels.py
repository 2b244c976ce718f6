"""Faster CPU forms of the autoencoder's costly layers, equal in values and gradients."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

CACHE_STEPS = 8192  # the filters' responses to this many steps fit in the processor's cache


def keep_freed_memory() -> None:
    """Stop glibc from returning large blocks to the system, to be paged in again at every step.

    It keeps blocks up to the size of the largest one freed so far, and 32 MB at most: see
    M_MMAP_THRESHOLD in mallopt(3). This block is never touched, and is freed at once.
    """
    torch.empty(31 * 2**20, dtype=torch.uint8)


def pooled_convolution(padded: Tensor, weight: Tensor, pool: int) -> Tensor:
    """Convolve (b, channels, length + width - 1) and max-pool, giving (b, steps, filters)."""
    return _PooledConvolution.apply(padded, weight, pool)


class _PooledConvolution(torch.autograd.Function):
    """Never holds all responses at once, and sends gradients through the pooled winners alone.

    It is the first layer, so the input gets no gradient.
    """

    @staticmethod
    def forward(ctx: Any, padded: Tensor, weight: Tensor, pool: int) -> Tensor:
        images, filters = (
            x[:, :, None].to(memory_format=torch.channels_last) for x in (padded, weight)
        )
        maxima, places = [], []
        for chunk in images.split(max(1, CACHE_STEPS // padded.shape[2])):
            responses = F.conv2d(chunk, filters)
            best, place = F.max_pool2d(responses, (1, pool), ceil_mode=True, return_indices=True)
            maxima.append(best[:, :, 0].mT)
            places.append(place[:, :, 0].mT)
        ctx.save_for_backward(padded, torch.cat(places))
        ctx.shape = weight.shape
        return torch.cat(maxima)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor, None]:
        padded, places = ctx.saved_tensors
        patches = padded.unfold(2, ctx.shape[2], 1).transpose(1, 2).flatten(2)
        batch, length, _ = patches.shape
        winners = places + length * torch.arange(batch)[:, None, None]
        # A filter's gradient is the sum of its winning patches, each times its output's gradient.
        bags, shares = (x.flatten(0, 1).T.contiguous() for x in (winners, grad))
        rows = patches.flatten(0, 1).contiguous()
        sums = F.embedding_bag(bags, rows, mode="sum", per_sample_weights=shares)
        return None, sums.view(ctx.shape), None


def summed_unit_bilstm(x: Tensor, lstm: nn.LSTM) -> Tensor:
    """Run a bidirectional `lstm` of one unit, and add its two directions, giving (b, steps).

    So small a layer's time goes on calls, not on arithmetic. So the inputs are projected at once,
    and the two directions run side by side as the two units of a single, one-way LSTM.
    """
    # Each is (4 gates × 2 directions, ...), the order that a two-unit LSTM expects.
    w_input, w_hidden, b_input, b_hidden = (
        torch.stack(pair, dim=1).flatten(0, 1) for pair in zip(*lstm.all_weights, strict=True)
    )
    # Without the copy, the rounding of a series depends on its place in the batch.
    projected = F.linear(x.contiguous().transpose(0, 1), w_input)  # (steps, b, 8)
    is_forward = torch.arange(8) % 2 == 0
    feed = torch.where(is_forward, projected, projected.flip(0))
    weights = [torch.eye(8, dtype=x.dtype), w_hidden * torch.eye(2).repeat(4, 1), b_input, b_hidden]
    start = x.new_zeros(1, len(x), 2)
    states = torch.lstm(feed, (start, start), weights, True, 1, 0.0, True, False, False)[0]
    return (states[..., 0] + states[..., 1].flip(0)).T
