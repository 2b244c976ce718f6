"""From proposed changes to the state of each block."""

import numpy as np
from scipy import fft
from sklearn.utils.extmath import randomized_svd

from dtc.states import grouping
from dtc.states.blocks import Means, Proposal, even_edges, joined, run_edges
from dtc.states.labelling import label, learn
from dtc.states.sharp import sharp_changes
from dtc.states.subtle import PIECES, subtle_changes

RATIO = 2  # as `sharp_changes` takes it
DIRECTIONS, BOLD_RATIO, BOLD_FLOOR = 4, 3, 0.05  # of the search for brief visits
VISITS = 4  # to each state, on average, for that search to be believed
USUAL_VISIT = 1.5  # times the shortest segment sought
UNEVEN = 1.1  # the most that their lengths vary; switching at random gives 1
SLIVER = 0.2  # of the shorter segment beside it
CYCLES = 4  # the fewest that make a rhythm


def search(means: Means, steps: Proposal, size: int, shortest: int) -> np.ndarray:
    """The state of each block. `steps` are the changes of level, and `shortest` is in blocks."""
    subtle = (Proposal(cuts, max(room, shortest)) for cuts, room in subtle_changes(means, size))
    proposals = [steps, *sharp_changes(means, shortest, RATIO), *subtle]
    careful = _settled(means, joined(proposals, len(means)), shortest, grouping.FLOOR)

    # Visits too brief to prove themselves one by one show along the main directions of change.
    # Chance shows there too, so they count only if a few states keep coming back.
    brief = sharp_changes(_main_directions(means, shortest), shortest, BOLD_RATIO)
    found = Proposal(run_edges(careful)[1:-1], shortest)
    bold = _settled(means, joined([steps, *brief, found], len(means)), shortest, BOLD_FLOOR)
    more = len(run_edges(bold)) > len(run_edges(careful))
    labels = _without_blurs(bold if more and _take_turns(bold, shortest) else careful, shortest)
    return labels if grouping.any_is_beyond_chance(means, run_edges(labels)) else 0 * labels


def search_for(
    n_states: int, found: np.ndarray, means: Means, size: int, shortest: int, seed: int
) -> np.ndarray:
    """The state of each block, if there must be another number of states than was `found`."""
    edges = run_edges(found)
    if found.max() + 1 < n_states:
        proposals = [Proposal(edges, 1), *subtle_changes(means, size, penalty=0)]
        if len(joined(proposals, len(means))) <= n_states:
            proposals.append(Proposal(even_edges(0, len(means), n_states), 1))
        edges = grouping.pruned(means, joined(proposals, len(means)), fewest=n_states)
    return grouping.divided(means, edges, n_states, seed)


def main_period(x: np.ndarray) -> int:
    """The steps in one cycle of a rhythm that holds most of the variance of `x`, or else 0."""
    steps = fft.prev_fast_len(x.shape[1], real=True)
    power = np.zeros(steps // 2 + 1)
    varied = [channel[:steps] for channel in x if np.ptp(channel[:steps])]
    for channel in varied:
        own = np.abs(fft.rfft(channel - channel.mean())) ** 2
        power += own / own.sum() / len(varied)
    cycles = int(power.argmax())
    return steps // cycles if cycles >= CYCLES and power[cycles - 1 : cycles + 2].sum() > 0.5 else 0


def _settled(means: Means, edges: np.ndarray, shortest: int, floor: float) -> np.ndarray:
    """Relabelling finds visits that no proposal did, and so dissolves states that were blends."""
    labels = grouping.grouped(means, grouping.pruned(means, edges, floor), floor)
    edges = run_edges(label(means, learn(means, labels, 1, shortest), 1))
    return grouping.grouped(means, grouping.pruned(means, edges, floor), floor)


def _without_blurs(labels: np.ndarray, shortest: int) -> np.ndarray:
    """A sliver between two different states is one change that was placed twice."""
    edges = run_edges(labels)
    states, lengths = labels[edges[:-1]], np.diff(edges)
    longest = np.minimum(2 * shortest, SLIVER * np.minimum(lengths[:-2], lengths[2:]))
    blurs = 1 + np.flatnonzero((lengths[1:-1] < longest) & (states[:-2] != states[2:]))
    states[blurs] = states[blurs - 1]
    return states.repeat(lengths)


def _take_turns(labels: np.ndarray, shortest: int) -> bool:
    """Whether a few states keep coming back, and not as mere blips on a background."""
    lengths = np.diff(run_edges(labels))
    return bool(
        len(lengths) >= VISITS * (labels.max() + 1)
        and np.quantile(lengths, 0.25) >= USUAL_VISIT * shortest
        and lengths.std() <= UNEVEN * lengths.mean()
    )


def _main_directions(means: Means, shortest: int) -> Means:
    """The blocks, along the directions in which stretches of twice `shortest` differ most."""
    width = min(2 * shortest, len(means))
    count = min(PIECES, len(means) // width + DIRECTIONS)
    starts = np.linspace(0, len(means) - width, count).astype(int)
    stretches = means.of(starts, starts + width)
    directions = randomized_svd(
        stretches - stretches.mean(axis=0), DIRECTIONS, n_iter=2, random_state=0
    )[2]
    return Means(np.diff(means.sums @ directions.T, axis=0))
