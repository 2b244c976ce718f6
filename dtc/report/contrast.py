"""How a cluster's members differ from the rest in one quantity: the one test behind every claim.

The gap is the share of the members that lie in some range of the quantity, less the share of the
rest that do. For the best open-ended range, that is the Kolmogorov-Smirnov statistic.
"""

from typing import NamedTuple

import numpy as np

from dtc.report.wording import percent

LEAST_GAP = 0.45  # that is worth a sentence
MOST_NAMED = 3  # values of a column, in one sentence


class Claim(NamedTuple):
    gap: float  # 0: the rest are no different; 1: none of the rest is like the members
    text: str
    alike: np.ndarray  # a mask of the series, members or not, that the claim describes


def excess(codes: np.ndarray, inside: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` codes, its share of the members less that of the rest. -1 is none."""
    own, rest = (
        np.bincount(codes[side] + 1, minlength=count + 1)[1:] / side.sum()
        for side in (inside, ~inside)
    )
    return own - rest


def best_run(gains: np.ndarray, circular: bool = False) -> np.ndarray:
    """The shortest run of places that has the greatest sum, in order."""
    sums = np.cumsum([0, *np.tile(gains - 1e-12, 1 + circular)])
    end = int((sums - np.minimum.accumulate(sums)).argmax())
    return np.arange(sums[: end + 1].argmin(), end) % len(gains)


def best_few(gains: np.ndarray) -> np.ndarray:
    """The few codes that gain the most, less any that adds little."""
    top = np.argsort(-gains, kind="stable")[:MOST_NAMED]
    return top[gains[top] > max(0, gains.max() / 8)]


def telling(gap: float, inside: np.ndarray, most: float = 0.9) -> bool:
    """Whether a gap is wide, and wider than chance gives to groups of these sizes.

    The second asks for no more than `most`, since a tiny cluster could never show it.
    """
    chance = 1.7 * np.sqrt(1 / inside.sum() + 1 / (~inside).sum())
    return gap >= max(LEAST_GAP, min(chance, most))


def shares(chosen: np.ndarray, inside: np.ndarray, words: str) -> str:
    """As in "89% fall on Sundays, against 2% of the rest." `chosen` is a mask of the series."""
    own, rest = chosen[inside].mean(), chosen[~inside].mean()
    first, second = "All" if own == 1 else percent(own), percent(rest) if rest else "none"
    return f"{first} {words}, against {second} of the rest."
