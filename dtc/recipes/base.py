"""The interface between a recipe and the rest. Arrays go in and arrays come out.

`dtc/recipes/<name>/recipe.py` defines

    def fit(series: np.ndarray, options: Options) -> Fitted
    def rebuild(config: dict, arrays: dict) -> Model

where `series` is (n, channels, length), finite, of any real dtype and perhaps memory-mapped. It is
never written to, and all randomness comes from `options.seed`. A recipe with settings of its own
names them in `SETTINGS`, and finds the estimator's values for them in `options.settings`.

It may also define `fit_best(series, options)`, which chooses the number of clusters itself.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from dtc.data.dataset import Dataset
from dtc.errors import InputError
from dtc.verdict import Stability


@dataclass(frozen=True)
class Options:
    n_clusters: int
    seed: int = 0
    device: str = "cpu"  # as the user gave it, so perhaps "auto"
    settings: dict[str, Any] = field(default_factory=dict)
    labels_only: bool = False  # no heatmap will be asked of this fit
    examples: dict[int, int] = field(default_factory=dict)  # clusters by row, for multiscale
    starts: np.ndarray | None = None  # when each series begins. Only their order may be used.


class Model:
    """A fitted encoder and its clusters. Series are float64 (b, channels, length), in any units.

    A saved file holds `config` and `state()`, from which the recipe's `rebuild` makes it again.
    """

    config: dict[str, Any]
    shape: tuple[int, ...]  # the number of clusters, and the size of a latent
    device = "cpu"  # where to work, which the estimator sets before each use
    stability: Stability | None = None
    k_evidence: Mapping[int, float] = MappingProxyType({})  # for each number of clusters

    def encode(self, x: np.ndarray) -> np.ndarray:
        """Latents (b, size). A row may not depend on the rest of the batch."""
        raise NotImplementedError

    def assess(self, latents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Probabilities (b, k), and scores (b,) that are lower for more unusual series."""
        raise NotImplementedError

    def heatmap(self, x: np.ndarray) -> np.ndarray:
        """(b, length): high where a series shows the evidence for its cluster."""
        raise NotImplementedError

    def state(self) -> dict[str, np.ndarray]:
        raise NotImplementedError

    def observe(
        self, dataset: Dataset, labels: np.ndarray, encode: Callable[[Dataset], np.ndarray]
    ) -> None:
        """See the fitted series as they were given, gaps and all, if a verdict needs that."""

    def suggest(self, latents: np.ndarray, examples: dict[int, int], count: int) -> list[int]:
        """The rows most worth naming, from a model whose recipe can follow examples."""
        raise InputError("only a newly fitted model of the multiscale recipe can suggest examples")

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return self.assess(self.encode(x))[0]


M = TypeVar("M", bound=Model, covariant=True)


class Fitted(NamedTuple, Generic[M]):
    """A model, and the latents of the series that it was fitted on, which spare a second pass."""

    model: M
    latents: np.ndarray

    @property
    def labels(self) -> np.ndarray:
        return self.model.assess(self.latents)[0].argmax(axis=1)
