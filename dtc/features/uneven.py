"""Series at uneven or sparse times, described from their own samples."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import cycle
from typing import Self

import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.series import MIN_LENGTH, z_normalize
from dtc.features.arrays import softmax
from dtc.features.parallel import in_parallel, own_threads
from dtc.features.sampling import spaced_rows

OVERSAMPLING = 4  # frequencies tried within the width of a peak
# Uneven times reveal frequencies far above the mean rate of sampling: this many times it.
ABOVE_MEAN_RATE = 32
FEWEST_CYCLES_TRIED, MOST_CYCLES_TRIED = 2**14, 2**17  # in a series' span
ALIAS_PENALTY = 0.02  # a peak that is e times faster must be 2% higher
FEWEST_CYCLES = 3
MOST_POINTS = 512
SPARSE_POINTS = 16  # up to which a series has too few samples to show a texture
HARMONICS = (1, 2, 3)
# The difference that counts as 1 in: log period, log amplitude, skew, the period's share of the
# variance, and the second harmonic against the first (two numbers, which tell a dip from a ramp).
NOTABLE = np.array([1.4, 0.7, 0.5, 0.2, 0.2, 0.2])


def own_samples(dataset: Dataset) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The times and values that were observed, for each channel of each series in turn."""
    values, times = dataset.sample_values, dataset.sample_times
    if values is None or times is None:
        values = dataset.values
        steps = np.arange(values.shape[2]) * (dataset.step_seconds or 1.0)
        times = np.broadcast_to(steps, values[:, 0].shape)
    for own_times, series in zip(times, values, strict=True):
        for channel in series:
            known = ~np.isnan(channel)
            yield own_times[known], channel[known].astype(float)


def strongest_period(times: np.ndarray, values: np.ndarray) -> float:
    """The highest peak of the periodogram, by an FFT on a grid so fine that rounding is slight."""
    span, waits = np.ptp(times) or 1.0, np.diff(times)
    most = int(np.clip(ABOVE_MEAN_RATE * len(times), FEWEST_CYCLES_TRIED, MOST_CYCLES_TRIED))
    step = waits[waits > 0].min(initial=span)
    if np.allclose(waits / step, np.rint(waits / step), 0, 0.01):  # a grid shows nothing faster
        most = min(most, int(span / step / 2) + 1)
    size = 2 ** int(np.ceil(np.log2(2 * OVERSAMPLING * most)))
    places = np.rint((times - times[0]) / span * size / OVERSAMPLING).astype(int)
    spectrum = np.fft.rfft(np.bincount(places, values - values.mean(), size).astype(np.float32))
    heights = np.abs(spectrum[1 : OVERSAMPLING * most])
    heights *= 1 - ALIAS_PENALTY * np.log(np.arange(1, len(heights) + 1, dtype=np.float32))
    return float(OVERSAMPLING * span / (1 + heights.argmax()))


def periodic_share(dataset: Dataset) -> float:
    """The share of the series that repeat with a period which chance would not give."""
    found = []
    for times, values in own_samples(dataset.take(spaced_rows(dataset.values, 24))):
        log_period, _, _, power, _, _ = _rhythm((times, values))
        # Noise has a power of 2 / n on average, and at its peak the log of the trials times that.
        beyond_chance = power * len(times) / 2 > np.log(FEWEST_CYCLES_TRIED) + 4
        found.append(beyond_chance and np.ptp(times) > FEWEST_CYCLES * np.exp(log_period))
    return float(np.reshape(found, (-1, dataset.values.shape[1])).any(axis=1).mean())


@dataclass(frozen=True)
class Rhythm:
    """Describes a series by its period, amplitude and shape."""

    sized: bool  # amplitude counts

    @own_threads()
    def __call__(self, dataset: Dataset) -> np.ndarray:
        """Each measure as a channel of constant value, (n, channels × measures, MIN_LENGTH)."""
        measures = np.array(in_parallel(_rhythm, own_samples(dataset))) / NOTABLE
        measures[:, 1] *= self.sized
        return measures.reshape(len(dataset), -1, 1).repeat(MIN_LENGTH, axis=2)


def rhythm_units(measures: np.ndarray) -> np.ndarray:
    """1 for each of `Rhythm`'s measures, but less for periods that lie close: they are exact."""
    is_period = np.arange(measures.shape[1]) % len(NOTABLE) == 0
    return np.where(is_period, (1.5 * measures.std(axis=0)).clip(0.1, 1), 1)


def _rhythm(samples: tuple[np.ndarray, np.ndarray]) -> list[float]:
    """The measures of `NOTABLE`."""
    times, values = samples
    low, high = np.percentile(values, [5, 95])
    x = z_normalize(values.clip(low - (high - low) / 2, high + (high - low) / 2))
    period = strongest_period(times, x)
    waves = np.exp(2j * np.pi * np.outer((times - times[0]) / period, HARMONICS))
    basis = np.hstack([waves.real, -waves.imag, np.ones((len(x), 1))])
    weights = np.linalg.solve(basis.T @ basis + 0.02 * len(x) * np.eye(basis.shape[1]), basis.T @ x)
    first, second, third = weights[:3] + 1j * weights[3:6]
    shape = second * np.exp(-2j * np.angle(first)) / max(abs(first), 0.2)
    skew = 0.75 * (first**2 * second.conjugate() + 2 * first * second * third.conjugate()).real
    size = np.log(high - low or 1e-3 * abs(high) or 1)
    return [np.log(period), size, skew, np.mean(x * (basis @ weights)), shape.real, shape.imag]


@dataclass(frozen=True)
class Course:
    """Reads every series at the same few times, so that its number of samples leaves no mark."""

    start: float | None  # None: each series counts from its own first sample
    span: float
    mean: list[list[float]]  # the course of all the series, for each channel

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        first, last, counts = np.array([(t[0], t[-1], len(t)) for t, _ in own_samples(dataset)]).T
        points = int(np.clip(np.percentile(counts, 10) / 2, MIN_LENGTH, MOST_POINTS))
        start, end = np.percentile(first, 25), np.percentile(last, 75)
        span = float(np.median(last - first))
        course = cls(None, span, np.zeros((dataset.values.shape[1], points)).tolist())
        if end - start < 1.5 * span:
            course = replace(course, start=float(start), span=float(end - start))
        some = dataset.take(spaced_rows(dataset.values, 2000))
        for _ in range(3 if points <= SPARSE_POINTS else 0):  # each round restores more detail
            course = replace(course, mean=course(some).mean(axis=0).tolist())
        return course

    def __call__(self, dataset: Dataset) -> np.ndarray:
        pairs = zip(own_samples(dataset), cycle(np.array(self.mean)))
        courses = [self._read(times, values, mean) for (times, values), mean in pairs]
        return np.reshape(courses, (len(dataset), len(self.mean), -1))

    def _read(self, times: np.ndarray, values: np.ndarray, mean: np.ndarray) -> np.ndarray:
        start = times[0]  # also for a series from another period
        if self.start is not None and self.start < times[-1] and start < self.start + self.span:
            start = self.start
        places = start + np.linspace(0, self.span, len(mean))
        if len(mean) > SPARSE_POINTS:
            return np.interp(places, times, values)
        # Few samples: the mean course, plus a smooth fit to how far the series lies from it.
        nearness = softmax(-np.square((places[:, None] - times) * len(mean) / (self.span or 1)) / 2)
        return mean + nearness @ (values - np.interp(times, places, mean))
