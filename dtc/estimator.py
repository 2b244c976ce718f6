"""The public estimator."""

from collections.abc import Callable
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
import torch
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils import Tags
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted

from dtc import storage
from dtc.data.series import Collection, require_distinct, stretch
from dtc.errors import InputError
from dtc.model.device import resolve_device
from dtc.recipes import METRIC_NAMES, RECIPES, recipe_module
from dtc.recipes.base import Options

if TYPE_CHECKING:
    from dtc.selection import Stability


class DTC(ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin, BaseEstimator):
    """Deep Temporal Clustering (Madiraju et al. 2018), and two recipes that go past it.

    `X` is (n, length), (n, channels, length), or a list of series of unequal lengths. Trailing NaN
    ends a series, any other NaN is interpolated, and unequal series are stretched to one length.

    Parameters
    ----------
    n_clusters : int or "auto"
        "auto" chooses the number from the data.
    recipe : {"multiscale", "paper", "transient"}
        "multiscale" gives the best clusters in general. "paper" is the published method.
        "transient" finds short events; with two clusters, cluster 1 holds them.
    metric : {"ACF", "CID", "COR", "EUCL"}
        The distance between latents in the "paper" recipe.
    pool : int, optional
        The "paper" recipe's pool size. By default the smallest that gives under 100 latent steps.
    normalize : bool
        Give each series zero mean and unit deviation, where level and amplitude are noise.
    device : str
        "auto" (a CUDA GPU if there is one), "cpu", "cuda" or "cuda:N".
    random_state : int, RandomState or None

    Attributes
    ----------
    labels_ : ndarray (n,)
    n_clusters_ : int
    model_ : torch.nn.Module
    n_channels_, length_ : int
        The channels and the length that the model works at.

    Examples
    --------
    >>> import numpy as np
    >>> t = np.linspace(0, 30, 64)
    >>> X = [np.sin(speed * t + phase) for speed in (1, 3) for phase in range(10)]
    >>> np.bincount(DTC(n_clusters=2).fit(X).labels_)
    array([10, 10])
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_clusters": [Interval(Integral, 1, None, closed="left"), StrOptions({"auto"})],
        "recipe": [StrOptions(set(RECIPES))],
        "metric": [StrOptions(set(METRIC_NAMES))],
        "pool": [Interval(Integral, 1, None, closed="left"), None],
        "normalize": ["boolean"],
        "device": [str],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_clusters: int | Literal["auto"] = 2,
        recipe: str = "multiscale",
        metric: str = "CID",
        pool: int | None = None,
        normalize: bool = False,
        device: str = "auto",
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.recipe = recipe
        self.metric = metric
        self.pool = pool
        self.normalize = normalize
        self.device = device
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster `X`. `y` is ignored."""
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """As `fit(X).transform(X)`, without the second pass."""
        return self._fit(X).cpu().numpy()

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each series, (n,)."""
        return self.predict_proba(X).argmax(axis=1)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Soft assignments (eq. 1 of the paper), (n, n_clusters). Rows sum to 1."""
        collection = self._collect(X)
        return self._run(self.model_, collection)

    def transform(self, X: Any) -> np.ndarray:
        """The latent of each series, (n, size)."""
        collection = self._collect(X)
        return self._run(self.model_.encode, collection)

    def heatmap(self, X: Any) -> np.ndarray:
        """(n, length): high where a series shows its cluster's evidence; NaN past its end."""
        collection = self._collect(X)
        heat = self._run(self.model_.heatmap, collection)
        if collection.width == heat.shape[1] and (collection.lengths == collection.width).all():
            return heat
        own = np.full((len(heat), collection.width), np.nan, dtype=heat.dtype)
        for index, length in enumerate(collection.lengths):
            own[index, :length] = stretch(heat[index], length)
        return own

    def stability(self, X: Any) -> "Stability":
        """Whether `X`, the training data, holds these clusters or only noise."""
        from dtc.selection import stability

        series = self._collect(X).for_fit(self.normalize)
        return stability(recipe_module(self.recipe), series, self._options(self.n_clusters_))

    def save(self, path: str | Path) -> None:
        """Write the fitted model in a versioned format that holds no code."""
        check_is_fitted(self)
        seed = int(self.random_state) if isinstance(self.random_state, Integral) else None
        params = self.get_params() | {"random_state": seed}
        shape = (self.n_channels_, self.length_, self.n_features_in_)
        storage.write(path, storage.Saved(params, shape, self.labels_, self.model_))

    @classmethod
    def load(cls, path: str | Path, device: str = "auto") -> Self:
        """Open a model that `save` wrote, on any device."""
        saved = storage.read(path)
        estimator = cls(**saved.params).set_params(device=device)
        estimator.n_channels_, estimator.length_, estimator.n_features_in_ = saved.shape
        estimator.labels_, estimator.model_ = saved.labels, saved.model
        return estimator

    @property
    def n_clusters_(self) -> int:
        return len(self.model_.clustering.centroids)

    @property
    def _n_features_out(self) -> int:
        return self.model_.clustering.centroids.shape[1]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _fit(self, X: Any) -> torch.Tensor:
        self._validate_params()
        collection = Collection(X, fitting=True)
        series = collection.for_fit(self.normalize)
        recipe = recipe_module(self.recipe)
        options = self._options(2 if self.n_clusters == "auto" else int(self.n_clusters))
        require_distinct(series, options.n_clusters)
        if self.n_clusters == "auto":
            from dtc.selection import choose_n_clusters

            options = replace(options, n_clusters=choose_n_clusters(recipe, series, options))
        fitted = recipe.fit(series, options)
        self.model_ = fitted.model.requires_grad_(False).eval()
        self.n_channels_, self.length_ = series.shape[1:]
        self.n_features_in_ = collection.width
        self.labels_ = fitted.labels
        # A fitted model rests on the CPU, so that a pickle of it opens on any machine.
        self.model_.cpu()
        return fitted.latents

    def _options(self, n_clusters: int) -> Options:
        state = self.random_state
        seed = (
            int(state)
            if isinstance(state, Integral)
            else np.random.default_rng(state).integers(2**31)
        )
        names = getattr(recipe_module(self.recipe), "SETTINGS", ())
        settings = {name: getattr(self, name) for name in names}
        return Options(n_clusters, int(seed), resolve_device(self.device), settings)

    def _collect(self, X: Any) -> Collection:
        check_is_fitted(self)
        collection = Collection(X)
        if collection.channels != self.n_channels_:
            raise InputError(
                f"these series have {collection.channels} channel(s), "
                f"but the model was fitted on {self.n_channels_}"
            )
        return collection

    @torch.no_grad()
    def _run(
        self, function: Callable[[torch.Tensor], torch.Tensor], collection: Collection
    ) -> np.ndarray:
        device = resolve_device(self.device)
        output = np.empty(0)
        self.model_.to(device)
        try:
            for part, block in collection.batches(self.length_, self.normalize):
                result = function(torch.from_numpy(block).to(device)).cpu().numpy()
                if part.start == 0:
                    output = np.empty((len(collection), *result.shape[1:]), result.dtype)
                output[part] = result
        finally:
            self.model_.cpu()
        if not np.isfinite(output).all():
            raise InputError(
                "these series lie too far outside the range that the model was fitted on"
            )
        return output
