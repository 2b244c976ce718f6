"""Simulated flux ropes, and their look-alikes, in LMN at 16 Hz."""

import numpy as np

from dtc.data.mms.grid import RATE
from dtc.data.mms.simulate import turbulence
from dtc.scan.fits import bipolar

AMBIENT = 25.0, -10.0, 0.0  # nT
WAVES = ("linear", "circular", "compressional", "packets", "narrow-band noise")


def seconds(duration: float) -> np.ndarray:
    return np.arange(duration * RATE) / RATE


def noisy(time: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The ambient field, with 1 nT of white noise."""
    return AMBIENT + rng.normal(size=(len(time), 3))


def turbulent(time: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    """The ambient field, with about `strength` nT of turbulence."""
    field = turbulence(len(time), RATE, rng)
    return AMBIENT + (field - field.mean(axis=0)) * strength / 2


def rope(
    time: np.ndarray, centre: float, duration: float = 10, amplitude: float = 10, core: float = 10
) -> np.ndarray:
    """A bipolar B_N, and a core field that strengthens B_M."""
    u = (time - centre) / (duration / 4)
    return np.column_stack([0 * u, -core * np.exp(-(u**2) / 2), amplitude * bipolar(u)])


def step(time: np.ndarray, at: float, height: float) -> np.ndarray:
    """A step in B_N, which a crossing makes if the normal is a little off."""
    return np.outer(np.tanh(time - at) + 1, [0, 0, height / 2])


def current_sheet(time: np.ndarray, centre: float) -> np.ndarray:
    """B_L reverses, while B_N swings as it does in a rope of 20 s, but with no core."""
    reversal = -AMBIENT[0] * (1 + np.tanh((time - centre) / 5))
    return np.outer(reversal, [1, 0, 0]) + rope(time, centre, 20, core=0)


def wave(
    time: np.ndarray, kind: str, period: float, amplitude: float, rng: np.random.Generator
) -> np.ndarray:
    """One of the `WAVES`. Packets last about five periods, and come every twenty."""
    turning = np.exp(2j * np.pi * (time / period + rng.random()))
    if kind == "packets":
        turning *= np.exp(-(((time / period) % 20 - 10) ** 2) / 8)
    elif kind == "narrow-band noise":
        band = np.exp(-(((np.fft.fftfreq(len(time), 1 / RATE) * period - 1) / 0.15) ** 2) / 2)
        turning = np.fft.ifft(np.fft.fft(rng.normal(size=len(time))) * band)
        turning /= np.sqrt(np.mean(np.abs(turning) ** 2))
    along = {"linear": [0, 0, 0], "compressional": [1, 0, 0]}.get(kind, [0, 1, 0])
    return amplitude * (np.outer(turning.real, along) + np.outer(turning.imag, [0, 0, 1]))
