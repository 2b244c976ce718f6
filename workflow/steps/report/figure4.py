"""Figure 4: ROC curves with their 95% bands, a row per data set and a column per metric."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dtc.report.palette import PALETTE
from dtc.report.style import message_figure, new_figure, save_figure
from workflow.study.figures.names import METHOD_NAMES
from workflow.study.scoring.results import read_results
from workflow.study.scoring.roc import GRID

PAPER_PANELS = ("MMS", "SonyAIBORobotSurface1", "ShapeletSim", "MoteStrain")
MAX_ROWS, TICKS = 8, (0, 0.5, 1)
# Dashes as well as colours, so that the curves survive a grey print.
LINES = {
    "dtc": (PALETTE[0], "-"),
    "hierarchical": (PALETTE[4], "--"),
    "kshape": (PALETTE[3], ":"),
    "multiscale": (PALETTE[2], "-."),
    "transient": (PALETTE[1], (0, (6, 1))),
    "window_std": (PALETTE[7], (0, (1, 2))),
    "matched_filter": (PALETTE[6], (0, (3, 1, 1, 1, 1, 1))),
}


def run(table: Path, curves: list[Path], own: list[str], png: Path, pdf: Path) -> None:
    scores = read_results(table)
    files = dict(zip(scores.name.unique(), curves, strict=True))
    chosen = {name: dict(np.load(files[name])) for name in choose_rows(scores, own)}
    save_figure(draw(scores, chosen), png, pdf)


def choose_rows(table: pd.DataFrame, own: list[str]) -> list[str]:
    """The paper's four sets, others where those are absent, and the user's own."""
    scored = list(table.name[table.auc.notna()].unique())
    ranked = [name for name in [*PAPER_PANELS, *own, *scored] if name in scored]
    first = list(dict.fromkeys(ranked))[: len(PAPER_PANELS)]
    return list(dict.fromkeys(first + [name for name in own if name in scored]))[:MAX_ROWS]


def draw(table: pd.DataFrame, curves: Mapping[str, Mapping[str, np.ndarray]]) -> Figure:
    """`curves` has the data sets to draw, each with a curve under "method:metric"."""
    if not curves:
        return message_figure(7.2, "No data set has labels, so there is no ROC curve.")
    metrics = list(table.metric[table.method == "dtc"].unique())
    size = (max(4.2, 0.6 + 1.65 * len(metrics)), 1 + 1.7 * len(curves))
    figure, axes = new_figure(*size, len(curves), len(metrics), sharex=True, sharey=True)
    for row, (name, known) in zip(axes, curves.items(), strict=True):
        scores = table[table.name == name]
        for axis, metric in zip(row, metrics, strict=True):
            _panel(axis, scores[scores.metric.isin([metric, ""])], known)
        row[0].set_ylabel(f"{scores.dataset.iloc[0]}\nTrue positive rate")
    for top, bottom, metric in zip(axes[0], axes[-1], metrics, strict=True):
        top.set_title(metric, fontsize=9)
        bottom.set_xlabel("False positive rate")
    lines = {line.get_gid(): line for axis in axes.flat for line in axis.lines}
    shown = [method for method in LINES if method in lines]
    figure.legend(
        [lines[method] for method in shown],
        [METHOD_NAMES[method] for method in shown],
        title="Panels give each AUC; bands are 95% bootstrap intervals",
        title_fontsize=8,
        loc="outside lower center",
        ncols=4 if len(metrics) > 2 else 2,
        frameon=False,
        fontsize=8,
        handlelength=3,
    )
    return figure


def _panel(axis: Axes, scores: pd.DataFrame, curves: Mapping[str, np.ndarray]) -> None:
    axis.plot([0, 1], [0, 1], color="0.8", linewidth=0.6)
    for row in scores.itertuples():
        rate, low, high = curves[f"{row.method}:{row.metric}"]
        colour, dashes = LINES[row.method]
        axis.fill_between(GRID, low, high, color=colour, alpha=0.1, linewidth=0)
        (line,) = axis.plot([0, *GRID], [0, *rate], color=colour, linestyle=dashes, gid=row.method)
        line.set(label=f"{row.auc:.2f}", linewidth=1.6 if row.method == "dtc" else 1)
    axis.legend(loc="lower right", fontsize=6.5, frameon=False, labelspacing=0.15, borderaxespad=0)
    axis.set(xlim=(-0.02, 1), ylim=(0, 1.02), xticks=TICKS, yticks=TICKS, aspect="equal")
