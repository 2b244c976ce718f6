"""Figure 3: three MMS windows over their heatmaps."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from dtc.report.palette import PALETTE
from dtc.report.style import new_figure, save_figure
from workflow.study.scoring.heatmaps import Heatmaps, choose_windows, load_heatmaps


def run(maps: list[Path], png: Path, pdf: Path) -> None:
    save_figure(draw(load_heatmaps(*maps)), png, pdf)


def draw(maps: Heatmaps) -> Figure:
    dataset, windows = maps.dataset, choose_windows(maps)
    step = dataset.step_seconds or 1
    seconds = np.arange(dataset.values.shape[2]) * step
    rows = (
        (dataset.values[:, 0], f"B_N ({dataset.unit})", "black"),
        (maps.paper, f"Paper's network ({maps.metric})\nevent-cluster evidence", PALETTE[0]),
        (maps.transient, "Transient (ours)\nevidence", PALETTE[1]),
    )
    figure, axes = new_figure(7.2, 4.8, len(rows), len(windows), sharex=True, sharey="row")
    for column, (kind, index) in zip(axes.T, windows.items(), strict=True):
        known = np.empty((0, 2)) if dataset.events is None else dataset.events[index] * step
        for axis, (values, _, colour) in zip(column, rows, strict=True):
            axis.plot(seconds, values[index], color=colour, linewidth=0.8)
            for centre, sigma in known[np.isfinite(known[:, 0])]:
                axis.axvspan(centre - 2 * sigma, centre + 2 * sigma, color="0.92", linewidth=0)
                axis.axvline(centre, color="0.45", linewidth=0.6, linestyle="--")
        column[0].set_title(f"{kind}\n{dataset.ids[index]}", fontsize=8)
        column[-1].set(xlabel="Time (s)", xlim=(0, seconds[-1] + step))
    for axis, (_, label, _) in zip(axes[:, 0], rows, strict=True):
        axis.set_ylabel(label)
    figure.align_ylabels()
    marks = "" if dataset.events is None else ": grey marks each simulated pulse (centre ± 2σ)"
    guessed = "; events as the transient recipe finds them" if dataset.labels is None else ""
    figure.suptitle(dataset.title + marks + guessed, fontsize=9)
    return figure
