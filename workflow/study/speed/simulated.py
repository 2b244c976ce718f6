"""Simulated series of any size, for timing."""

import numpy as np

from dtc.data.series import slices


def three_shapes(count: int, length: int, seed: int = 0) -> np.ndarray:
    """(count, length): a plateau, a rise or a fall at a random place, in noise."""
    random, series = np.random.default_rng(seed), np.empty((count, length))
    for part in slices(count, length):
        size = part.stop - part.start
        start, span = random.uniform(0.1, 0.3, (size, 1)), random.uniform(0.3, 0.6, (size, 1))
        phase = (np.linspace(0, 1, length) - start) / span
        shape = np.choose(random.integers(3, size=(size, 1)), [1.0, phase, 1 - phase])
        series[part] = 5 * shape * ((phase > 0) & (phase < 1)) + random.normal(size=(size, length))
    return series


def five_states(steps: int, segments: int) -> tuple[np.ndarray, np.ndarray]:
    """(steps, 3), and the state of each step: plain, or another spread, rhythm, level or shape."""
    random, x = np.random.default_rng(0), np.empty((steps, 3))
    ends = random.uniform(0.4, 1.6, segments).cumsum()
    edges = np.r_[0, np.rint(ends / ends[-1] * steps).astype(int)]
    states = (random.integers(1, 5, segments).cumsum() % 5).astype(np.int8)
    for start, stop, state in zip(edges, edges[1:], states, strict=False):
        wave = np.sin(np.arange(start, stop) * (0.3 if state == 2 else 0.1))
        part = random.normal(size=(stop - start, 3)) * [1, 2 if state == 1 else 1, 1]
        part[:, 0] += 2 * (np.sign(wave) if state == 4 else wave)
        part[:, 2] += 2 * (state == 3)
        x[start:stop] = part
    return x, states.repeat(np.diff(edges))
