"""Series as SVG coordinates and small images.

The cluster report is part of the time of every `dtc cluster`, and importing matplotlib alone
takes longer than drawing a whole page this way.
"""

import base64
import io

import numpy as np
from PIL import Image

SIDE = 1000  # drawings fill a square of this side, which the page stretches to fit
BINS = 240
HEAT_COLOURS = ((255, 250, 235), (252, 190, 100), (215, 70, 50), (75, 10, 70))
VALUE_COLOURS = ((20, 60, 130), (120, 175, 215), (247, 247, 247), (235, 145, 110), (140, 15, 35))

Range = tuple[float, float]


def extent(*arrays: np.ndarray) -> Range:
    """The range of the known values, widened if they are all alike."""
    known = np.concatenate([array[~np.isnan(array)] for array in arrays])
    low, high = float(known.min()), float(known.max())
    pad = 0 if high > low else max(abs(low), 1) / 2
    return low - pad, high + pad


def quantiles(rows: np.ndarray, shares: tuple[float, ...]) -> np.ndarray:
    """Of each step's known values, (shares, length). np.nanquantile loops over the steps."""
    ordered, known = np.sort(rows, axis=0), np.sum(~np.isnan(rows), axis=0)
    places = np.round(np.outer(shares, np.maximum(known - 1, 0))).astype(int)
    return np.take_along_axis(ordered, places, axis=0)


def line(values: np.ndarray, span: Range) -> str:
    """SVG points. A long series keeps each bin's lowest and highest value, and so its spikes."""
    if len(values) <= 2 * BINS:
        return _points(values, span)
    low, high = _binned(values, np.fmin), _binned(values, np.fmax)
    rising = np.diff(low + high, append=0) > 0
    return _points(np.where(rising, [low, high], [high, low]).T.ravel(), span)


def band(low: np.ndarray, high: np.ndarray, span: Range) -> str:
    """SVG points around the area between two series."""
    back = _points(_binned(low, np.fmin), span).split()[::-1]
    return " ".join([_points(_binned(high, np.fmax), span), *back])


def image(rows: np.ndarray, span: Range, colours: tuple[tuple[int, int, int], ...]) -> str:
    """A data URI with a line of pixels for each row. Bins keep their extremes; NaN is clear."""
    shade = np.clip((rows - span[0]) / (span[1] - span[0]), 0, 1)
    low, high = _binned(shade, np.fmin), _binned(shade, np.fmax)
    shade = np.where(low + high < 1, low, high) if colours is VALUE_COLOURS else high
    levels = 32
    picture = Image.fromarray(
        np.nan_to_num(shade * (levels - 1) + 0.5, nan=levels).astype(np.uint8)
    )
    stops = np.linspace(0, levels - 1, len(colours))
    ramp = [np.interp(range(levels + 1), stops, part) for part in zip(*colours, strict=True)]
    picture.putpalette(np.column_stack(ramp).astype(np.uint8).tobytes())
    buffer = io.BytesIO()
    picture.save(buffer, "png", transparency=levels)
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()


def gradient(colours: tuple[tuple[int, int, int], ...]) -> str:
    """The CSS for an image's colour bar."""
    return f"linear-gradient(to right, {', '.join(f'rgb{colour}' for colour in colours)})"


def _binned(values: np.ndarray, reduce: np.ufunc) -> np.ndarray:
    length = values.shape[-1]
    starts = np.linspace(0, length, min(length, BINS), endpoint=False).astype(int)
    return reduce.reduceat(values, starts, axis=-1)


def _points(values: np.ndarray, span: Range) -> str:
    xs = np.linspace(0, SIDE, len(values))
    ys = SIDE * (span[1] - values) / (span[1] - span[0])
    known = ~np.isnan(ys)
    pairs = zip(xs[known].tolist(), ys[known].tolist(), strict=True)
    return " ".join(f"{x:.0f},{y:.0f}" for x, y in pairs)
