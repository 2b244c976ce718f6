"""Models that were saved in format 2: each block goes to the nearest of a few centres."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.spatial.distance import cdist

from dtc import storage
from dtc.data.dataset import Dataset
from dtc.states.blocks import block_means, block_size, held, run_edges
from dtc.states.cleaning import BRIDGED, Units, bridged, waits_of
from dtc.states.model import require_steps
from dtc.states.profile import MARGIN, Profiler
from dtc.states.traces import FEWEST_STEPS

FARTHEST = 1e6  # deviations, at which values are clipped


@dataclass
class Format2:
    arrays: storage.Arrays
    pace: float = 1

    def to_arrays(self) -> storage.Arrays:
        return self.arrays

    def predict(self, recording: Dataset, faster: float) -> np.ndarray:
        saved = self.arrays
        x = bridged(recording.values[0][saved["used"]])
        kept, bound = ~np.isnan(x).any(axis=0), np.full(len(x), FARTHEST)
        require_steps(steps := int(kept.sum()), FEWEST_STEPS)
        x = Units(saved["centre"], saved["spread"], -bound, bound).scaled(x[:, kept])
        size = block_size(steps, 1, min(16, int(saved["sought"]) // 4))
        blocks = _viterbi(self._fits(x, size), saved["tolls"] / size)
        edges = run_edges(blocks)
        states, edges = blocks[edges[:-1]], np.minimum(edges * size, steps)
        # Within the blocks beside each change, single steps are looked at.
        for index in range(1, len(states)) if size > 1 else ():
            low = max(edges[index - 1] + 1, edges[index] - size)
            high = min(edges[index + 1] - 1, edges[index] + size)
            first = max(0, low - MARGIN)
            fits = self._fits(x[:, first : high + MARGIN], 1)[low - first : high - first]
            lead = fits[:, states[index - 1]] - fits[:, states[index]]
            edges[index] = low + np.append(0, lead.cumsum()).argmax()
        # Words that span a gap blur it, so a change within their reach of one happened in it.
        late = False if recording.times is None else waits_of(recording.times) > BRIDGED
        seams = kept.cumsum()[np.flatnonzero(late | kept[1:] & ~kept[:-1])]
        for index in range(1, len(edges) - 1):
            near = seams[(seams > edges[index - 1]) & (seams < edges[index + 1])]
            if len(near) and (away := np.abs(near - edges[index])).min() <= MARGIN // 2:
                edges[index] = near[away.argmin()]
        return held(_absorb(edges, states, saved["centres"], int(saved["shortest"])), kept)

    def _fits(self, x: np.ndarray, size: int) -> np.ndarray:
        """(blocks, states): minus the squared distance of each block's words and levels."""
        low, high, gain, centres = (self.arrays[k] for k in ("low", "high", "gain", "centres"))
        words = Profiler.from_arrays(storage.under("state/", self.arrays))(x, size)
        roughness = np.log1p(np.abs(np.diff(x, prepend=x[:, :1])))
        means = np.column_stack([block_means(values, size) for values in chain(x, roughness)])
        levels = ((means.clip(low, high) - low) * gain)[:, gain > 0]
        return 2 * np.hstack([words, levels]) @ centres.T - np.vecdot(centres, centres)


def _viterbi(fits: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """The best state of each block, given the penalty for entering each state."""
    entered, leader, best = np.zeros(fits.shape, bool), np.zeros(len(fits), int), -penalties
    for block, fit in enumerate(fits):
        leader[block] = best.argmax()
        entering = best[leader[block]] - penalties
        entered[block] = entering > best
        best = np.maximum(best, entering) + fit
    labels, state = np.zeros(len(fits), int), best.argmax()
    for block in reversed(range(len(fits))):
        labels[block] = state
        state = leader[block] if entered[block, state] else state
    return labels


def _absorb(edges: np.ndarray, states: np.ndarray, centres: np.ndarray, least: int) -> np.ndarray:
    """The state of each step, after segments under `least` join the neighbour most like them."""
    labels, apart = states.repeat(np.diff(edges)), cdist(centres, centres)
    while len(edges := run_edges(labels)) > 2 and np.diff(edges).min() < least:
        start, stop = edges[np.diff(edges).argmin() :][:2]
        sides = [labels[step] for step in (start - 1, stop) if 0 <= step < len(labels)]
        labels[start:stop] = sides[apart[labels[start], sides].argmin()]
    return labels
