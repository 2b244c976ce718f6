"""Dividing a recording in two where a trace switches, and then each part again."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dtc.states import shapes, switches
from dtc.states.blocks import held, run_edges
from dtc.states.judging import FAINTER, FASTER, Split, counts, regularity
from dtc.states.profile import FEATURES, MARGIN
from dtc.states.switches import SHARP, SMOOTH, Switch, best_switch, bits
from dtc.states.traces import FEWEST_STEPS, WORDS, Traces

MOST_FOUND = 50  # states, when their number is left open
ROUGH_SCALE, WORD_SCALE = 8, 64  # the fewest steps over which roughness and words are read
INDIRECT, PURE = 0.4, 0.3  # what other traces' sharpness, and purity, weigh beside a level's
WORD_NOISE = 0.008  # a change in a direction among the words that may come from where blocks fall
NO_DIRECTION, NO_WALLS = np.zeros(FEATURES, np.float32), np.empty(0, int)


class Division(NamedTuple):
    """What divides one state in two. The high side becomes a new state."""

    state: int
    trace: int
    direction: np.ndarray  # among the words, if that is the trace
    switch: Switch

    def make(self, labels: np.ndarray, new: int, traces: Traces, min_steps: int) -> None:
        """Give the high side the label `new`, in place."""
        steps = np.flatnonzero(labels == self.state)
        labels[steps[self.sides(traces, steps, min_steps)]] = new

    def sides(self, traces: Traces, steps: np.ndarray, min_steps: int) -> np.ndarray:
        """For the state's `steps`. Where the trace is blank, they stay on the last side seen."""
        trace = traces.trace(self.trace, self.direction)[steps]
        if not (seen := ~np.isnan(trace)).any():
            return np.zeros(len(steps), bool)
        sides = held(self.switch.sides(trace[seen]), seen)
        # A change just beside a gap, or the end of a visit, happened there.
        returns = np.flatnonzero(np.diff(steps) > 1) + 1
        gaps = steps.searchsorted(traces.observed.seams.astype(steps.dtype))
        sides = without_slivers(sides, self.switch.scale, np.append(returns, gaps))
        return without_slivers(sides, min_steps, returns)


class Proposal(NamedTuple):
    division: Division
    sharpness: float
    halves: shapes.Halves | None = None  # if nearest neighbours made it


class Offer(NamedTuple):
    """A division, and what comes of making it."""

    division: Division
    split: Split
    rank: tuple[bool, float]  # whether it counts with the number left open; its weight


def divide(
    traces: Traces, n_states: int | None, min_steps: int
) -> tuple[list[Division], np.ndarray]:
    """The divisions in the order in which they were made, and the state of each step.

    Those that count come first, whatever `n_states` is, so more states always divide fewer.
    """
    labels = np.zeros(traces.observed.x.shape[1], np.int16)
    made: list[Offer] = []
    best: dict[int, Offer] = {}
    new = [0]
    while len(made) + 1 < (n_states or MOST_FOUND):
        for state in new:
            steps = np.flatnonzero(labels == state).astype(np.int32)
            if offers := list(_offers(traces, state, steps, min_steps, made, bool(n_states))):
                best[state] = _best(offers)
        if not best:
            break
        made.append(best.pop(max(best, key=lambda state: best[state].rank)))
        division = made[-1].division
        division.make(labels, len(made), traces, min_steps)
        new = [division.state, len(made)]
    return [offer.division for offer in made], labels


def without_slivers(sides: np.ndarray, shortest: int, walls: np.ndarray = NO_WALLS) -> np.ndarray:
    """Runs of under `shortest` steps join their neighbours, briefest first, but not over a wall."""
    while shortest > 1:
        changes = np.setdiff1d(run_edges(sides)[1:-1], walls)
        edges = np.union1d(changes, np.append(walls, [0, len(sides)]))
        lengths, free = np.diff(edges), np.isin(edges, changes)
        order = np.where((lengths < shortest) & (free[1:] | free[:-1]), lengths, np.inf)
        order = np.concatenate([[np.inf], order + np.arange(len(order)) % 2 / 2, [np.inf]])
        joining = (order[1:-1] < order[:-2]) & (order[1:-1] < order[2:])
        if not joining.any():
            break
        sides = sides ^ joining.repeat(lengths)
    return sides


def _best(offers: list[Offer]) -> Offer:
    """A level that switches comes before anything that parts the words far less than it does.

    But one that is blunter than a far slower change of shape is only the rhythm of those shapes.
    """
    for slow in [one.split for one in offers if one.rank[0] and one.split.halves]:
        most, least = FASTER * (slow.changes + 1), slow.sharpness
        offers = [one for one in offers if one.split.changes <= most or one.split.sharpness > least]
    plainest = max((o.split.distance for o in offers if o.rank[0] and o.split.level), default=0)
    rivals = (one for one in offers if one.split.level or one.split.distance >= FAINTER * plainest)
    return max(rivals, key=lambda one: one.rank)


def _offers(
    traces: Traces, state: int, steps: np.ndarray, min_steps: int, made: list[Offer], forced: bool
) -> Iterator[Offer]:
    """Those that count and, if the number of states is `forced`, the others too."""
    # The blocks of words that the state holds, and where among its steps each one's middle is.
    places = steps.searchsorted(traces.middles.astype(steps.dtype))
    own = np.flatnonzero(steps.take(places, mode="clip") == traces.middles)
    words = traces.words[own]
    words -= words.sum(axis=0) / max(1, len(own))
    # The words of brief visits tell only what came before and after them.
    brief = len(steps) < 2 * MARGIN * np.count_nonzero(np.diff(steps) > 1)
    by_words = () if brief or traces.smooth else _by_words(traces, state, own, words, min_steps)
    coarser = [one for new, one in enumerate(made, 1) if state in (new, one.division.state)][-1:]
    before = [one.split for one in made[:1] + coarser]
    for division, sharpness, halves in [*_by_channels(traces, state, steps, min_steps), *by_words]:
        if not (halves or forced or sharpness > SHARP):
            continue
        sides = division.sides(traces, steps, min_steps)
        if len(visits := np.diff(run_edges(sides))) < 2:
            continue
        high, level = sides[places[own]], traces.is_level(division.trace)
        apart = (high / max(1, high.sum()) - ~high / max(1, (~high).sum())).astype("f") @ words
        about = len(steps), len(visits) - 1, regularity(visits), float(apart @ apart)
        split = Split(division.trace, level, sharpness, halves, *about)
        clarity = (sharpness - SMOOTH) * (1 if level else INDIRECT)
        weight = bits(*np.bincount(sides)) * max(0.01, PURE * halves.purity if halves else clarity)
        if all(one.rank[0] for one in coarser) and counts(split, *before):
            yield Offer(division, split, (True, weight))
        elif forced:
            yield Offer(division, split, (False, weight * split.distance**0.5))


def _by_channels(
    traces: Traces, state: int, steps: np.ndarray, min_steps: int
) -> Iterator[Proposal]:
    for number in range(len(traces)):
        trace = traces.trace(number)[steps]
        if (seen := ~np.isnan(trace)).sum() >= FEWEST_STEPS:
            finest = max(min_steps // 8, 1 if traces.is_level(number) else ROUGH_SCALE)
            if found := best_switch(trace[seen], steps[seen], finest, traces.noise[number]):
                yield Proposal(Division(state, number, NO_DIRECTION, found.switch), found.sharpness)


def _by_words(
    traces: Traces, state: int, own: np.ndarray, words: np.ndarray, min_steps: int
) -> Iterator[Proposal]:
    """`words` are those of the state's `own` blocks, less their mean."""
    size, count = traces.size, len(own)
    sums = np.cumulative_sum(words, axis=0, include_initial=True)

    def division(direction: np.ndarray, switch: Switch) -> Division:
        return Division(state, WORDS, direction, switch._replace(scale=switch.scale * size))

    # Many or brief visits show along the main directions of change.
    width = max(2, WORD_SCALE // size)
    while 24 * width <= count:
        for direction in shapes.main_directions(sums, width):
            finest = max(1, width // 4, min_steps // 8 // size)
            if found := best_switch((traces.words @ direction)[own], own, finest, WORD_NOISE):
                yield Proposal(division(direction, found.switch), found.sharpness)
        width *= 4

    # A few long ones may differ too subtly for that, but each finds its nearest neighbours at home.
    pieces = min(shapes.PIECES, count)
    shortest = max(shapes.SHORTEST, min_steps * pieces // max(1, count * size))
    if pieces < max(3 * shapes.SHORTEST, 2 * shortest):
        return
    edges = np.arange(pieces + 1) * count // pieces
    means = np.diff(sums[edges], axis=0) / np.diff(edges).astype(np.float32)[:, None]
    shifts = min(shapes.SHIFTS, count * size // pieces)
    blocks, within = np.divmod((np.arange(pieces * shifts) + 0.5) * count / (pieces * shifts), 1)
    places = (own[blocks.astype(int)] + within).reshape(pieces, shifts).T
    windows = traces.windows(places, max(shapes.WIDTHS))
    halves = shapes.best_halves(means, windows, count / len(traces.words), shortest)
    trace, high = (traces.words @ halves.direction)[own], halves.sides.repeat(np.diff(edges))
    if (lower := trace[~high].mean()) < (upper := trace[high].mean()):
        scale = int(np.diff(run_edges(high)).min()) // 4
        switch = Switch.between(lower, upper, scale)
        sharp = switches.sharpness(halves.votes, halves.sides, own[edges[:-1]] * pieces / count)
        yield Proposal(division(halves.direction, switch), max(0, switches.overall(*sharp)), halves)
