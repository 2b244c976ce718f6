"""Missing values. A filled gap would look like a state of its own, so long ones are skipped."""

import numpy as np

BRIDGED = 4  # times a channel's usual spacing: a gap up to this long is interpolated
LEAST_SHARE = 0.75  # of what the fullest channel covers; a patchier one would hide the others


def covered(x: np.ndarray) -> np.ndarray:
    """(channels, steps): where a channel has a value, or a gap short enough to bridge."""
    known = ~np.isnan(x)
    for row in known:
        if 1 < len(seen := np.flatnonzero(row)) < len(row):
            spacing = np.diff(seen)
            row[seen[0] : seen[-1]] |= (spacing <= BRIDGED * np.median(spacing)).repeat(spacing)
    return known


def usable_channels(x: np.ndarray) -> np.ndarray:
    counts = covered(x).sum(axis=1)
    return np.flatnonzero(counts >= LEAST_SHARE * counts.max())


def without_gaps(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The steps that every channel covers, with short gaps filled, and a mask of those steps."""
    kept = np.logical_and.reduce(covered(x))
    if not np.isnan(x).any():
        return x, kept
    steps, filled = np.flatnonzero(kept), x[:, kept]
    for channel, values in zip(x, filled, strict=True):
        if (missing := np.isnan(values)).any():
            seen = np.flatnonzero(~np.isnan(channel))
            values[missing] = np.interp(steps[missing], seen, channel[seen])
    return filled, kept


def seams(kept: np.ndarray, resumptions: np.ndarray) -> np.ndarray:
    """Among the `kept` steps, those that follow skipped steps or a gap in time."""
    after = np.union1d(resumptions, np.flatnonzero(kept[1:] & ~kept[:-1]) + 1)
    return np.searchsorted(np.flatnonzero(kept), after)


def across_gaps(labels: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """A label for every step: a skipped one stays in the last state that was seen."""
    return labels if kept.all() else labels[np.maximum(kept.cumsum() - 1, 0)]
