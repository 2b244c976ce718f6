"""Whether a trace switches between two sides, at what threshold, and on what time scale."""

import math
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from dtc.states.blocks import block_means, run_edges

BLOCKS_PER_SCALE = 4
PENALTY = 0.75  # for a switch, in time scales spent clearly on the new side
PARTS = 8  # each side of a change is read in this many parts
SMOOTH = 0.6  # the sharpness of a sine or of noise, cut at its middle; a clean step has 1
SHARP = 0.75  # from here on, a trace switches
BRIEF = 0.8  # what briefer visits need, beside the others
CHANCE = 0.1  # the sharpness that the best place for a single change gains by luck
STRETCHES, STRETCH = 8, 1024  # so many, of so many blocks, are sampled from a long trace


class Switch(NamedTuple):
    """How a trace is put on two sides."""

    threshold: float
    reach: float  # a value this far from the threshold is clearly on its side
    scale: int  # in steps; a visit lasts longer than this

    @classmethod
    def between(cls, low: float, high: float, scale: int) -> Self:
        return cls(float(low + high) / 2, float(high - low) / 2, scale)

    def sides(self, trace: np.ndarray) -> np.ndarray:
        """True where the trace is on its high side."""
        size = _block(self.scale)
        blocks = self.block_sides(block_means(trace, size))
        edges = run_edges(blocks)
        first, cuts = blocks[edges[:-1]], edges[1:-1] * size
        # Within the blocks beside each change, single steps are looked at.
        near = trace.take(cuts[:, None] + np.arange(-size, size), mode="clip") - self.threshold
        cuts += (near.cumsum(axis=1) * np.where(first[1:, None], 1, -1)).argmin(axis=1) + 1 - size
        cuts = np.maximum.accumulate(cuts).clip(0, len(trace))
        return first.repeat(np.diff(cuts, prepend=0, append=len(trace)))

    def block_sides(self, means: np.ndarray) -> np.ndarray:
        evidence = ((means - self.threshold) / self.reach).clip(-1, 1)
        return viterbi(evidence, PENALTY * self.scale / _block(self.scale))


class Found(NamedTuple):
    switch: Switch
    sharpness: float  # less what chance may have added
    balance: float  # the entropy of the two sides, in bits


def best_switch(trace: np.ndarray, steps: np.ndarray, finest: int, noise: float) -> Found | None:
    """The switch that says the most, among time scales from `finest` up.

    `steps` are the trace's places in the recording, and `noise` is a change too small to count.
    """
    views = list(_views(trace, steps, finest))
    found = [
        (one, index)
        for index, (scale, means, places) in enumerate(views)
        for switch in _switches(means, scale)
        if (one := _judge(switch, means, places, noise))
    ]
    if not found:
        return None
    best, index = max(found, key=lambda pair: (pair[0].sharpness > SHARP, _merit(pair[0])))
    # A finer scale finds briefer visits. The finest is taken at which those are sharp.
    for scale, means, places in views[: index * (best.sharpness > SHARP)]:
        finer = best.switch._replace(scale=scale)
        sharp, spans = sharpness(means, finer.block_sides(means), places, noise)
        brief = sharp[spans * _block(scale) <= 2 * best.switch.scale]
        if not len(brief):  # noise may be only just too weak for one, so a margin is kept
            return best._replace(switch=finer._replace(scale=2 * scale))
        if overall(brief, np.ones(len(brief))) > BRIEF:
            return best._replace(switch=finer)
    return best


def _merit(found: Found) -> float:
    return found.balance * max(0.01, found.sharpness - SMOOTH)


def viterbi(evidence: np.ndarray, penalty: float) -> np.ndarray:
    """The sides with the most evidence for the high one, less `penalty` for each switch."""
    edges = run_edges(evidence > 0)  # the best path never switches within such a run
    # How far the best path that ends high leads the best that ends low, after each run.
    gains, lead = np.add.reduceat(evidence, edges[:-1]).tolist(), 0.0
    most, least = penalty, -penalty
    leads = np.array(
        [
            lead := gain + (most if lead > most else least if lead < least else lead)
            for gain in gains
        ]
    )
    # A lead of more than the penalty settles everything up to it.
    settled = np.append(np.flatnonzero(np.abs(leads[:-1]) > penalty), len(leads) - 1)
    return (leads[settled] > 0).repeat(np.diff(edges[settled + 1], prepend=0))


def sharpness(
    trace: np.ndarray, sides: np.ndarray, places: np.ndarray, noise: float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """For each change: jump / (jump + wander), and the length of the shorter visit beside it.

    That length is read on both sides, in `PARTS` parts. The jump is between the two middle parts,
    and the wander is the mean difference between neighbouring parts on the livelier side.
    """
    edges = run_edges(sides)
    cuts, lengths = edges[1:-1], edges[1:] - edges[:-1]
    spans = np.minimum(lengths[1:], lengths[:-1])
    part = np.maximum(1, spans / PARTS)
    marks = np.rint(cuts[:, None] + part[:, None] * np.arange(-PARTS, PARTS + 1)).astype(int)
    marks = marks.clip(edges[:-2, None], edges[2:, None])
    sums, widths = np.append(0, trace.cumsum())[marks], marks[:, 1:] - marks[:, :-1]
    means = (sums[:, 1:] - sums[:, :-1]) / np.maximum(widths, 1)
    real = widths[:, 1:] * widths[:, :-1] > 0
    rises = (means[:, 1:] - means[:, :-1]) * real * np.where(sides[cuts, None], 1, -1)
    before, after = (
        np.abs(rises[:, side]).sum(axis=1) / np.maximum(1, real[:, side].sum(axis=1))
        for side in (slice(PARTS - 1), slice(PARTS, None))
    )
    # A trace that drifts goes on drifting while the recording is in another state.
    away = places.take(cuts + 1, mode="clip") - places.take(cuts - 2, mode="clip") - 3
    drift = (rises.sum(axis=1) - rises[:, PARTS - 1]) / (2 * PARTS - 2)
    jump = np.maximum(0, rises[:, PARTS - 1] - np.maximum(0, drift) * np.maximum(0, away) / part)
    sharp = jump / (jump + np.maximum(before, after) + noise + 1e-9)
    # A spike has no inside to be steady in, and a join between two samples is no change.
    return np.where(spans < 3, SMOOTH, sharp)[away == away], spans[away == away]


def overall(sharp: np.ndarray, weights: np.ndarray) -> float:
    """The mean sharpness, less what chance may add to that of so few changes."""
    return float((weights @ sharp - CHANCE * np.linalg.norm(weights)) / max(1, weights.sum()))


def bits(*counts: float) -> float:
    """The length of the shortest code for a sequence with these counts of its symbols."""
    return sum(count * math.log2(sum(counts) / count) for count in counts if count)


def _block(scale: int) -> int:
    return max(1, scale // BLOCKS_PER_SCALE)


def _views(
    trace: np.ndarray, steps: np.ndarray, scale: int
) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Each time scale, with its blocks' means and places. Where samples join, a place is NaN."""
    scale = 2 ** (int(scale).bit_length() - 1)
    means, size = trace, 1
    while 8 * scale <= len(trace):
        means, size = block_means(means, _block(scale) // size), _block(scale)
        if (count := len(means) // STRETCH) < 2 * STRETCHES:
            yield scale, means.astype(float), steps[::size] / size
        else:
            # From the calmest stretch to the liveliest, which holds any rare visit.
            order = means[: count * STRETCH].reshape(count, -1).var(axis=1).argsort()
            chosen = np.sort(order[np.linspace(0, count - 1, STRETCHES).astype(int)])
            kept = (chosen[:, None] * STRETCH + np.arange(STRETCH)).ravel()
            joins = (kept + 4) % STRETCH < 8
            yield (
                scale,
                means[kept].astype(float),
                np.where(joins, np.nan, steps[kept * size] / size),
            )
        scale *= 2


def _switches(means: np.ndarray, scale: int) -> Iterator[Switch]:
    """At Otsu's threshold, and in the emptiest valley between the values if that is elsewhere."""
    width = scale // _block(scale)
    values = np.sort(np.convolve(means, np.ones(width) / width, "valid")[:: len(means) // 2000 | 1])
    if values[-1] - values[0] < 1e-6:
        return
    below, sums = np.arange(1, len(values)), values.cumsum()
    above = len(values) - below
    low, high = sums[:-1] / below, (sums[-1] - sums[:-1]) / above
    otsu = (below * above * (high - low) ** 2).argmax()
    yield Switch.between(low[otsu], high[otsu], scale)

    # The values around a place, against six times as many: in a valley they span as much.
    fewer = np.minimum(below, above)
    near, far = (values[below + n] - values[below - 1 - n] for n in (fewer // 10, fewer * 6 // 10))
    valley = ((near / (far + 1e-6) - 1 / 6) * np.sqrt(below * above) * (fewer >= 4)).argmax()
    low, high = (
        values[valley - fewer[valley] * 3 // 10],
        values[valley + 1 + fewer[valley] * 3 // 10],
    )
    if (
        high - low > 1e-6
        and abs(values.searchsorted((low + high) / 2) - otsu) > fewer[otsu] / 10 + 1
    ):
        yield Switch.between(low, high, scale)


def _judge(switch: Switch, means: np.ndarray, places: np.ndarray, noise: float) -> Found | None:
    sides, above = switch.block_sides(means), means > switch.threshold
    count, high = len(sides), int(sides.sum())
    if high in (0, count):
        return None
    # Coin tosses have clean runs too. Real visits shorten the code for which blocks are above.
    ups, agreed = int(above.sum()), int((above & sides).sum())
    given = bits(agreed, high - agreed) + bits(ups - agreed, count - high - ups + agreed)
    changes = len(run_edges(sides)) - 2
    lasting = given + bits(changes, count - changes) < bits(ups, count - ups)
    value = overall(*sharpness(means, sides, places, noise)) if lasting else 0
    return Found(switch, value, bits(high, count - high) / count)
