"""How often a signal repeats, by its autocorrelation, which a strong harmonic does not mislead."""

import numpy as np

from dtc.data.series import extent
from dtc.report.arithmetic import ratio, z_scored

LEAST_CORRELATION = 0.3  # of a signal with itself, one period later
NEARLY = 0.9  # of the highest peak: an earlier peak this high is the period, and that its multiple
FEWEST_CYCLES = 2.5


def periods(values: np.ndarray) -> np.ndarray:
    """The period in steps of each of (n, channels, length), or NaN where none stands out.

    The channels have an equal say, since one alone may swing twice in each repetition.
    """
    first, last, _ = extent(values)
    lengths, width = (last - first + 1)[:, None], values.shape[2]
    lags = np.arange(min(width, int(width / FEWEST_CYCLES) + 2))
    spectrum = np.fft.rfft(np.nan_to_num(z_scored(values)), 1 << (width + len(lags)).bit_length())
    sums = np.fft.irfft(np.square(np.abs(spectrum)).sum(axis=1))[:, lags]
    means = sums / np.maximum(lengths - lags, 1)
    curve = np.pad(ratio(means, means[:, :1]), [(0, 0), (1, 1)], constant_values=np.inf)
    before, here, after = curve[:, :-2], curve[:, 1:-1], curve[:, 2:]
    chance = np.maximum(LEAST_CORRELATION, 4 / np.sqrt(lengths * values.shape[1]))
    # A peak counts once the correlation has been negative, and if it is more than chance gives.
    peaks = (here > before) & (here >= after) & (np.minimum.accumulate(here, axis=1) < 0)
    peaks &= (here > chance) & (lags * FEWEST_CYCLES <= lengths)
    with np.errstate(invalid="ignore", divide="ignore"):  # the top of a parabola through the peak
        shifts = (before - after) / (2 * (before - 2 * here + after))
        heights = np.where(peaks, here - (before - after) * shifts / 4, 0)
    lag = (heights >= NEARLY * heights.max(axis=1, keepdims=True)).argmax(axis=1)
    return np.where(peaks.any(axis=1), lag + shifts[np.arange(len(lag)), lag], np.nan)
