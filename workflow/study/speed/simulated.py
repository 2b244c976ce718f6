"""Simulated series of any size, for timing."""

import numpy as np

from dtc.data.series import slices


def three_shapes(count: int, length: int) -> np.ndarray:
    """(count, length): a plateau, a rise or a fall at a random place, in noise."""
    random, series = np.random.default_rng(0), np.empty((count, length))
    for part in slices(count, length):
        size = part.stop - part.start
        start, span = random.uniform(0.1, 0.3, (size, 1)), random.uniform(0.3, 0.6, (size, 1))
        phase = (np.linspace(0, 1, length) - start) / span
        shape = np.choose(random.integers(3, size=(size, 1)), [1.0, phase, 1 - phase])
        series[part] = 5 * shape * ((phase > 0) & (phase < 1)) + random.normal(size=(size, length))
    return series
