"""How a cluster's members differ from the rest in one quantity: the one test behind every claim.

The gap is the share of the members that lie in some range of the quantity, less the share of the
rest that do. For the best open-ended range, that is the Kolmogorov-Smirnov statistic.
`inside` is always a mask of the members.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from dtc.report.wording import numbers

LEAST_GAP = 0.45  # that is worth a sentence
MOSTLY = 0.6  # of a group must have a measure, for its median to speak for the group


class Claim(NamedTuple):
    gap: float  # 0: the rest are no different; 1: none of the rest is like the members
    text: str
    alike: np.ndarray  # a mask of the series, members or not, that the claim describes


def excess(codes: np.ndarray, inside: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` codes, its share of the members less that of the rest. -1 is none."""
    weights = np.where(inside, 1 / inside.sum(), -1 / (~inside).sum())
    return np.bincount(codes + 1, weights, count + 1)[1:]


def best_run(gains: np.ndarray, circular: bool = False) -> np.ndarray:
    """The shortest run of places that has the greatest sum, in order."""
    sums = np.cumsum([0, *np.tile(gains - 1e-12, 1 + circular)])
    end = int((sums - np.minimum.accumulate(sums)).argmax())
    return np.arange(sums[: end + 1].argmin(), end) % len(gains)


def telling(gap: float, inside: np.ndarray, most: float = np.inf) -> bool:
    """Whether a gap is wide, and wider than chance gives to groups of these sizes.

    The second asks for no more than `most`, where a tiny cluster is to be described too.
    """
    chance = 1.7 * np.sqrt(1 / inside.sum() + 1 / (~inside).sum())
    return gap >= max(LEAST_GAP, min(chance, most))


def medians(values: np.ndarray, inside: np.ndarray) -> list[float]:
    """The members', and the rest's. NaN for a side that mostly lacks a value."""
    sides = values[inside], values[~inside]
    return [np.nanmedian(own) if np.mean(~np.isnan(own)) >= MOSTLY else np.nan for own in sides]


def compare(
    values: np.ndarray,
    inside: np.ndarray,
    words: str,
    ranks: tuple[str, str] = ("lower", "higher"),
    spell: Callable[[float], str] | None = None,
    between: bool = True,
) -> Iterator[Claim]:
    """The members' median against the rest's, if they lie to one side or `between` others.

    In `words`, {own} stands for the members' median and {rank} for one of `ranks`.
    """
    own, rest = medians(values, inside)
    distinct, codes = np.unique(values, return_inverse=True)
    codes[np.isnan(values)] = -1
    gains = excess(codes, inside, len(distinct))
    order = np.arange(len(gains))[:: -1 if own > rest else 1]
    run, band = order[: gains[order].cumsum().argmax() + 1], best_run(gains)
    gap, wider = gains[run].sum(), gains[band].sum() * between
    first, second = map(spell, np.nan_to_num([own, rest])) if spell else numbers(own, rest)
    rank, ending = ranks[bool(own > rest)], f"against {second} for the rest"
    if np.isnan(rest):
        ending = "unlike many of the rest"
    elif wider > gap + 0.2 and telling(wider, inside):
        run, gap, rank, ending = band, wider, "middling", "with the rest on either side"
    elif first == second:
        return
    if telling(gap, inside, 0.9) and not np.isnan(own):
        text = f"{words.replace('{rank}', rank).replace('{own}', first)}, {ending}."
        yield Claim(0.8 * gap if run is band else gap, text, np.isin(codes, run))
