"""The public estimator: `Clusterer` under scikit-learn's contract."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from dtc.clusterer import Clusterer
from dtc.data.inputs import as_dataset
from dtc.report.clusters_result import ClustersResult
from dtc.report.explain import explain
from dtc.report.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure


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

    def transform(self, X: Any) -> Any:
        """The latent of each series, (n, size)."""
        return self._as_output(self.encode(X), X)

    def fit_transform(
        self, X: Any, y: Any = None, examples: Mapping[int, Any] | None = None
    ) -> Any:
        """As `fit(X).transform(X)`, without the second pass."""
        return self._as_output(self.fit_encode(X, examples), X)

    def result(self, X: Any) -> Result:
        """The clusters of `X` as a `Result`: the table, plot, page and files of the command."""
        return ClustersResult(*explain(self, X), self.save)

    def plot(self, X: Any) -> "Figure":
        """A matplotlib figure: all clusters on one plot, then each one's typical members."""
        return self.result(X).plot()

    def report(self, X: Any, path: str | Path) -> None:
        """Write the page that `dtc cluster` writes, for the series in `X`."""
        self.result(X).report(path)

    def _as_output(self, latents: np.ndarray, X: Any) -> Any:
        """`set_output` would copy a frame's index, which is right only if a row is a series."""
        chosen = getattr(self, "_sklearn_output_config", {}).get("transform")
        as_frame = (chosen or get_config()["transform_output"]) == "pandas"
        if not as_frame or not isinstance(X, pd.DataFrame | pd.Series):
            return latents
        ids = as_dataset(X, self.alignment_).ids
        by_row = len(X) == len(ids) and [*ids] != [*map(str, getattr(X, "columns", ()))]
        return pd.DataFrame(latents, X.index if by_row else pd.Index(ids, name="id"))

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
