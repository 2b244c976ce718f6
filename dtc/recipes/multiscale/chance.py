"""Could the series all be white noise, random walks, or something between, about one common course?

A random walk that happens to rise differs from one that falls, and every sample of them is cut in
the same place, so no measure of the clusters tells them from a real continuum. But once each step
is predicted from the one before, what is left is white noise, alike in all series. That is tested
against shuffles of those residuals.
"""

from collections.abc import Iterator

import numpy as np

from dtc.data.series import extent

MOST_SERIES, MOST_CHANNELS, MOST_STEPS = 200, 16, 1024
SMOOTH, FORGOTTEN = 0.6, 0.3  # correlations: of successive changes, and of values a stride apart
SHUFFLES = {4: 2.0, 12: 1.15, 60: 1.0}  # so many more, until the excess is this far from 1
DEVIATIONS = 6  # of a statistic among the shuffles, by which the series must exceed their mean
RATIO = 1.15  # and this many times that mean, or in a large sample any slight misfit would count


def beyond_chance(series: np.ndarray) -> bool:
    """Whether any channel is more than such noise. `series` (n, channels, length) may hold NaN."""
    series = series[:: -(-len(series) // MOST_SERIES)]
    length = int(np.median(extent(series)[1])) + 1
    series = series[:, :: -(-series.shape[1] // MOST_CHANNELS), :length]
    for channel in series.swapaxes(0, 1).astype(float):
        # Of long series, the start is tested in detail, and the whole at every so many steps.
        for x in (channel[:, :MOST_STEPS], channel[:, :: -(-length // MOST_STEPS)]):
            if length > 2 and all(_excess(own) > 1 for own in _residuals(np.ma.masked_invalid(x))):
                return True
            if length <= MOST_STEPS:
                break
    return False


def _residuals(x: np.ma.MaskedArray) -> Iterator[np.ma.MaskedArray]:
    """What each kind of noise would leave of series (n, length)."""
    values = (x - x.min()) / (x.max() - x.min() or 1)
    own = values - values.mean(axis=0)
    yield _unpredicted(own)
    # Smoothed noise is as wide at one step as at any other, and soon forgets where it has been.
    if _correlation(own[:, 1:] - own[:, :-1], 1) > SMOOTH and own.std(axis=0).min() > own.std() / 2:
        lags = (lag for lag in range(1, x.shape[1] // 4) if _correlation(own, lag) < FORGOTTEN)
        if stride := next(lags, 0):
            yield _unpredicted(own[:, stride // 2 :: stride])
    steps, sizes = values[:, 1:] - values[:, :-1], values.std(axis=1)
    if sizes.min() > 0.99 * sizes.max():  # z-scoring has given each walk its own size of step
        yield steps / steps.std(axis=1, keepdims=True)
    elif x.min() > 0:  # prices walk in their logarithms
        yield np.ma.log(x[:, 1:] / x[:, :-1])


def _correlation(x: np.ma.MaskedArray, lag: int) -> float:
    return float(
        np.ma.filled((x[:, lag:] * x[:, :-lag]).mean() / ((x[:, :-lag] ** 2).mean() or 1), 0)
    )


def _unpredicted(x: np.ma.MaskedArray) -> np.ma.MaskedArray:
    return x[:, 1:] - _correlation(x, 1) * x[:, :-1]


def _excess(residuals: np.ma.MaskedArray) -> float:
    """Over 1 if the residuals (n, steps) show something that their shuffles do not."""
    random = np.random.default_rng(0)
    residuals = residuals - residuals.mean(axis=0)
    scaled = (residuals / (residuals.std() or 1)).filled(np.nan).clip(-4, 4).astype(np.float32)
    known = scaled[~np.isnan(scaled)]
    if not known.any():
        return 0.0
    scaled[np.isnan(scaled)] = random.choice(known, scaled.size - known.size)
    found, shuffled = _statistics(scaled), list[np.ndarray]()
    for count, plain in SHUFFLES.items():
        shuffled += [_statistics(random.permuted(scaled, axis=0)) for _ in range(count)]
        usual, deviation = np.mean(shuffled, axis=0), np.std(shuffled, axis=0, ddof=1)
        excess = (found / (np.maximum(usual + DEVIATIONS * deviation, RATIO * usual) + 1e-9)).max()
        if not 1 / plain < excess < plain:
            break
    return float(excess)


def _statistics(residuals: np.ndarray) -> np.ndarray:
    """How far the series differ in level and in each octave's power, share a shape, or persist."""
    power = np.abs(np.fft.rfft(residuals)) ** 2
    octaves = np.add.reduceat(power, 2 ** np.arange((power.shape[1] - 1).bit_length()), axis=1)
    traits = np.sqrt(np.column_stack([power[:, 0], octaves, power.sum(axis=1)]))
    short = residuals if len(residuals) < residuals.shape[1] else residuals.T
    shared = np.linalg.eigvalsh(short @ short.T)[-1]
    persistence = 0.5 + abs((residuals[:, 1:] * residuals[:, :-1]).mean())
    return np.array([*traits.std(axis=0), shared, persistence])
