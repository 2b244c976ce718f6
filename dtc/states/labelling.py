"""Giving each block a known state. Fitting ends with this, and prediction is nothing else."""

import heapq
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dtc.states.blocks import Means, distances, run_edges, squared

EXCURSIONS = 2  # entering a state costs this many times the best case that chance made for it,
VISIT = 0.3  # but at most this share of what a usual visit gains
TRIED = 2000  # stretches of a long recording, for the typical ones


class Known(NamedTuple):
    """The states that a recording may be in."""

    centres: np.ndarray  # (states, features)
    tolls: np.ndarray  # (states,): the cost of entering each, in squared distance × steps

    def take(self, states: np.ndarray) -> "Known":
        return Known(self.centres[states], self.tolls[states])


def learn(means: Means, labels: np.ndarray, size: int, shortest: int) -> Known:
    """The states of blocks of `size` steps, from labels that leave no number out."""
    edges = run_edges(labels)
    visits = labels[edges[:-1]]
    centres = np.zeros((labels.max() + 1, means.sums.shape[1]))
    np.add.at(centres, visits, np.diff(means.sums[edges], axis=0))
    centres /= np.bincount(labels)[:, None]
    if len(centres) == 1:
        return Known(centres, np.zeros(1))

    fits = _fits(means, centres)
    fits -= np.take_along_axis(fits, labels[:, None], axis=1)
    rivals = np.add.reduceat(fits, edges[:-1])
    rivals[np.arange(len(visits)), visits] = -np.inf
    gains = -rivals.max(axis=1)
    tolls = np.zeros(len(centres))
    for state, fit in enumerate(fits.T):
        running = np.r_[0, fit.cumsum()]
        excursion = (running - np.minimum.accumulate(running)).max()
        tolls[state] = min(EXCURSIONS * excursion, VISIT * np.median(gains[visits == state]))
    # In clean data chance makes no case at all, and a blip must still not count as a visit.
    nearest = np.partition(distances(centres), 1, axis=1)[:, 1]
    return Known(centres, size * np.maximum(tolls, nearest * shortest / 4))


def label(means: Means, known: Known, size: int) -> np.ndarray:
    """The likeliest state of each block, by the Viterbi algorithm."""
    if len(known.centres) == 1:
        return np.zeros(len(means), int)
    fits, tolls = _fits(means, known.centres), known.tolls / size
    entered, leader = np.zeros(fits.shape, bool), np.zeros(len(fits), int)
    best = -tolls
    for block, fit in enumerate(fits):
        leader[block] = best.argmax()
        entering = best[leader[block]] - tolls
        entered[block] = entering > best
        best = np.maximum(best, entering) + fit
    labels, state = np.zeros(len(fits), int), best.argmax()
    for block in reversed(range(len(fits))):
        labels[block] = state
        if entered[block, state]:
            state = leader[block]
    return labels


def absorb(edges: np.ndarray, states: np.ndarray, centres: np.ndarray, shortest: int) -> np.ndarray:
    """The state of each step, after segments under `shortest` join the neighbour most like them."""
    labels, apart = states.repeat(np.diff(edges)), distances(centres)
    stop_of = dict(pairwise(edges))
    start_of = {stop: start for start, stop in stop_of.items()}
    queue = sorted((stop - start, start) for start, stop in stop_of.items())
    while len(stop_of) > 1 and queue[0][0] < shortest:
        length, start = heapq.heappop(queue)
        if stop_of.get(start) != (stop := start + length):
            continue  # it has since been joined to another
        sides = [labels[step] for step in (start - 1, stop) if 0 <= step < len(labels)]
        labels[start:stop] = state = sides[apart[labels[start], sides].argmin()]
        if start and labels[start - 1] == state:
            del stop_of[start]
            start = start_of[start]
        if stop < len(labels) and labels[stop] == state:
            stop = stop_of.pop(stop)
        stop_of[start], start_of[stop] = stop, start
        heapq.heappush(queue, (stop - start, start))
    return labels


def typical(means: Means, known: Known, labels: np.ndarray, size: int, length: int) -> np.ndarray:
    """(states, 2): the first and last of the `length` steps, or fewer, most like each state."""
    edges, stretches = run_edges(labels), []
    for state, centre in enumerate(known.centres):
        own = np.flatnonzero(labels[edges[:-1]] == state)
        width = min(length, np.diff(edges)[own].max())
        hop = max(size, width // 4, len(labels) // TRIED)
        starts = np.concatenate([np.arange(edges[i], edges[i + 1] - width + 1, hop) for i in own])
        away = squared(means.of(starts // size, -(-(starts + width) // size)) - centre)
        stretches.append(starts[away.argmin()] + np.array([0, width - 1]))
    return np.array(stretches)


def _fits(means: Means, centres: np.ndarray) -> np.ndarray:
    """(blocks, states): minus the squared distance, but for a term that all states share."""
    return np.diff(means.sums @ (2 * centres.T), axis=0) - squared(centres)
