"""Simulated series with known groups."""

import numpy as np

SHAPES = {
    "triangle": lambda u: 1 - abs(2 * u - 1),
    "plateau": np.ones_like,
    "sine": lambda u: np.sin(4 * np.pi * u),
}


def waves(sizes, length=96, noise=0.3, seed=0):
    """Noisy sines of random phase, with one frequency for each group."""
    random = np.random.default_rng(seed)
    truth = np.repeat(np.arange(len(sizes)), sizes)
    cycles = (2 + 2 * truth[:, None]) * np.linspace(0, 1, length) + random.random((len(truth), 1))
    series = np.sin(2 * np.pi * cycles) + random.normal(scale=noise, size=cycles.shape)
    return series[:, None], truth


def planted(shapes, height, quiet, n=100, length=400, width=40, seed=0):
    """White noise with each group's shape somewhere in it; `quiet` clears the noise beneath."""
    random = np.random.default_rng(seed)
    series = random.normal(size=(n, length))
    truth = np.arange(n) % len(shapes)
    inside = np.zeros(series.shape, dtype=bool)
    for row, mask, group in zip(series, inside, truth, strict=True):
        if shapes[group]:
            start = random.integers(length - width + 1)
            mask[start : start + width] = True
            shape = height * SHAPES[shapes[group]](np.linspace(0, 1, width))
            row[mask] = shape if quiet else row[mask] + shape
    return series[:, None], truth, inside


def pulsed(count=30, length=48, seed=0):
    """Quiet, slow waves (class 0), and ones with a large bipolar pulse (class 1)."""
    random = np.random.default_rng(seed)
    labels, t = np.arange(count) % 2, np.linspace(0, 1, length)
    u = (t - random.uniform(0.45, 0.55, (count, 1))) / 0.06
    pulses = 4 * u * np.exp(-(u**2) / 2) * labels[:, None]
    return 0.3 * np.sin(6 * t) + pulses + random.normal(0, 0.05, (count, length)), labels


def few_among_sines(many, few, phased, length=64, seed=0):
    """Sines (class 0) and a few square waves, of gains 0.8 to 1.2, in step or at random phases."""
    random = np.random.default_rng(seed)
    truth = np.repeat([0, 1], [many, few])
    phases = phased * random.random((len(truth), 1))
    series = np.sin(2 * np.pi * (np.linspace(0, 3, length) + phases))
    series[many:] = np.sign(series[many:])
    series = series * random.uniform(0.8, 1.2, (len(truth), 1))
    return (series + random.normal(scale=0.1, size=series.shape))[:, None], truth
