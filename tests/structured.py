"""Simulated collections with the structure of real ones. Each gives its data and true labels."""

import numpy as np
import pandas as pd

from dtc import windows

HOURS = np.arange(24)


def bump(centre, width, at=HOURS):
    return np.exp(-0.5 * ((at - centre) / width) ** 2)


def as_days(days):
    clock = pd.date_range("2021-01-04", periods=days.size, freq="h")
    return windows(pd.Series(days.ravel(), clock, name="load"), "1d")


def load(random, off, season=1.5):
    """Days of a load whose season, of heating and cooling, outweighs the kind of day."""
    n = len(off)
    weather = np.convolve(random.normal(size=n + 4), np.ones(5) / 12, "valid")
    cold = (np.cos(2 * np.pi * np.arange(n) / 365) + weather)[:, None]
    heating = cold.clip(0) * (1 + bump(7, 2) + bump(19, 2)) - cold.clip(None, 0) * bump(15, 4)
    kind = np.where(off[:, None], 0.6 * bump(13, 4), 0.7 * bump(8, 2) + bump(17, 3))
    return 3 + kind + season * heating + random.normal(0, 0.1, (n, 24))


def kinds_of_day(seed, n=400):
    """The days off fall at random, so that no weekday gives them away."""
    random = np.random.default_rng(seed)
    off = random.random(n) < 0.3
    return as_days(load(random, off)), off


def lasting_change(seed, n=300):
    random = np.random.default_rng(seed)
    after = np.arange(n) > random.integers(n // 4, 3 * n // 4)
    return as_days(load(random, after, season=0.3)), after


def long_spells(seed, n=300):
    random = np.random.default_rng(seed)
    spell = np.arange(n) // 37 % 2 == 1
    return as_days(load(random, spell, season=0.1)), spell


def meters(seed, n=90, days=28, start="2021-03-01"):
    """Three kinds of household, of any size, under much noise."""
    random, truth = np.random.default_rng(seed), np.arange(n) % 3
    peaks = np.array([3, 12, 19])[truth, None] + random.normal(0, 0.7, (n, 1))
    clock = pd.date_range(start, periods=24 * days, freq="h")
    usual = 0.5 + bump(peaks, 2.5, clock.hour.to_numpy())
    scatter = random.uniform(1, 6, (n, 1))
    noise = random.gamma(scatter, 1 / scatter, usual.shape)
    daily = random.lognormal(0, 0.3, (n, days)).repeat(24, axis=1)
    return pd.DataFrame(
        (usual * noise * daily * random.lognormal(0, 1, (n, 1))).T, clock
    ).add_prefix("s"), truth


def shops(seed, n=80):
    """Daily sales that peak in the week or at its end, and grow or shrink."""
    random, truth = np.random.default_rng(seed), np.arange(n) % 2
    clock = pd.date_range("2021-01-01", periods=200)
    week = np.where((clock.dayofweek > 4) == truth[:, None], 1.3, 1)
    course = np.exp(random.normal(0, 0.03, (n, 200)).cumsum(axis=1) + random.normal(4, 1, (n, 1)))
    return pd.DataFrame(random.poisson(week * course).T, clock).add_prefix("s"), truth


def seasons(seed, n=80):
    """Six years of monthly figures that peak in summer or in winter."""
    random, truth = np.random.default_rng(seed), np.arange(n) % 2
    clock = pd.date_range("2015-01-01", periods=72, freq="MS")
    year = np.cos(2 * np.pi * np.arange(72) / 12 + np.pi * truth[:, None])
    trend = random.normal(0, 0.015, (n, 1)) * np.arange(72) + random.normal(5, 1, (n, 1))
    return pd.DataFrame(
        np.exp(0.2 * year + trend + random.normal(0, 0.1, (n, 72))).T, clock
    ).add_prefix("s"), truth


def trends_under_a_cycle(seed, n=80):
    """Every series has the same daily cycle, and half of them grow."""
    random, truth = np.random.default_rng(seed), np.arange(n) % 2
    steps = np.arange(24 * 14)
    values = 5 + np.sin(2 * np.pi * steps / 24) + truth[:, None] * (steps / 168 - 1)
    clock = pd.date_range("2021-01-01", periods=len(steps), freq="h")
    return pd.DataFrame((values + random.normal(0, 0.3, values.shape)).T, clock).add_prefix(
        "s"
    ), truth


def long_table(pairs):
    parts = [
        pd.DataFrame({"id": f"s{i:03}", "time": t, "value": v}) for i, (t, v) in enumerate(pairs)
    ]
    return pd.concat(parts, ignore_index=True)


def stars(seed, n=60):
    """Light curves, seen on some nights of each observing season."""
    random, truth, pairs = np.random.default_rng(seed), np.arange(n) % 3, []
    nights = np.flatnonzero(np.arange(1200) % 365 < 230)
    for kind in truth:
        seen = np.sort(random.choice(nights, random.integers(80, 250), replace=False))
        times = seen + random.uniform(0, 0.3, len(seen))
        phase = times / ([0.55, 6, 150][kind] * random.lognormal(0, 0.25)) + random.random()
        wave = np.sin(2 * np.pi * phase) + [0.4, 0.2, 0][kind] * np.sin(4 * np.pi * phase)
        wave *= [0.4, 0.35, 1][kind] * random.lognormal(0, 0.3)
        pairs.append((times, random.normal(12, 1.5) + wave + random.normal(0, 0.08, len(times))))
    return long_table(pairs), truth


def visits(seed, n=90):
    """A measure that stays, rises or passes a peak, taken at few or at many visits."""
    random, truth, pairs = np.random.default_rng(seed), np.arange(n) % 3, []
    for kind in truth:
        times = np.sort(random.uniform(0, 100, random.choice([8, 12, 40])))
        course = [0 * times, times / 40, 2.5 * bump(45, 20, times)][kind]
        pairs.append((times, course + random.normal(5, 0.4) + random.normal(0, 0.3, len(times))))
    return long_table(pairs), truth


def prices(seed, n=120, sectors=6, length=500):
    """Stocks that follow the market and their sector, each with its own volatility."""
    random, truth = np.random.default_rng(seed), np.arange(n) % sectors
    market = random.uniform(0.5, 1.5, (n, 1)) * random.standard_t(4, length)
    sector = random.uniform(0.4, 0.9, (n, 1)) * random.standard_t(4, (sectors, length))[truth]
    own = random.uniform(0.7, 1.6, (n, 1)) * random.standard_t(4, (n, length))
    moves = 0.007 * random.lognormal(0, 0.3, (n, 1)) * (market + sector + own)
    return np.exp(moves.cumsum(axis=1) + random.normal(4, 1, (n, 1))), truth


def levels(seed, n=120):
    """Four regions in two channels of unlike units. The texture of a series means nothing."""
    random, truth = np.random.default_rng(seed), np.arange(n) % 4
    means = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])[truth] + random.normal(0, 0.1, (n, 2))
    wiggle = np.sin(
        np.arange(60) * random.choice([0.2, 1], (n, 1, 1)) + random.random((n, 2, 1)) * 7
    )
    values = means[..., None] + 0.1 * wiggle + random.normal(0, 0.02, (n, 2, 60))
    return values * [[1e4], [0.01]] + [[2e4], [-3]], truth


def shapes_at_any_level(seed, n=80):
    random, truth = np.random.default_rng(seed), np.arange(n) % 2
    wave = np.sin(np.arange(100) * (0.2 + 0.3 * truth[:, None]) + 7 * random.random((n, 1)))
    return wave + random.normal(0, 0.3, wave.shape) + random.normal(0, 20, (n, 1)), truth
