"""What is wrong with real logs: fill values, gaps, spikes, uneven sampling, cycles and drifts."""

import re
from typing import NamedTuple

import numpy as np
from scipy import fft
from scipy.ndimage import median_filter, uniform_filter1d

from dtc.data.clock import elapsed
from dtc.states.blocks import block_means

FILL = re.compile(r"9{3,}(\.9+)?|3276[78]|65535|.*e\+3\d")  # as loggers write "no reading"
BRIDGED = 4  # times a channel's usual spacing: a gap up to this long is interpolated
LEAST_SHARE = 0.75  # of what the fullest channel covers; a patchier one would hide the others
RATES_DIFFER = 1.25  # the ratio of sampling steps at which rhythms no longer look alike
SPIKE = 3  # times a channel's range without spikes: values are clipped this far outside it
DITHERED = 0.25  # the share of steps at which a value moves, when rounding no longer shows
CYCLES_TRIED = 3


class Units(NamedTuple):
    """What brings each channel to a common scale, (channels,) each."""

    centre: np.ndarray
    spread: np.ndarray
    low: np.ndarray  # the bounds of a scaled value
    high: np.ndarray

    def scaled(self, x: np.ndarray) -> np.ndarray:
        scaled = np.empty(x.shape, np.float32)
        for out, channel, centre, spread, low, high in zip(scaled, x, *self, strict=True):
            out[:] = ((channel - centre) / spread).clip(low, high)
        return scaled


def units_of(x: np.ndarray) -> Units:
    """Each channel's median, and its usual distance from that. A few wild values move neither."""
    rows = []
    for channel in x:
        values = channel[~np.isnan(channel)]
        values = values if len(values) else np.zeros(1)
        values -= (centre := np.median(values))
        spread = np.median(np.abs(values[values != 0])) if values.any() else 1
        usual = median_filter(values, 5, mode="mirror") / spread
        reach = SPIKE * max(1, np.ptp(usual))
        rows.append((centre, spread, usual.min() - reach, usual.max() + reach))
    return Units(*np.array(rows).T)


def without_fills(x: np.ndarray) -> np.ndarray:
    """NaN for a value such as -9999, if it lies far outside the rest of its channel."""
    fills = np.zeros(x.shape, bool)
    for channel, found in zip(x, fills, strict=True):
        for extreme in (np.fmin.reduce(channel), np.fmax.reduce(channel)):
            if FILL.fullmatch(f"{abs(extreme):g}"):
                rest = channel[(channel != extreme) & ~found & ~np.isnan(channel)]
                if not len(rest) or np.abs(rest - extreme).min() > np.ptp(rest):
                    found |= channel == extreme
    return np.where(fills, np.nan, x) if fills.any() else x


def bridged(x: np.ndarray) -> np.ndarray:
    """With short gaps interpolated. A long one stays: filled, it would look like a state."""
    filled = x.copy() if np.isnan(x).any() else x
    for channel in filled:
        if 1 < len(seen := np.flatnonzero(~np.isnan(channel))) < len(channel):
            spacing = np.diff(seen)
            short = (spacing <= BRIDGED * np.median(spacing)).repeat(spacing)
            steps = seen[0] + np.flatnonzero(short)
            channel[steps] = np.interp(steps, seen, channel[seen])
    return filled


def full_channels(x: np.ndarray) -> np.ndarray:
    """The fullest channels, as many as have most of their steps in common."""
    order = np.isnan(x).sum(axis=1).argsort(kind="stable")
    common = np.logical_and.accumulate(~np.isnan(x)[order]).sum(axis=1)
    return np.sort(order[common >= LEAST_SHARE * common[0]])


def waits_of(times: np.ndarray) -> np.ndarray:
    """The time from each step to the next, in usual steps."""
    waits = np.diff(elapsed(times, times[0]))
    return waits / np.median(waits)


def even_steps(waits: np.ndarray, pace: float | None) -> tuple[np.ndarray, float]:
    """A mask of steps that come at one pace, and that pace: by default the slowest that lasts.

    Where a logger slows down, the same signal has another rhythm by the row.
    """
    local = median_filter(np.append(waits[0], waits), 25) if np.ptp(waits) else np.append(1, waits)
    pace = pace or float(np.quantile(local, 0.95))
    progress = np.where(local * RATES_DIFFER > pace, 1, local / pace).cumsum()
    return np.diff(np.ceil(progress - 1e-6), prepend=0) > 0, pace


def rounding(values: np.ndarray) -> float:
    """Half the resolution of a channel that creeps through many values one at a time, or else 0."""
    moves = np.abs(np.diff(values))
    if not len(moves := moves[moves > 0]):
        return 0
    creeps = np.median(moves) < 1.5 * moves.min() and np.ptp(values) > 3.5 * moves.min()
    # Where noise keeps it moving, the mean of a few values is not rounded at all.
    return float(creeps * moves.min() / 2 * max(0, 1 - len(moves) / len(values) / DITHERED))


def without_blips(values: np.ndarray) -> np.ndarray:
    """Less brief departures from a flat line, such as sparse counts, which have no shape."""
    flat = uniform_filter1d(np.diff(values, prepend=np.nan) == 0, 15, output="f") > 0.5
    return np.where(flat, median_filter(values, 9), values) if flat.any() else values


def steadied(values: np.ndarray) -> np.ndarray:
    """Less any smooth cycle and straight drift, which would hide the steps beneath them.

    A curve is taken out if that halves the usual change between blocks. The curve that fits a
    level which switches, however regularly, adds to that change between short blocks.
    """
    size = -(-len(values) // 2**14)
    means, padded = block_means(values, size), 8 * fft.next_fast_len(len(values) // size + 1)
    blocks = (np.arange(len(values), dtype=np.float32) - (size - 1) / 2) / size

    def take_out(curve: np.ndarray, span: float) -> None:
        nonlocal values, means
        rest = means - block_means(curve, size)
        new, old = (
            np.array([_usual_change(one, max(1, int(span / parts))) for parts in (8, 32)])
            for one in (rest, means)
        )
        if (new <= old).all() and (new < old / 2).any():
            values, means = values - curve, rest

    spectrum = fft.rfft(means - means.mean(), padded)[: padded // 16] * 2 / len(means)
    heights = np.abs(spectrum)
    peaks = 1 + np.flatnonzero((heights[1:-1] > heights[:-2]) & (heights[1:-1] > heights[2:]))
    peaks = peaks[peaks * len(means) > 2 * padded]  # two cycles at least
    for peak in peaks[np.argsort(-heights[peaks])[:CYCLES_TRIED]]:
        phases = float(2 * np.pi * peak / padded) * blocks + float(np.angle(spectrum[peak]))
        take_out(float(heights[peak]) * np.cos(phases), padded / peak)
    width = len(means) // 16
    slope = float(np.median(np.diff(block_means(means, width)))) / width
    take_out(slope * (blocks - len(means) / 2), len(means) / 2)
    return values


def _usual_change(values: np.ndarray, width: int) -> float:
    return float(np.median(np.abs(np.diff(block_means(values, width)))))
