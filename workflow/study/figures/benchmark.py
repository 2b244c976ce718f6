"""The benchmark's figures."""

import pandas as pd
from aeon.visualisation import plot_critical_difference
from matplotlib.figure import Figure

from dtc.report.palette import PALETTE
from dtc.report.style import message_figure, new_figure
from workflow.study.figures.names import METHOD_NAMES
from workflow.study.scoring.comparison import by_method, complete_block


def critical_difference(scores: pd.DataFrame) -> Figure:
    """Mean ranks. A bar joins methods that Wilcoxon tests, Holm-corrected, cannot tell apart."""
    ari = complete_block(by_method(scores, "ari")).rename(columns=METHOD_NAMES)
    if min(ari.shape) < 2:
        return message_figure(6, "Ranks need two sets and two methods.")
    figure, axis = plot_critical_difference(ari.values, [*ari], alpha=0.05, width=9, textspace=2.6)
    axis.set_title(f"Mean rank by ARI on {len(ari)} sets", y=1.05, fontsize=14)
    return figure


def accuracy_against_time(scores: pd.DataFrame) -> Figure:
    timed = scores[scores.seconds.notna()]
    ari = by_method(timed, "ari").dropna(axis=1, how="all").dropna()
    seconds = by_method(timed, "seconds").loc[ari.index]
    figure, axes = new_figure(5, 3.4)
    axis = axes[0, 0]
    for method, colour, marker in zip(ari, PALETTE, "os^D", strict=False):
        place = (seconds[method].mean(), ari[method].mean())
        error = ari[method].std(ddof=0) / len(ari) ** 0.5
        axis.errorbar(*place, yerr=error, fmt=marker, color=colour, label=METHOD_NAMES[method])
    axis.legend(loc="upper left", frameon=False, fontsize=8)
    axis.set(xscale="log", xlabel="Seconds per set (mean, one thread)")
    axis.set_ylabel("ARI (mean ± standard error)")
    axis.set_title(f"The {len(ari)} sets that all of these finish within the time cap", fontsize=9)
    axis.margins(0.2)
    return figure
