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
from dtc.report.explanation import Explanation
from dtc.report.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class DTC(
    Clusterer, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin, BaseEstimator
):
    """Deep Temporal Clustering (Madiraju et al. 2018), and two recipes that go past it.

    `X` is an array (n, length) or (n, channels, length), a list of series, a path, a folder, pandas
    data in any layout that a file may have, or what `windows` and `read_table` return. A series
    with next to no values is left out with a warning: its label is -1, and its other outputs NaN.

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
        "auto", "cpu", "cuda" or "cuda:N". With "auto", a recipe that trains a network takes a CUDA
        GPU if there is one, and the default recipe takes the CPU.
    random_state : int, RandomState or None
        Seeds the "paper" and "transient" recipes. "multiscale" gives one answer for every seed.
    by : str
        What "alike" means in the "multiscale" recipe, as docs/guiding.md lists. "auto" notices it.

    Attributes
    ----------
    labels_, ids_ : ndarray (n,)
        Each series' cluster, and its name, its window's start or its place in an array.
    groupings_ : dict
        Up to three different labellings, best first, under the `by` value that gives each. The
        first is `labels_`. The others are fitted when they are first asked for.
    by_, n_clusters_
        What "auto" came to.
    probabilities_, scores_ : ndarray (n, n_clusters) and (n,)
        `predict_proba` and `score_samples` of the fitted series. A saved model does not keep them.
    stability_ : Stability or None
        The verdict on the clusters. For the other recipes it is None: call `stability(X)`.
    k_evidence_ : dict
        A score for each number of clusters. The other recipes have it only after "auto".
    left_out_ : dict
        Why each series with the label -1 was left out, by id.
    examples_, cluster_names_
        The names that `fit` was given, by row, and the name of each cluster.
    channels_, times_, n_channels_, length_
        The channels and the shared clock, if any, and the size that the model works at.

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
        return ClustersResult(Explanation(self, X))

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
