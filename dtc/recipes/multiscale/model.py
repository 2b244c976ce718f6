"""The fitted model: the views, and the sample whose clusters new series join."""

import numpy as np
import torch
from torch import Tensor, nn

from dtc.data.series import count_distinct
from dtc.recipes.base import Model
from dtc.recipes.multiscale.anchors import Anchors
from dtc.recipes.multiscale.counting import COUNTS, count_evidence
from dtc.recipes.multiscale.evidence import Evidence
from dtc.recipes.multiscale.guidance import Examples, suggest
from dtc.recipes.multiscale.islands import find_islands
from dtc.recipes.multiscale.parallel import own_threads, spread
from dtc.recipes.multiscale.partition import MOST_SLICES, best_partition
from dtc.recipes.multiscale.pointwise import MeanEvidence
from dtc.recipes.multiscale.projection import Projection
from dtc.recipes.multiscale.survey import parts
from dtc.recipes.multiscale.verdict import judge
from dtc.recipes.multiscale.views import Describer
from dtc.selection import Stability


class RecipeModel(Model):
    def __init__(
        self,
        channels: int,
        length: int,
        n_clusters: int,
        features: dict[str, int],
        components: int,
        anchors: int,
        by: str = "auto",
    ) -> None:
        """`features` has the number of each view's features."""
        super().__init__()
        self.config = {
            "channels": channels,
            "length": length,
            "n_clusters": n_clusters,
            "features": features,
            "components": components,
            "anchors": anchors,
            "by": by,
        }
        self.describer = Describer(channels, length, [*features], by)
        self.projections = nn.ModuleList(Projection(size, components) for size in features.values())
        self.anchors = Anchors(anchors, len(features), components + 1, n_clusters)
        self.evidence = (
            Evidence(n_clusters, sum(scale.words for scale in self.describer.scales))
            if self.describer.scales
            else MeanEvidence(n_clusters, channels, self.describer.points)
        )

    @property
    def shape(self) -> tuple[int, ...]:
        return self.config["n_clusters"], self.anchors.latents.shape[1]

    @own_threads()
    def encode(self, x: Tensor) -> Tensor:
        def offsets(part: slice) -> Tensor:
            views = zip(self.projections, self.describer(x[part]).values(), strict=True)
            return torch.stack([project(features).offsets for project, features in views], dim=1)

        return self.anchors.scaled(torch.cat(spread(offsets, parts(len(x), x[0].numel()))))

    @own_threads()
    def assess(self, latents: Tensor) -> tuple[Tensor, Tensor]:
        return self.anchors.assess(latents)

    @own_threads()
    def heatmap(self, x: Tensor) -> Tensor:
        clusters = self(x).argmax(dim=1)
        if isinstance(self.evidence, MeanEvidence):
            values = self.describer(x)["values"].unflatten(1, (x.shape[1], -1))
            return self.evidence(values, clusters, x.shape[2])
        shapes = self.describer.shapes(self.describer.likeness(x))
        return self.evidence(shapes, clusters, self.describer.scales)

    @own_threads()
    def suggest(self, latents: Tensor, examples: dict[int, int], count: int) -> list[int]:
        """The rows of `latents` most worth naming. `examples` gives clusters by row."""
        known = Examples.among(np.arange(len(latents)), examples)
        return suggest(self.anchors.graphs(latents), self.assess(latents)[0].float(), known, count)

    @own_threads()
    def stability(self) -> Stability:
        labels = self.anchors.memberships.argmax(dim=1)
        sizes = labels.bincount(minlength=self.shape[0]).numpy()
        return judge(self.anchors.graphs(), labels, sizes)

    @own_threads()
    def k_evidence(self) -> dict[int, float]:
        graphs = self.anchors.graphs()
        distinct = count_distinct(self.anchors.latents.numpy().round(4), COUNTS[-1])
        if not (islands := find_islands(graphs)):
            evidence = count_evidence(graphs, distinct)
            if max(evidence, key=evidence.__getitem__, default=0) <= MOST_SLICES:
                return evidence
        return best_partition(graphs, islands, distinct)[1]  # slower, and may overrule the above
