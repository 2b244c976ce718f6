"""The public estimator: `Clusterer` under scikit-learn's contract."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils import Tags
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted

from dtc.clusterer import Clusterer
from dtc.recipes import LIKENESSES, METRIC_NAMES, RECIPES


class DTC(
    Clusterer, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin, BaseEstimator
):
    """Deep Temporal Clustering (Madiraju et al. 2018), and two recipes that go past it.

    `X` is an array (n, length) or (n, channels, length), a list of series of unequal lengths, a
    pandas frame in any layout that a file may have, a list or dict of frames or Series, or what
    `dtc.windows` and `read_table` return. docs/reading.md has the rules for gaps and times.
    A series with next to no values is left out with a warning: its label is -1, and its rows in
    other outputs are NaN.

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
        Seeds the "paper" and "transient" recipes. "multiscale" gives one answer for every seed.
    by : {"auto", "curve", "pattern", "level", "changes"}
        What "alike" means, in the "multiscale" recipe: the same rises and falls at the same times;
        the same shapes and texture anywhere; the same mean; or the same moves from step to step.

    Attributes
    ----------
    labels_ : ndarray (n,)
    probabilities_, scores_ : ndarray (n, n_clusters) and (n,)
        `predict_proba` and `score_samples` of the fitted series. A saved model does not keep them.
    stability_ : Stability or None
        The verdict on the clusters, and on each. None where it takes `stability(X)`: for the other
        recipes, and for models saved in format 1.
    k_evidence_ : dict
        A score for each number of clusters, highest for the one that "auto" takes. The other
        recipes have it only after "auto".
    ids_ : ndarray (n,)
        What each label belongs to: a name, a window's start, or a place in an array.
    left_out_ : dict
        Why each series with the label -1 was left out, by id.
    channels_, times_
        The channels' names, and the shared clock over which series are compared, if any.
    examples_ : dict
        The names that `fit` was given, by row.
    cluster_names_ : list of str or None
        A name for each cluster number, if there were examples.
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
        "by": [StrOptions(set(LIKENESSES))],
    }

    # scikit-learn adds `set_output` only to the methods that a class defines itself.
    transform = Clusterer.transform
    fit_transform = Clusterer.fit_transform

    @property
    def _n_features_out(self) -> int:
        return self.model_.shape[1]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _require_fitted(self) -> None:
        check_is_fitted(self)

    def _fit(self, X: Any, examples: Mapping[int, Any] | None) -> np.ndarray:
        self._validate_params()
        return super()._fit(X, examples)
