"""The fitted model: one view, and a map from that view to the latents of the fitted sample."""

import torch
from torch import Tensor
from torch.nn import functional as F

from dtc.model.clustering import ClusteringLayer
from dtc.recipes.base import Model
from dtc.recipes.multiscale.evidence import Evidence
from dtc.recipes.multiscale.graph import nearest
from dtc.recipes.multiscale.projection import Projection
from dtc.recipes.multiscale.views import Describer

NEIGHBOURS = 10
TOUCHING = 1e-6  # a squared distance that counts as none


class RecipeModel(Model):
    anchors: Tensor  # the sample, in the chosen view
    latents: Tensor  # the sample, after diffusion

    def __init__(
        self,
        channels: int,
        length: int,
        n_clusters: int,
        view: str,
        features: int,
        components: int,
        anchors: int,
    ) -> None:
        super().__init__()
        self.config = {
            "channels": channels,
            "length": length,
            "n_clusters": n_clusters,
            "view": view,
            "features": features,
            "components": components,
            "anchors": anchors,
        }
        self.describer = Describer(channels, length)
        self.projection = Projection(features, components)
        self.clustering = ClusteringLayer(n_clusters, components + 1)
        self.evidence = Evidence(n_clusters, sum(scale.words for scale in self.describer.scales))
        self.register_buffer("anchors", torch.zeros(anchors, components + 1))
        self.register_buffer("latents", torch.zeros(anchors, components + 1))

    def encode(self, x: Tensor) -> Tensor:
        view = self.config["view"]
        return self.interpolate(self.projection(self.describer(x, [view])[view]))

    def interpolate(self, rows: Tensor) -> Tensor:
        """Average the nearest anchors' latents by inverse squared distance (Shepard's method).

        An anchor gets its own latent. Weights fall to zero at the farthest neighbour, so the
        latent does not jump where two anchors swap places.
        """
        near = nearest(rows, self.anchors, min(NEIGHBOURS + 1, len(self.anchors)))
        weights = 1 / ((self.anchors[near] - rows[:, None]).square().sum(dim=2) + TOUCHING)
        weights = weights - 0.9999 * weights.amin(dim=1, keepdim=True)
        weights = weights / weights.sum(dim=1, keepdim=True)
        return F.embedding_bag(near, self.latents, mode="sum", per_sample_weights=weights)

    def heatmap(self, x: Tensor) -> Tensor:
        clusters = self(x).argmax(dim=1)
        return self.evidence(self.describer.shapes(x), clusters, self.describer.scales)
