"""The interface between a recipe and the rest.

`dtc/recipes/<name>/recipe.py` defines a subclass of `Model` called `RecipeModel`, and

    def fit(series: np.ndarray, options: Options) -> Fitted

where `series` is (n, channels, length), finite, of any real dtype and perhaps memory-mapped. It is
never written to, and all randomness comes from `options.seed`. A recipe with settings of its own
names them in `SETTINGS`, and finds the estimator's values for them in `options.settings`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from dtc.data.series import slices
from dtc.model.clustering import ClusteringLayer


@dataclass(frozen=True)
class Options:
    n_clusters: int
    seed: int = 0
    device: str = "cpu"
    settings: dict[str, Any] = field(default_factory=dict)
    labels_only: bool = False  # no heatmap will be asked of this fit


class Model(nn.Module):
    """A fitted encoder and its clustering layer.

    `type(model)(**model.config)` followed by `load_state_dict` must rebuild it: that is all that
    a saved file holds. Inputs are float64 batches (b, channels, length) in the user's own units.
    """

    config: dict[str, Any]
    clustering: ClusteringLayer

    def encode(self, x: Tensor) -> Tensor:
        """Latents (b, size). A row may not depend on the rest of the batch."""
        raise NotImplementedError

    def heatmap(self, x: Tensor) -> Tensor:
        """(b, length): high where a series shows the evidence for its cluster."""
        raise NotImplementedError

    def forward(self, x: Tensor) -> Tensor:
        return self.clustering(self.encode(x))


M = TypeVar("M", bound=Model, covariant=True)


class Fitted(NamedTuple, Generic[M]):
    """A model, and the latents of the series that it was fitted on, which spare a second pass."""

    model: M
    latents: Tensor

    @property
    def labels(self) -> np.ndarray:
        return self.model.clustering(self.latents).argmax(dim=1).cpu().numpy()


@torch.no_grad()
def apply(function: Callable[[Tensor], Tensor], series: np.ndarray, device: str) -> Tensor:
    """Run `function` over an array of series, a batch at a time."""
    parts = slices(len(series), series[0].size)
    return torch.cat([function(as_tensor(series[part], device)) for part in parts])


def as_tensor(series: np.ndarray, device: str) -> Tensor:
    return torch.from_numpy(np.array(series, dtype=np.float64, order="C")).to(device)
