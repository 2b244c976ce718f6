"""Whether a person would name the two sides of a division apart, as states.

The constants were fitted together, on the recordings that docs/states.md lists.
"""

import math
from typing import NamedTuple

import numpy as np

from dtc.states.shapes import Halves
from dtc.states.switches import SHARP
from dtc.states.traces import WORDS

# A smooth cycle also parts into two sides, and like clockwork. That needs this much more sharpness.
CLOCKWORK, CLOCKWORK_LEVEL = 0.1, 0.02
IRREGULAR = 0.2  # the share by which successive cycles differ in length, once they are no rhythm
# A state is divided again only by a switch that is about as plain as the one that made it.
CERTAIN, FINER = 0.9, 0.8  # the sharpness that suffices for any level, and for the same level again
OTHER, LONE = 0.82, 0.1  # what other traces need, and how much more, shared among their changes
FAINTER = 0.4  # they also need this share of the first division's distance
FASTER = 6  # with this many times the changes of the coarser division, it is the state's own rhythm
# What nearest neighbours must show.
CHANCE, SHORT = 0.11, 4000  # the modularity of noise, and the steps under which it is higher
DRIFT = 4.7, 2.5  # the most that the signal may wander, for the first division and for others
CONTRAST_AFTER_WORDS, CONTRAST = 0.03, 2.4  # the least, by the kind of the coarser division


class Split(NamedTuple):
    """What is measured of a division."""

    trace: int
    level: bool  # whether the trace is a channel's level
    sharpness: float
    halves: Halves | None  # if nearest neighbours proposed it
    steps: int  # in the state that it divides
    changes: int
    regularity: float
    distance: float  # squared, between the two sides' words: about 1 if none is in common


def regularity(visits: np.ndarray) -> float:
    """1 if visits of these lengths come like clockwork, and 0 if they are few or irregular."""
    cycles = (visits[1:-2] + visits[2:-1])[::2]
    unevenness = np.median(np.abs(np.diff(np.log(cycles)))) if len(cycles) > 2 else 1
    return max(0, 1 - unevenness / IRREGULAR)


def counts(split: Split, first: Split | None = None, coarser: Split | None = None) -> bool:
    """`first` divided the whole recording, and `coarser` made the state that `split` divides."""
    if coarser and split.changes > FASTER * (coarser.changes + 1):
        return False
    if split.halves:
        return _shapes_differ(split, split.halves, coarser)
    sharpness, same = split.sharpness, coarser and coarser.trace == split.trace
    if sharpness <= SHARP + split.regularity * (CLOCKWORK_LEVEL if split.level else CLOCKWORK):
        return False
    if not first or (split.level and sharpness > (FINER if same else CERTAIN)):
        return True
    plain = sharpness > OTHER + LONE / split.changes or (same and split.trace == WORDS)
    return bool(plain) and split.distance > FAINTER * first.distance


def _shapes_differ(split: Split, halves: Halves, coarser: Split | None) -> bool:
    """Neither chance nor a drift explains the halves, and they are not faint beside the coarser."""
    chance = CHANCE * max(1, SHORT / split.steps) ** 0.3
    # A sharp change, or a large one, may lie amid more wandering.
    allowed = DRIFT[bool(coarser)] * math.exp(3.3 * (split.sharpness - SHARP))
    drift = (halves.crossing + 0.02) * (halves.wander + 0.1) ** 3
    if halves.modularity < chance or drift > allowed * split.distance**0.14:
        return False
    if not coarser:
        return True
    contrast = split.distance * math.exp(3.2 * halves.purity)
    contrast /= max(1, split.changes / coarser.changes) ** 2.6
    return contrast > (CONTRAST_AFTER_WORDS if coarser.trace == WORDS else CONTRAST)
