"""Look at a sample of series in every view: the first half of a fit, which no k enters."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from dtc.data.series import slices
from dtc.recipes.base import as_tensor
from dtc.recipes.multiscale.graph import Graph, connect
from dtc.recipes.multiscale.parallel import spread
from dtc.recipes.multiscale.projection import COMPONENTS, Projection
from dtc.recipes.multiscale.views import VIEWS, Describer, views_for

UNIT_SERIES = 128  # read to measure units
UNIT_VALUES = 2**20
PART_SERIES = 256  # described at a time, by one thread


class Survey(NamedTuple):
    """The lists have an entry for each of the describer's views. Graphs are on the CPU."""

    describer: Describer
    projections: list[Projection]
    graphs: list[Graph]
    first_features: Tensor  # for heatmaps: the words, or the values where there are none


def survey(
    series: np.ndarray,
    sample: np.ndarray,
    device: str,
    by: str = "auto",
    draw: int = 0,
) -> Survey:
    """Describe `series[sample]`, and join each to its nearest. `draw` numbers the kernels' draw."""
    views = views_for(by)
    describer = Describer(series.shape[1], series.shape[2], views, by).to(device)
    count = np.clip(UNIT_VALUES // series[0].size, 9, UNIT_SERIES)
    few = sample[:: -(-len(sample) // count)]
    describer.draw(as_tensor(series[few], device), torch.Generator().manual_seed(draw))
    first = describer(as_tensor(series[sample[:1]], device))
    features = {view: row.new_empty(len(sample), row.shape[1]) for view, row in first.items()}

    def describe(part: slice) -> None:
        for view, block in describer(as_tensor(series[sample[part]], device)).items():
            features[view][part] = block

    def project(view: str) -> tuple[Projection, Graph]:
        projection = Projection(features[view].shape[1], min(COMPONENTS, len(sample))).to(device)
        rows, offsets = projection.fit(features[view], VIEWS[view].standardise)
        return projection, connect(rows.cpu(), offsets.cpu())

    spread(describe, parts(len(sample), series[0].size))
    projections, graphs = zip(*spread(project, views), strict=True)
    return Survey(describer, [*projections], [*graphs], features[views[0]])


def parts(count: int, values_each: int) -> list[slice]:
    return list(slices(count, values_each, min(PART_SERIES * values_each, 2**18)))
