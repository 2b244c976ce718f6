"""Sharp changes: steady before, steady after, and far apart."""

from collections.abc import Iterator

import numpy as np
from scipy.signal import find_peaks

from dtc.data.series import slices
from dtc.states.blocks import Means, Proposal, squared

PLACES = 4  # tried within one width
GROWTH = 1.5  # from one width to the next
ROUNDING = 1e-6  # a smaller squared jump is no jump


def sharp_changes(
    means: Means, shortest: int, ratio: float, rarity: float = 0
) -> Iterator[Proposal]:
    """The changes that each width sees, from `shortest` blocks up.

    The squared jump between the stretches on either side must be `ratio` times that between the
    halves of either stretch, plus `rarity` times what is usual between such halves anywhere.
    """
    hop = max(1, round(shortest / PLACES))
    while 2 * (width := hop * PLACES) <= len(means):
        jump, halves = (_jumps(means.sums[::hop], n) / hop**2 for n in (PLACES, PLACES // 2))
        bar = ratio * np.maximum(halves[:-PLACES], halves[PLACES:]) + rarity * np.median(halves)
        peaks = find_peaks(np.r_[0, jump, 0], distance=PLACES)[0] - 1
        places = (peaks[jump[peaks] > bar[peaks] + ROUNDING] + PLACES) * hop
        cuts = [_best_cut(means, place, width, hop) for place in places]
        yield Proposal(np.array(cuts, int), max(shortest, width - hop))
        hop = max(hop + 1, round(hop * GROWTH))


def _jumps(sums: np.ndarray, width: int) -> np.ndarray:
    """The squared difference between the means of `width` rows before and after each place."""
    before, at, after = sums[: -2 * width], sums[width:-width], sums[2 * width :]
    parts = slices(len(at), at.shape[1], 2**16)
    return np.concatenate([squared(before[i] + after[i] - 2 * at[i]) for i in parts]) / width**2


def _best_cut(means: Means, near: int, width: int, reach: int) -> int:
    before, after = means.between(np.array([near - width, near, near + width]))
    return near - reach + parting(means.sums[near - reach : near + reach + 1], before, after)


def parting(sums: np.ndarray, before: np.ndarray, after: np.ndarray) -> int:
    """How many rows lie on the side of `before`, given their running sums."""
    towards = before - after
    return int(np.argmax(sums @ towards - np.arange(len(sums)) * (towards @ (before + after) / 2)))
