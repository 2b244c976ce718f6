"""The public estimator for one long recording: `StateFinder` under scikit-learn's contract."""

from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from dtc.states.finder import StateFinder


class States(StateFinder, ClusterMixin, BaseEstimator):
    """The regimes of one long recording: when each begins and ends, and which come back.

    `X` is (steps,), (steps, channels), a Series or frame with or without times, or the path of a
    file. Changes of level, spread, rhythm and shape all count; a smooth cycle or a drift does
    not. Gaps are not states: a missing step stays in the last state that was seen.

    Parameters
    ----------
    n_states : int or "auto"
        "auto" gives the few clear ones. A larger number divides those further.
    min_duration : int, str or timedelta, optional
        No segment is shorter. A number of steps or, if `X` has times, such as "90s" or "2h".
    random_state : int, RandomState or None

    Attributes
    ----------
    labels_ : ndarray (steps,)
        The state of each step. States are numbered from 0 as they first appear.
    segments_ : DataFrame
        `start`, `end` and `state`: the times of each segment's first and last step, in their zone.
    n_states_ : int
    typical_ : ndarray (n_states, 2)
        The first and last step of a typical stretch of each state.
    channels_ : tuple of str
        The names of the channels, if they have any.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).normal(size=3000)
    >>> X[1000:2000] += 10
    >>> States().fit(X).segments_
       start   end  state
    0      0   999      0
    1   1000  1999      1
    2   2000  2999      0
    """

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _require_fitted(self) -> None:
        check_is_fitted(self)
