"""Simulated series that every recipe can cluster."""

import numpy as np


def waves(count=30, length=48, seed=0):
    """Quiet, slow waves (class 0), and ones with a large bipolar pulse (class 1)."""
    random = np.random.default_rng(seed)
    labels, t = np.arange(count) % 2, np.linspace(0, 1, length)
    u = (t - random.uniform(0.45, 0.55, (count, 1))) / 0.06
    pulses = 4 * u * np.exp(-(u**2) / 2) * labels[:, None]
    return 0.3 * np.sin(6 * t) + pulses + random.normal(0, 0.05, (count, length)), labels
