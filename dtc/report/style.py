"""The look that every figure shares. Figures are made without pyplot, and so without a display.

A function that draws a figure is decorated with `styled`.
"""

import io
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.text import Text

from dtc.files import atomic

RC: Any = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "date.converter": "concise",
    "pdf.fonttype": 42,  # journals refuse the default, Type 3
}
styled = rc_context(RC)


class ShownFigure(Figure):
    """A notebook shows a plain `Figure` only once pyplot has been used. This one shows itself."""

    def _repr_png_(self) -> bytes:
        self.savefig(picture := io.BytesIO(), format="png")
        return picture.getvalue()


@styled
def new_figure(
    width: float, height: float, rows: int = 1, cols: int = 1, **subplot_kw: Any
) -> tuple[Figure, np.ndarray]:
    """A figure of this size in inches, and its (rows, cols) axes."""
    figure = ShownFigure(figsize=(width, height), layout="constrained")
    axes = figure.subplots(rows, cols, squeeze=False, **subplot_kw)
    for axis in axes.flat:
        axis.tick_params(labelsize=8, width=0.6)
    return figure, axes


def message_figure(width: float, message: str) -> Figure:
    """What stands in for a figure that has nothing to draw."""
    figure = ShownFigure(figsize=(width, 0.8))
    figure.text(0.5, 0.5, message, ha="center")
    return figure


@styled
def save_figure(figure: Figure, *paths: Path) -> None:
    for path in paths:
        undated = {"CreationDate": None} if path.suffix == ".pdf" else None
        with atomic(path) as partial:
            plain_text(figure).savefig(partial, dpi=200, metadata=undated, bbox_inches="tight")


def plain_text(figure: Figure) -> Figure:
    """Titles, labels and legends carry users' names, in which dollar signs are not a formula."""
    ticks = [label for axis in figure.axes for label in axis.get_yticklabels()]
    for text in ticks + figure.findobj(Text):
        text.set_parse_math(text.get_text()[:13] in ("", "$\\mathdefault"))  # as a log axis writes
    return figure
