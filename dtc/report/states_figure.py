"""A recording coloured by state, as a matplotlib figure."""

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from dtc.data.dataset import Dataset
from dtc.report.figure import ShownFigure
from dtc.report.palette import cluster_colour
from dtc.report.style import RC, keep_text_plain

MOST_CHANNELS = 6


def states_figure(recording: Dataset, labels: np.ndarray) -> Figure:
    channels = recording.values[0, :MOST_CHANNELS]
    times = np.arange(len(labels)) if recording.times is None else recording.times
    with rc_context(RC):
        figure = ShownFigure(figsize=(10, 1 + 1.3 * len(channels)), layout="constrained")
        axes = figure.subplots(len(channels), sharex=True, squeeze=False)[:, 0]
        for axis, channel in zip(axes, channels, strict=True):
            for state in np.unique(labels):
                axis.plot(
                    times, np.where(labels == state, channel, np.nan), color=cluster_colour(state)
                )
    keep_text_plain(figure)
    return figure
