"""Multiscale models that were saved in format 1. They read one view, and cannot be fitted anew."""

import torch
from torch import Tensor

from dtc.model.clustering import ClusteringLayer
from dtc.recipes.base import Model
from dtc.recipes.multiscale.anchors import interpolate
from dtc.recipes.multiscale.evidence import Evidence
from dtc.recipes.multiscale.model import RecipeModel
from dtc.recipes.multiscale.projection import Projection
from dtc.recipes.multiscale.views import Describer


class OneViewModel(Model):
    anchors: Tensor
    latents: Tensor
    heatmap = RecipeModel.heatmap  # type: ignore[assignment]

    def __init__(self, view: str, **sizes: int) -> None:
        super().__init__()
        self.config = {"view": view, **sizes}
        k, components = sizes["n_clusters"], sizes["components"]
        self.describer = Describer(sizes["channels"], sizes["length"], [view])
        self.projection = Projection(sizes["features"], components)
        self.clustering = ClusteringLayer(k, components + 1)
        self.evidence = Evidence(k, sum(scale.words for scale in self.describer.scales))
        for name in ("anchors", "latents"):
            self.register_buffer(name, torch.zeros(sizes["anchors"], components + 1))

    def encode(self, x: Tensor) -> Tensor:
        (features,) = self.describer(x).values()
        return interpolate(self.projection(features).rows, self.anchors, self.latents)
