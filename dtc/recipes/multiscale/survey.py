"""Describe a sample of series in every view, and find each one's neighbours. No k enters here."""

from typing import NamedTuple

import numpy as np

from dtc.features.graph import Graph, connect
from dtc.features.parallel import in_parallel
from dtc.features.projection import COMPONENTS, Projection
from dtc.recipes.multiscale.drift import runs_of
from dtc.recipes.multiscale.encoder import Encoder, parts
from dtc.recipes.multiscale.views import WORDS, Describer, views_for

UNIT_SERIES = 128  # read to measure units
UNIT_VALUES = 2**20
LONE = 0.7  # the share of a series that lies along one axis, from which the axis is that series
LITTLE = 0.02  # of the other series' variance


class Survey(NamedTuple):
    encoder: Encoder
    graphs: list[Graph]  # one for each of its views
    first_features: np.ndarray  # for heatmaps: the words, or the values where there are none


def survey(
    series: np.ndarray,
    sample: np.ndarray,
    device: str,
    by: str = "auto",
    draw: int = 0,
    order: np.ndarray | None = None,
) -> Survey:
    """Describe `series[sample]`, and join each to its nearest.

    `draw` numbers the kernels' draw, and `order` has all the rows in order of time.
    """
    views, (_, channels, length) = views_for(by), series.shape
    describer = Describer(channels, length, views, by)
    describer.device = device
    if drift := describer.likeness.drift:
        rows = np.arange(len(series)) if order is None else order
        drift.fit(series[runs_of(rows, series[0].size)])
    count = np.clip(UNIT_VALUES // series[0].size, 9, UNIT_SERIES)
    few = series[sample[:: -(-len(sample) // count)]].astype(float)
    describer.draw(few, np.random.default_rng(draw))
    blocks = in_parallel(
        lambda part: describer(series[sample[part]].astype(float)),
        parts(len(sample), series[0].size),
    )
    features = {view: np.concatenate([block.pop(view) for block in blocks]) for view in views}
    sizes = {view: own.shape[1] for view, own in features.items()}
    encoder = Encoder(channels, length, sizes, min(COMPONENTS, len(sample)), by, WORDS)
    encoder.describer = describer

    def project(place: int) -> Graph:
        own = features[views[place]]
        projected = encoder.projections[place].fit(own, views[place] == "words")
        if views[place] == "values" and len(lone := _lone_rows(projected.offsets)):
            encoder.projections[place] = again = Projection(*encoder.projections[place].axes.shape)
            again.fit(np.delete(own, lone, axis=0), False)
            projected = again(own)
        return connect(*projected)

    return Survey(encoder, in_parallel(project, range(len(views))), features[views[0]])


def _lone_rows(offsets: np.ndarray) -> np.ndarray:
    """Outliers with an axis that the others hardly use. A saved model would give them away."""
    squares, n = offsets[:, :-1] ** 2, len(offsets)
    owners, owned = squares.argmax(axis=0), squares.max(axis=0)
    others = squares.sum(axis=0) - owned * n / max(n - 1, 1)  # about their own mean
    lone = (owned > LONE * np.square(offsets[owners]).sum(axis=1)) & (owned > others)
    return owners[lone & (others < LITTLE * others.sum()) & (n > 7)]
