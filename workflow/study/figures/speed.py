"""How many times faster than each peer."""

import pandas as pd
from matplotlib.figure import Figure

from dtc.report.palette import PALETTE
from dtc.report.style import new_figure


def draw(timings: pd.DataFrame) -> Figure:
    compared = timings.dropna(subset="ratio")[::-1]
    figure, axes = new_figure(7.2, 0.7 + 0.36 * len(compared))
    axis, places = axes[0, 0], range(len(compared))
    axis.bar_label(
        axis.barh(places, compared.ratio - 1, left=1, color=PALETTE[0]),
        [f"{ratio:.1f}×" for ratio in compared.ratio],
        padding=3,
        fontsize=8,
    )
    axis.axvline(2, color=PALETTE[1], linestyle="--", linewidth=0.8)
    axis.set_xscale("log")
    axis.set_xticks(ticks := [1, 2, 5, 10, 20, 50], [f"{tick}×" for tick in ticks])
    axis.minorticks_off()
    axis.set_yticks(places, compared.case + "\nagainst " + compared.peer, fontsize=7)
    axis.set(
        xlim=(min(1, compared.ratio.min() / 1.4), compared.ratio.max() * 1.5),
        xlabel="The peer's time over ours",
    )
    return figure
