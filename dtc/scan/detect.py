"""Bipolar pulses in an unbroken run of B_N, found with the transient recipe's template bank.

Nothing is learned here. A score must mean the same on every day, or a quiet day would fill the
list with its least quiet minutes.
"""

from collections.abc import Iterator

import numpy as np
import torch
from scipy.ndimage import median_filter

from dtc.data.mms.field import Segment
from dtc.data.mms.grid import RATE
from dtc.recipes.transient.bank import TINY, Fits, clarity, fit_templates, widths_between
from dtc.scan.candidates import CANDIDATE, strongest_apart

MIN_SCORE = 1.0
MIN_PEAK_TO_PEAK = 3.0  # nT
# In steps. A pulse lasts four widths: from 3 s to 80 s.
WIDTHS = widths_between(0.75 * RATE, 21 * RATE)
BACKGROUND = 90 * RATE
BACKGROUND_WIDTHS = 12  # for pulses too wide for that
SPIKE = 7  # a median of this many steps removes one bad sample, at 8 Hz too
USUAL_HEIGHT = 4.0  # nT
FLOOR = 0.1  # nT, the magnetometer's accuracy: a calmer background makes no pulse clearer


def find_pulses(
    segment: Segment, min_score: float = MIN_SCORE, min_peak_to_peak: float = MIN_PEAK_TO_PEAK
) -> np.ndarray:
    """Candidates that do not overlap, best first."""
    b_n = median_filter(segment.b_lmn[:, 2].astype(float), SPIKE, mode="mirror")
    b_n -= b_n.mean()
    sums = np.pad(np.cumsum([b_n, b_n**2], axis=1), ((0, 0), (1, 0)))
    widths = [width for width in WIDTHS if 6 * width <= len(b_n)]
    parts = [np.empty(0, CANDIDATE)]
    for fits in fit_templates(torch.from_numpy(b_n)[None], "bipolar", widths):
        parts += _peaks(fits, _scores(fits, sums), min_score, segment)
    found = np.concatenate(parts)
    found = found[strongest_apart(found)]
    for row, centre in zip(found, np.searchsorted(segment.time, found["time"]), strict=True):
        reach = round(row["duration"] * RATE / 2)
        row["peak_to_peak"] = np.ptp(b_n[max(centre - reach, 0) : centre + reach + 1])
    return found[found["peak_to_peak"] >= min_peak_to_peak]


def _scores(fits: Fits, sums: np.ndarray) -> np.ndarray:
    """(widths, blocks): contrast with the surrounding field, times the root of the height."""
    width, length = fits.width.numpy(), sums.shape[1] - 1
    span = np.minimum(np.maximum(BACKGROUND, BACKGROUND_WIDTHS * width).astype(int), length)
    centre = np.arange(fits.height.shape[2]) * fits.block + fits.block // 2
    low = (centre - span // 2).clip(0, length - span)
    total, squares = sums[:, low + span] - sums[:, low]
    variance = (squares / span - (total / span) ** 2).clip(0) + FLOOR**2
    contrast = clarity(fits, torch.from_numpy(variance * span))[0].numpy() / np.sqrt(variance)
    size = np.sqrt(fits.height[0].numpy() / USUAL_HEIGHT)
    # Below 1 where the swing is partly a step, as at a crossing with an overshoot on each side.
    balance = (fits.height / fits.amplitude.abs().clamp_min(TINY))[0].sqrt().numpy()
    whole = (centre >= 2 * width) & (centre < length - 2 * width)  # not cut by a gap
    return contrast * (width / span) ** 0.25 * size * balance * whole


def _peaks(
    fits: Fits, scores: np.ndarray, min_score: float, segment: Segment
) -> Iterator[np.ndarray]:
    for width, score, amplitude in zip(fits.width, scores, fits.amplitude[0].numpy(), strict=True):
        inner = score[1:-1]
        blocks = 1 + np.flatnonzero(
            (inner >= min_score) & (inner > score[:-2]) & (inner >= score[2:])
        )
        centres = blocks * fits.block + fits.block // 2
        found = np.zeros(len(blocks), CANDIDATE)
        found["time"], found["position"] = segment.time[centres], segment.position[centres]
        found["duration"] = 4 * float(width) / RATE
        found["rising"], found["score"] = amplitude[blocks] > 0, score[blocks]
        yield found
