"""How often a background reaches a score by chance.

The background is turned into an hour of surrogate data with the same spectra and cross-spectra,
and the same quiet and lively minutes, but with random phases. The detector is run on that.
"""

from collections.abc import Iterator
from itertools import groupby

import numpy as np
from scipy.fft import irfft, rfft
from scipy.ndimage import median_filter, uniform_filter1d

from dtc.scan.detect import find_pulses
from dtc.scan.fits import Grid
from dtc.scan.limits import Limits
from dtc.scan.score import TINY

BACKGROUND = 1200  # s; they begin on the clock, so that neighbouring candidates share one
SURROGATE = 3600  # s
ALIKE = 1.5  # the most by which the fluctuations of backgrounds differ that share a surrogate
SWING_SECONDS = 2
LIVELY_SECONDS = 60
TAIL = 12  # the best chance scores, to which a power law is fitted for the rarer ones
LEAST_RATE = 0.01  # an hour. An hour of surrogate data cannot tell lower rates apart.


def chance_rates(grid: Grid, pulses: np.ndarray, limits: Limits) -> np.ndarray:
    """For each pulse, the chance candidates an hour that score as high in its background."""
    rates = np.empty(len(pulses))
    for start, seconds in _backgrounds(grid, pulses["centre"]):
        own = (pulses["centre"] >= start) & (pulses["centre"] < start + seconds)
        rng = np.random.default_rng(abs(int(start // BACKGROUND)))
        field = surrogate(_stretch(grid, start, seconds), grid.step, rng)
        random = Grid(0, grid.step, field.astype(np.float32), grid.narrowest)
        by_chance = _best_scores(random, pulses["score"][own], limits)
        rates[own] = _times_reached(pulses["score"][own], by_chance) * 3600 / SURROGATE
    return rates.clip(LEAST_RATE)


def _backgrounds(grid: Grid, centres: np.ndarray) -> Iterator[tuple[float, int]]:
    """The start and length of each. To save time, an hour that is lively throughout is one."""
    starts = np.unique(centres // BACKGROUND) * BACKGROUND
    for hour, thirds in groupby(starts, lambda start: start - start % SURROGATE):
        own = [(start, BACKGROUND) for start in thirds]
        levels = [np.median(_swings(_stretch(grid, *third), grid.step)[0]) for third in own]
        alike = len(own) > 2 and max(levels) < ALIKE * min(levels)
        yield from [(hour, SURROGATE)] if alike else own


def _stretch(grid: Grid, start: float, seconds: int) -> np.ndarray:
    """The field of this time; at an end of the data, as much as that from further in."""
    length = min(int(seconds / grid.step), grid.field.shape[1])
    first = min(int(grid.nearest(np.array(start))), grid.field.shape[1] - length)
    return grid.field[:, first : first + length]


def _swings(field: np.ndarray, step: float) -> tuple[np.ndarray, int]:
    """How far the field moves in every `SWING_SECONDS`, and how many steps those are."""
    stride = max(1, round(SWING_SECONDS / step))
    return np.linalg.norm(np.diff(field[:, ::stride]), axis=0) + TINY, stride


def surrogate(field: np.ndarray, step: float, rng: np.random.Generator) -> np.ndarray:
    """An hour of the background `field` (3, n), whose steps last `step` s, with random phases."""
    length = int(SURROGATE / step)
    mean = field.mean(axis=1, keepdims=True)
    # The ends are faded out, because a sudden end would add power at every frequency.
    inward = 1 - np.abs(np.linspace(-1, 1, field.shape[1]))
    taper = np.sin(np.pi / 2 * np.minimum(inward / 0.1, 1)) ** 2
    spectrum = rfft((field - mean) * taper, length)
    phases = np.exp(2j * np.pi * rng.random(spectrum.shape[1]))
    steady = irfft(spectrum * phases, length) * np.sqrt(length / (taper @ taper))
    return mean + steady * _liveliness(field, step, length)


def _liveliness(field: np.ndarray, step: float, length: int) -> np.ndarray:
    """How the fluctuations wax and wane, run back and forth to `length`, at a mean square of 1.

    Chance candidates crowd into the lively minutes, so a steady surrogate would give far too few.
    """
    swings, stride = _swings(field, step)
    span = max(1, round(LIVELY_SECONDS / step / stride))
    level = uniform_filter1d(median_filter(swings, span), span // 2 + 1)  # a median ignores events
    level = np.pad(level, (0, length // stride), mode="symmetric")
    level = np.interp(np.arange(length) / stride, np.arange(len(level)), level)
    return level / np.sqrt(np.square(level).mean())


def _best_scores(grid: Grid, scores: np.ndarray, limits: Limits) -> np.ndarray:
    """Best first, down to the least of `scores` and at least to the start of the tail."""
    # A low floor is slow. Where candidates are many, chance has its tail above them.
    lower = [1] * (len(scores) > TAIL) + [1.6, 3, 6, 20]
    for floor in scores.min() / np.array(lower):
        if len(by_chance := find_pulses(grid, floor, limits)["score"]) > TAIL:
            break
    return by_chance


def _times_reached(scores: np.ndarray, by_chance: np.ndarray) -> np.ndarray:
    if len(by_chance) <= TAIL:
        return np.zeros(len(scores))  # the background hardly reaches a twentieth of these scores
    start = by_chance[TAIL]
    tail = TAIL * (start / scores.clip(start)) ** (1 / np.log(by_chance[:TAIL] / start).mean())
    return np.where(scores > start, tail, np.searchsorted(-by_chance, -scores, side="right"))
