"""Describe a sample of series in every view, and find each one's neighbours. No k enters here."""

from typing import NamedTuple

import numpy as np

from dtc.features.graph import Graph, connect
from dtc.features.parallel import in_parallel
from dtc.features.projection import COMPONENTS
from dtc.recipes.multiscale.drift import runs_of, time_order
from dtc.recipes.multiscale.encoder import Encoder, parts
from dtc.recipes.multiscale.views import WORDS, Describer, views_for

UNIT_SERIES = 128  # read to measure units
UNIT_VALUES = 2**20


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
    starts: np.ndarray | None = None,
) -> Survey:
    """Describe `series[sample]`, and join each to its nearest.

    `draw` numbers the kernels' draw, and `starts` say when each series begins.
    """
    _, channels, length = series.shape
    views = views_for(by, length)
    describer = Describer(channels, length, views, by)
    describer.device = device
    if drift := describer.likeness.drift:
        rows = time_order(starts, len(series))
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
        view, projection = views[place], encoder.projections[place]
        return connect(*projection.fit(features[view], view == "words", private=view == "values"))

    return Survey(encoder, in_parallel(project, range(len(views))), features[views[0]])
