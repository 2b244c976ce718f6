"""How much each fitted pulse looks like a flux rope. docs/mms.md explains the factors.

Nothing is learned here. A score must mean the same on every day, or a quiet day would fill the
list with its least quiet minutes.
"""

import numpy as np

from dtc.scan.fits import REACH, STEPS_PER_WIDTH, Peaks

UNIT = 3.0  # nT: an ordinary rope of this amplitude and the usual width scores 1
USUAL_WIDTH = 5.0  # s
WIDTH_POWER = 0.2  # turbulence, too, grows with the width
USUAL_CONTRAST = 6.0
MOST_CLARITY = 1.5
MOST_SWING = 1.25  # times the fitted amplitude
FULL_RETURN = 0.7  # of the amplitude: the field of a real rope falls off slowly
FULL_CORE = 0.5  # of the amplitude
CLEAR_CORE = 0.5  # what an unmistakable core is worth to a pulse that does not stand alone
MOST_SHEAR = 2.0  # times the amplitude
SURROUNDINGS = 24  # widths on either side
CONTEXT = SURROUNDINGS + REACH  # nothing further away changes a score
_EVENLY = np.linspace(0, 1, 4 * SURROUNDINGS + 1)
TINY = 1e-9  # nT


def least_amplitude(width: float, min_score: float) -> float:
    """No smaller pulse of about this width can reach `min_score`."""
    return min_score * float(_unit(0.85 * width)) / MOST_CLARITY / MOST_SWING


def score_peaks(peaks: Peaks, min_score: float) -> tuple[Peaks, np.ndarray]:
    """The peaks that reach `min_score`, and their scores.

    The factors are taken from the cheapest to the dearest, and only for peaks that can still pass.
    """
    scores = _size(peaks)
    hopeful = scores * MOST_CLARITY >= min_score
    peaks, scores = peaks[hopeful], scores[hopeful]
    if not len(scores):
        return peaks, scores
    usual = _median(np.abs(peaks.fit.amplitude[_far(peaks)]))
    contrast = np.abs(peaks.amplitude) / usual.clip(TINY)
    scores *= ((contrast / USUAL_CONTRAST) ** 0.25).clip(0, MOST_CLARITY)
    # A sine's amplitude is √2 times its median size, and it repeats on both sides.
    alone = (1 - np.maximum(np.sqrt(2) / contrast, _echo(peaks))).clip(0, 1)
    hopeful = scores * np.maximum(alone, CLEAR_CORE) >= min_score
    peaks, scores = peaks[hopeful], scores[hopeful]
    if len(scores):
        scores *= _likeness(peaks, alone[hopeful])
    return peaks[scores >= min_score], scores[scores >= min_score]


def _size(peaks: Peaks) -> np.ndarray:
    """The swing of B_N through the centre, as far as both lobes fall back on their outer sides.

    A step has no such lobe, and a spike only one. A step that overshoots on both sides has two,
    so nothing is left of a swing that is half a step.
    """
    fit, amplitude = peaks.fit, np.abs(peaks.amplitude)
    b_n = fit.grid.field[2, fit.around(peaks.centre, -12, 12)] * np.sign(peaks.amplitude)[:, None]

    def rising(first: float, last: float) -> np.ndarray:
        return b_n[:, int((12 + first) * STEPS_PER_WIDTH) : int((12 + last) * STEPS_PER_WIDTH) + 1]

    swing = (rising(0, 0.75).max(axis=1) - rising(-0.75, 0).min(axis=1)) / 2
    before, after = rising(-4, -2.5).mean(axis=1), rising(2.5, 4).mean(axis=1)
    lobe = np.minimum(before - rising(-2, 0).min(axis=1), rising(0, 2).max(axis=1) - after)
    lobes = (lobe / (FULL_RETURN * amplitude)).clip(0, 1)
    # A step shows both near and far. A rope's tails show only near, and a later crossing only far.
    step = np.minimum(after - before, _median(rising(4, 12)) - _median(rising(-12, -4)))
    no_step = (2 - 2 * step / amplitude).clip(0, 1)
    return np.minimum(swing, MOST_SWING * amplitude) * lobes * no_step / _unit(peaks.width)


def _unit(width: float | np.ndarray) -> np.ndarray:
    """The amplitude that scores 1. It stops falling at a width of 2 s, or noise would gain."""
    return UNIT * (np.maximum(width, 2) / USUAL_WIDTH) ** WIDTH_POWER


def _far(peaks: Peaks) -> np.ndarray:
    """A row of indices for each peak, evenly over its surroundings as far as there are data."""
    fit, reach = peaks.fit, SURROUNDINGS * peaks.fit.width
    start, end = fit.grid.span(peaks.centre, fit.width)
    first, last = np.maximum(peaks.centre - reach, start), np.minimum(peaks.centre + reach, end)
    return fit.grid.nearest(first[:, None] + np.outer(last - first, _EVENLY))


def _likeness(peaks: Peaks, alone: np.ndarray) -> np.ndarray:
    """From 0 to 1. A pulse must either stand alone or have an unmistakable core."""
    fit, amplitude = peaks.fit, np.abs(peaks.amplitude)
    near = fit.grid.field[:, fit.around(peaks.centre, -REACH, REACH)]
    offsets = np.arange(near.shape[2]) / STEPS_PER_WIDTH - REACH
    sides = near[..., offsets <= -2.5].mean(axis=2), near[..., offsets >= 2.5].mean(axis=2)
    # At a crossing, the field on one side differs from that on the other.
    alone *= (MOST_SHEAR * amplitude / _length(sides[1] - sides[0]).clip(TINY)).clip(0, 1)
    core, clear_core = (
        (height / (FULL_CORE * amplitude)).clip(0, 1)
        for height in _cores(near, offsets, fit.grid.field[:, _far(peaks)])
    )
    # The magnetic pressure drops in a current sheet or a mirror-mode hole.
    inside = _length(near[..., np.abs(offsets) <= 1]).mean(axis=1)
    pressure = (inside / _length(np.stack(sides, axis=1)).mean(axis=0).clip(TINY)).clip(0, 1) ** 2
    return np.maximum(alone * (2 + core) / 3, clear_core * CLEAR_CORE) * pressure


def _echo(peaks: Peaks) -> np.ndarray:
    """How much of the pulse comes again, both one period earlier and one period later."""
    echoes = [
        peaks.fit.amplitude[peaks.fit.around(peaks.centre, *period)] / peaks.amplitude[:, None]
        for period in ((-6.5, -3.5), (3.5, 6.5))
    ]
    return np.min([echo.max(axis=1) for echo in echoes], axis=0)


def _cores(near: np.ndarray, offsets: np.ndarray, far: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The height in nT of a hump in the tangential field or in |B|, whichever is higher.

    The second result is what remains of it beyond the usual fluctuation of the surroundings.
    """
    ambient = _median(far[:2])[..., None]
    departure = near[:2] - ambient
    strongest = (_length(departure) * (np.abs(offsets) <= 1)).argmax(axis=1)
    core = np.take_along_axis(departure, strongest[None, :, None], axis=2)
    along_core = (departure * core).sum(axis=0) / _length(core).clip(TINY)
    strength = _length(far)
    usual_strength = _median(strength)[:, None]
    humps = np.array([_hump(along_core, offsets), _hump(_length(near) - usual_strength, offsets)])
    fluctuations = _median(np.array([_length(far[:2] - ambient), abs(strength - usual_strength)]))
    return humps.max(axis=0), (humps - fluctuations).max(axis=0)


def _hump(departure: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The central peak, less what lingers on one side (a step) or swings below zero (a wave)."""
    before, after = (departure[:, np.abs(offsets - side) <= 1].min(axis=1) for side in (-2, 2))
    return departure[:, np.abs(offsets) <= 1].max(axis=1) - np.maximum(abs(before), abs(after))


def _length(vectors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("i...,i...->...", vectors, vectors))


def _median(values: np.ndarray) -> np.ndarray:
    """Along the last axis, whose length is odd. On short rows, this is quicker than np.median."""
    return np.sort(values)[..., values.shape[-1] // 2]
