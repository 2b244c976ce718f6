"""The look that every figure shares. Figures are made without pyplot, and so without a display."""

import base64
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure, SubFigure
from matplotlib.text import Text

from dtc.files import atomic

RC: Any = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
}


def new_figure(
    width: float, height: float, rows: int = 1, cols: int = 1, **subplot_kw: Any
) -> tuple[Figure, np.ndarray]:
    """A figure of this size in inches, and its (rows, cols) axes."""
    with rc_context(RC):
        figure = Figure(figsize=(width, height), layout="constrained")
        axes = figure.subplots(rows, cols, squeeze=False, **subplot_kw)
    for axis in axes.flat:
        axis.tick_params(labelsize=8, width=0.6)
    return figure, axes


def message_figure(width: float, message: str) -> Figure:
    """What stands in for a figure that has nothing to draw."""
    figure, axes = new_figure(width, 0.8)
    axes[0, 0].axis("off")
    figure.text(0.5, 0.5, message, ha="center")
    return figure


def save_figure(figure: Figure, *paths: Path) -> None:
    for path in paths:
        undated = {"CreationDate": None} if path.suffix == ".pdf" else None
        with atomic(path) as partial:
            _draw(figure, partial, dpi=200, metadata=undated, bbox_inches="tight")


def png_uri(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()


def keep_text_plain(figure: Figure) -> None:
    """Titles, labels and legends carry users' names, in which dollar signs are not a formula."""
    parts = [figure, *figure.findobj(SubFigure)]
    texts = [text for part in parts for text in part.texts]
    legends = [legend for part in parts for legend in part.legends]
    for axis in figure.axes:
        titles = [child for child in axis.get_children() if isinstance(child, Text)]
        texts += [*titles, axis.xaxis.label, axis.yaxis.label]
        legends += filter(None, [axis.get_legend()])
        for scale in (axis.xaxis, axis.yaxis):
            texts += scale.get_majorticklabels() if scale.get_scale() == "linear" else []
    for text in texts + [text for legend in legends for text in legend.get_texts()]:
        text.set_parse_math(False)


def _draw(figure: Figure, target: Path, **options: Any) -> None:
    keep_text_plain(figure)
    with rc_context(RC):
        figure.savefig(target, **options)
