"""The states of a recording without gaps, (channels, steps): found, and found again.

`seams` are the steps before which a gap was taken out.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from dtc import storage
from dtc.states.blocks import Means, Proposal, block_size, run_edges
from dtc.states.labelling import Known, absorb, label, learn, typical
from dtc.states.levels import Levels, block_heights, find_levels, level_cuts
from dtc.states.profile import MARGIN, Profiler
from dtc.states.search import main_period, search, search_for
from dtc.states.sharp import parting

SHORTEST, SHORTEST_SHARE = 64, 20  # segments are sought from 64 steps, or a 20th of the recording
FEWEST_BLOCKS = 4  # in the shortest segment sought
LONGEST_PULSE = 256  # steps: a level that switches as steadily as a clock, and faster, is a rhythm
RETRIES = 8  # with lower tolls, if a state that was asked for is never entered
TYPICAL_STEPS, TYPICAL_CYCLES = 300, 4  # the length of a typical stretch: whichever is more
FARTHEST = 1e6  # deviations; values are clipped there, to stay finite in single precision
_PLAIN = ("centre", "spread", "sought", "shortest")


@dataclass
class Model:
    centre: np.ndarray  # (channels,)
    spread: np.ndarray
    profiler: Profiler
    levels: Levels
    known: Known
    sought: int  # the shortest segment that was looked for, in steps
    shortest: int  # the shortest that is reported

    @classmethod
    def fit(
        cls,
        x: np.ndarray,
        seams: np.ndarray,
        n_states: int | None,
        min_steps: int | None,
        seed: int,
    ) -> tuple[Self, np.ndarray, np.ndarray]:
        """The model, the state of each step, and the typical stretch of each state."""
        centre, spread = _scaling(x)
        x = _scaled(x, centre, spread)
        # A change shows best to a width somewhat under that of the segments beside it.
        sought = max(
            1, min_steps * 2 // 3 if min_steps else min(SHORTEST, x.shape[1] // SHORTEST_SHARE)
        )
        size = block_size(x.shape[1], sought)
        shortest = max(FEWEST_BLOCKS, sought // size)
        profiler = Profiler(len(x))
        profiler.fit(x, seed)

        # The phases of a rhythm are not states, so no less than a cycle is sought.
        period = 0 if min_steps else main_period(x)
        pulse = period // size if period <= LONGEST_PULSE else 0
        heights = block_heights(x, size)
        levels, stepped = find_levels(heights, max(shortest, pulse))
        steps = Proposal(level_cuts(stepped), shortest * 3 // 4)
        if period and (offsets := stepped.T[: len(x)].astype(x.dtype)).any():
            period = main_period(x - offsets.repeat(size, axis=1)[:, : x.shape[1]])
        # The search sees levels without their noise, which in so few dimensions would mislead it.
        means = Means(profiler(x, size), levels.features(stepped))
        found = search(means, steps, size, max(shortest, period // size))
        if n_states and n_states != found.max() + 1:
            found = search_for(n_states, found, means, size, shortest, seed)
        found = np.unique(found, return_inverse=True)[1]

        means.replace_last(levels.features(heights))
        known = learn(means, found, size, shortest)
        least = min_steps or sought // 2
        model = cls(centre, spread, profiler, levels, known, sought, least)
        for _ in range(RETRIES if n_states else 0):
            if len(np.unique(label(means, model.known, size))) == len(known.centres):
                break
            model.known = Known(known.centres, model.known.tolls / 2)
        labels = model._keep_visited(x, seams, means, size)
        length = max(TYPICAL_STEPS, TYPICAL_CYCLES * period)
        return model, labels, typical(means, model.known, labels, size, length)

    def predict(self, x: np.ndarray, seams: np.ndarray) -> np.ndarray:
        x = _scaled(x, self.centre, self.spread)
        size = block_size(x.shape[1], self.sought)
        return self._label(x, seams, self._means(x, size), size)

    def to_arrays(self) -> storage.Arrays:
        plain = {name: np.asarray(getattr(self, name)) for name in _PLAIN}
        return (
            plain
            | self.levels._asdict()
            | self.known._asdict()
            | storage.state_arrays(self.profiler)
        )

    @classmethod
    def from_arrays(cls, arrays: storage.Arrays) -> Self:
        centre, spread, sought, shortest = (arrays[name] for name in _PLAIN)
        profiler = Profiler(len(centre))
        storage.load_state(profiler, arrays)
        levels = Levels(*(arrays[name] for name in Levels._fields))
        known = Known(*(arrays[name] for name in Known._fields))
        return cls(centre, spread, profiler, levels, known, int(sought), int(shortest))

    def _means(self, x: np.ndarray, size: int) -> Means:
        return Means(self.profiler(x, size), self.levels.features(block_heights(x, size)))

    def _label(self, x: np.ndarray, seams: np.ndarray, means: Means, size: int) -> np.ndarray:
        blocks = label(means, self.known, size)
        edges = run_edges(blocks)
        states, edges = blocks[edges[:-1]], np.minimum(edges * size, x.shape[1])
        # Within the blocks beside each change, single steps are looked at.
        for index in range(1, len(states)) if size > 1 else ():
            low = max(edges[index - 1] + 1, edges[index] - size)
            high = min(edges[index + 1] - 1, edges[index] + size)
            first = max(0, low - MARGIN)
            sums = self._means(x[:, first : high + MARGIN], 1).sums[low - first : high - first + 1]
            edges[index] = low + parting(sums, *self.known.centres[states[index - 1 : index + 1]])
        _snap(edges, seams)
        return absorb(edges, states, self.known.centres, self.shortest)

    def _keep_visited(
        self, x: np.ndarray, seams: np.ndarray, means: Means, size: int
    ) -> np.ndarray:
        """Label the training recording as `predict` would, and forget the states that it skips.

        The others are numbered as they first appear.
        """
        while True:
            labels = self._label(x, seams, means, size)
            visits = labels[run_edges(labels)[:-1]]
            order = np.array(list(dict.fromkeys(visits)))
            complete = len(order) == len(self.known.centres)
            self.known = self.known.take(order)
            if complete:
                return order.argsort()[labels]


def _snap(edges: np.ndarray, seams: np.ndarray) -> None:
    """Words that span a gap blur it, so a change within their reach of one happened in it."""
    for index in range(1, len(edges) - 1):
        near = seams[slice(*np.searchsorted(seams, [edges[index - 1] + 1, edges[index + 1]]))]
        if len(near) and (away := np.abs(near - edges[index])).min() <= MARGIN // 2:
            edges[index] = near[away.argmin()]


def _scaling(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each channel's median, and its usual distance from that. A few wild values move neither."""
    centre, spread = np.zeros(len(x)), np.ones(len(x))
    for index, channel in enumerate(x):
        centre[index] = np.median(channel)
        if (away := np.abs(channel[channel != centre[index]] - centre[index])).size:
            spread[index] = np.median(away)
    return centre, spread


def _scaled(x: np.ndarray, centre: np.ndarray, spread: np.ndarray) -> np.ndarray:
    scaled = np.empty(x.shape, np.float32)
    for index, channel in enumerate(x):
        scaled[index] = ((channel - centre[index]) / spread[index]).clip(-FARTHEST, FARTHEST)
    return scaled
