"""Faster CPU forms of the autoencoder's costly layers, equal in values and gradients."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

CACHE_STEPS = 8192  # so many steps of responses stay in the processor's cache

aten = torch.ops.aten


def pooled_convolution(padded: Tensor, weight: Tensor, pool: int) -> Tensor:
    """Convolve (b, channels, length + width - 1) and max-pool, giving (b, steps, filters)."""
    patches = padded.unfold(2, weight.shape[2], 1).transpose(1, 2).flatten(2).contiguous()
    return _PooledProduct.apply(patches, weight.flatten(1), pool)


class _PooledProduct(torch.autograd.Function):
    """Never holds all responses at once, and sends gradients through the pooled winners alone.

    It is the first layer, so the input gets no gradient.
    """

    @staticmethod
    def forward(ctx: Any, patches: Tensor, weight: Tensor, pool: int) -> Tensor:
        batch, length, _ = patches.shape
        maxima, places = [], []
        for chunk in patches.split(max(1, CACHE_STEPS // length)):
            responses = (chunk @ weight.T)[:, None].permute(0, 3, 1, 2)  # channels last
            best, place = F.max_pool2d(responses, (1, pool), ceil_mode=True, return_indices=True)
            maxima.append(best[:, :, 0].mT)
            places.append(place[:, :, 0].mT)
        winners = torch.cat(places).add_(length * torch.arange(batch)[:, None, None])
        ctx.save_for_backward(patches.flatten(0, 1), winners.flatten(0, 1))
        return torch.cat(maxima)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[None, Tensor, None]:
        patches, winners = ctx.saved_tensors
        # A filter's gradient is the sum of its winning patches, each times its output's gradient.
        shares = grad.flatten(0, 1).T.contiguous()
        bags = winners.T.contiguous()
        return None, F.embedding_bag(bags, patches, mode="sum", per_sample_weights=shares), None


def summed_bilstm(x: Tensor, lstm: nn.LSTM) -> Tensor:
    """Run a one-layer bidirectional `lstm` over (b, steps, inputs), and add its two directions."""
    directions = [
        torch.cat([w_input, w_hidden, (b_input + b_hidden)[:, None]], dim=1)
        for w_input, w_hidden, b_input, b_hidden in lstm.all_weights
    ]
    i, f, g, o = torch.stack(directions).chunk(4, dim=1)
    return _SummedBiLSTM.apply(x.permute(1, 2, 0), torch.cat([i, f, o, g], dim=1)).permute(2, 0, 1)


class _SummedBiLSTM(torch.autograd.Function):
    """Both directions advance together, by one matrix product a step.

    The batch is the last axis, so each gate is a contiguous block. `x` is (steps, inputs, b) and
    `weight` is (2, 4 × hidden, inputs + hidden + 1): gates i, f, o, g over input, state and bias.
    """

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor) -> Tensor:
        steps, inputs, batch = x.shape
        hidden = weight.shape[1] // 4
        # One allocation, which the allocator reuses; several would be paged in anew at every call.
        sizes = [weight.shape[2], 4 * hidden, hidden, hidden]
        memory = x.new_empty((steps + 1) * 2 * sum(sizes) * batch)
        feeds, gates, cells, squashed = (
            part.view(steps + 1, 2, -1, batch)
            for part in memory.split([(steps + 1) * 2 * size * batch for size in sizes])
        )
        states = feeds[:, :, inputs:-1]
        feeds[:-1, 0, :inputs] = x
        feeds[:-1, 1, :inputs] = feeds[:-1, 0, :inputs].flip(0)
        feeds[:, :, -1] = 1
        states[0] = cells[0] = 0
        # tanh(a) = 2 sigmoid(2a) - 1, and sigmoid is three times as fast. Cells are kept doubled.
        doubled = torch.cat([weight[:, :-hidden], 2 * weight[:, -hidden:]], dim=1)
        minus_one = x.new_full((), -1)
        views = (feeds, gates, *gates.chunk(4, dim=2), cells, cells[1:], squashed, states[1:])
        ctx.steps = list(zip(*(view.unbind() for view in views), strict=False))
        for feed, gate, i, f, o, g, before, cell, tanh_cell, state in ctx.steps:
            torch.bmm(doubled, feed, out=gate).sigmoid_()
            torch.add(minus_one, g, alpha=2, out=g)
            torch.mul(f, before, out=cell).addcmul_(i, g, value=2)
            torch.add(minus_one, torch.sigmoid(cell, out=tanh_cell), alpha=2, out=tanh_cell)
            torch.mul(o, tanh_cell, out=state)
        ctx.save_for_backward(weight)
        return states[1:, 1].flip(0).add_(states[1:, 0])

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor]:
        (weight,) = ctx.saved_tensors
        steps, hidden, batch = grad.shape
        inputs = weight.shape[2] - hidden - 1
        # The doubled cells double the forget gate's gradient: the products below take that out.
        halving = grad.new_tensor([1, 0.5, 1, 1]).repeat_interleave(hidden)
        transposed = (weight[:, :, :-1].mT * halving).contiguous()
        grad = grad.contiguous()
        d_outputs = torch.stack([grad, grad.flip(0)], dim=1).unbind()
        d_inputs = grad.new_empty(steps, 2, inputs, batch)
        d_weight = grad.new_zeros(weight.mT.shape)
        d_feed = grad.new_zeros(2, inputs + hidden, batch)
        d_input, d_state = d_feed.split([inputs, hidden], dim=1)
        d_cell = grad.new_zeros(2, hidden, batch)
        d_gate = grad.new_empty(2, 4 * hidden, batch)
        d_i, d_f, d_o, d_g = d_gate.chunk(4, dim=1)
        d_sigmoids = d_gate[:, :-hidden]
        sigmoid_backward, tanh_backward = (
            aten.sigmoid_backward.grad_input,
            aten.tanh_backward.default,
        )
        history = zip(ctx.steps, d_outputs, d_inputs.unbind(), strict=True)
        for step, d_output, d_step_input in reversed(list(history)):
            feed, gate, i, f, o, g, before, _, tanh_cell, _ = step
            d_state += d_output
            d_cell.addcmul_(d_state, tanh_backward(o, tanh_cell))
            torch.mul(d_cell, g, out=d_i)
            torch.mul(d_cell, before, out=d_f)
            torch.mul(d_state, tanh_cell, out=d_o)
            sigmoid_backward(d_sigmoids, gate[:, :-hidden], grad_input=d_sigmoids)
            torch.mul(d_cell, tanh_backward(i, g), out=d_g)
            d_cell *= f
            d_weight.baddbmm_(feed, d_gate.mT)
            torch.bmm(transposed, d_gate, out=d_feed)
            d_step_input.copy_(d_input)
        return d_inputs[:, 1].flip(0).add_(d_inputs[:, 0]), (d_weight * halving).mT


def summed_unit_bilstm(x: Tensor, lstm: nn.LSTM) -> Tensor:
    """The same for an `lstm` of one unit, giving (b, steps).

    Its cost is all in the number of calls. So the inputs are projected at once, and the two
    directions run side by side as the two units of a single, one-way LSTM.
    """
    # Each is (4 gates × 2 directions, ...), the order that a two-unit LSTM expects.
    w_input, w_hidden, b_input, b_hidden = (
        torch.stack(pair, dim=1).flatten(0, 1) for pair in zip(*lstm.all_weights, strict=True)
    )
    projected = F.linear(x.transpose(0, 1), w_input)  # (steps, b, 8)
    is_forward = torch.arange(8) % 2 == 0
    feed = torch.where(is_forward, projected, projected.flip(0))
    weights = [torch.eye(8, dtype=x.dtype), w_hidden * torch.eye(2).repeat(4, 1), b_input, b_hidden]
    start = x.new_zeros(1, len(x), 2)
    states = torch.lstm(feed, (start, start), weights, True, 1, 0.0, True, False, False)[0]
    return (states[..., 0] + states[..., 1].flip(0)).T
