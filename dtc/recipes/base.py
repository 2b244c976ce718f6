"""The interface between a recipe and the rest.

`dtc/recipes/<name>/recipe.py` defines a subclass of `Model` called `RecipeModel`, and

    def fit(series: np.ndarray, options: Options) -> Fitted

where `series` is (n, channels, length), finite, of any real dtype and perhaps memory-mapped. It is
never written to, and all randomness comes from `options.seed`. A recipe with settings of its own
names them in `SETTINGS`, and finds the estimator's values for them in `options.settings`.

It may also define `fit_best(series, options)`, which chooses the number of clusters and returns the
evidence for each number too, and `rebuild(config)`, if saved files can hold several kinds of model.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from dtc.data.series import slices
from dtc.errors import InputError
from dtc.model.clustering import ClusteringLayer
from dtc.recipes import recipe_module

if TYPE_CHECKING:
    from dtc.selection import Stability


@dataclass(frozen=True)
class Options:
    n_clusters: int
    seed: int = 0
    device: str = "cpu"
    settings: dict[str, Any] = field(default_factory=dict)
    labels_only: bool = False  # no heatmap will be asked of this fit
    examples: dict[int, int] = field(default_factory=dict)  # clusters by row, for multiscale


class Model(nn.Module):
    """A fitted encoder and its clustering layer.

    `type(model)(**model.config)` followed by `load_state_dict` must rebuild it: that is all that
    a saved file holds. Inputs are float64 batches (b, channels, length) in the user's own units.
    """

    config: dict[str, Any]
    clustering: ClusteringLayer  # a model without one overrides `assess` and `shape`

    def encode(self, x: Tensor) -> Tensor:
        """Latents (b, size). A row may not depend on the rest of the batch."""
        raise NotImplementedError

    def heatmap(self, x: Tensor) -> Tensor:
        """(b, length): high where a series shows the evidence for its cluster."""
        raise NotImplementedError

    def assess(self, latents: Tensor) -> tuple[Tensor, Tensor]:
        """Probabilities (b, k), and scores (b,) that are lower for more unusual series."""
        return self.clustering(latents), -self.clustering.distances(latents).amin(dim=1)

    def forward(self, x: Tensor) -> Tensor:
        return self.assess(self.encode(x))[0]

    def stability(self) -> "Stability | None":
        """The verdict on the clusters, from a model that keeps enough of its sample to give one."""
        return None

    def k_evidence(self) -> dict[int, float]:
        """Likewise, the evidence for each number of clusters."""
        return {}

    def suggest(self, latents: Tensor, examples: dict[int, int], count: int) -> list[int]:
        """The rows most worth naming, from a model whose recipe can follow examples."""
        raise InputError("only a newly fitted model of the multiscale recipe can suggest examples")

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of clusters, and the size of a latent."""
        return tuple(self.clustering.centroids.shape)


M = TypeVar("M", bound=Model, covariant=True)


class Fitted(NamedTuple, Generic[M]):
    """A model, and the latents of the series that it was fitted on, which spare a second pass."""

    model: M
    latents: Tensor

    @property
    def labels(self) -> np.ndarray:
        return self.model.assess(self.latents)[0].argmax(dim=1).cpu().numpy()


def rebuild(recipe: str, config: dict[str, Any]) -> Model:
    """The model of a saved `config`, before its state is loaded."""
    module = recipe_module(recipe)
    return module.rebuild(config) if hasattr(module, "rebuild") else module.RecipeModel(**config)


@torch.no_grad()
def apply(function: Callable[[Tensor], Tensor], series: np.ndarray, device: str) -> Tensor:
    """Run `function` over an array of series, a batch at a time."""
    parts = slices(len(series), series[0].size)
    return torch.cat([function(as_tensor(series[part], device)) for part in parts])


def as_tensor(series: np.ndarray, device: str) -> Tensor:
    return torch.from_numpy(np.array(series, dtype=np.float64, order="C")).to(device)
