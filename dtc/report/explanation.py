"""What a fitted model has to say about some series. No label is involved."""

from contextlib import suppress
from copy import copy
from typing import Any

import numpy as np

from dtc.clusterer import Clusterer
from dtc.errors import InputError


class Explanation:
    """Of the series of `X` that the model can judge. Rows are those of `dataset`.

    `latents` spare a second pass: those of `fit_encode`, if the model has just been fitted on `X`.
    """

    def __init__(self, model: Clusterer, X: Any, latents: np.ndarray | None = None) -> None:
        self.model = copy(model)  # so that a later fit changes nothing here
        with model.matched(X) as (given, kept):
            self.dataset, rows = kept.dataset, kept.rows
        if latents is None:
            self.probabilities, self.scores = model.assess(self.dataset)
        else:
            self.probabilities, self.scores = model.probabilities_[rows], model.scores_[rows]
        self.latents = model.encode(self.dataset) if latents is None else latents[rows]
        self.clusters = self.probabilities.argmax(axis=1)
        self.stability = model.stability_ or model.stability(self.dataset)
        self.skipped = np.setdiff1d(np.arange(len(given)), rows)  # rows of `X`
        recipe = model.params_["recipe"]
        self.by = model.by_ if recipe == "multiscale" else recipe
        self.groupings = {self.by: self.clusters}  # by `--by` value, best first
        self.examples: dict[int, str] = {}
        self.suggested: list[int] = []

        # The rest holds for the fitted series alone.
        same_ids = np.array_equal(given.ids, model.ids_)
        self.fitted = same_ids and np.array_equal(self.clusters, model.labels_[rows])
        if self.fitted:
            self.groupings |= {by: own[rows] for by, own in [*model.groupings_.items()][1:]}
            self.examples = {int(rows.searchsorted(at)): n for at, n in model.examples_.items()}
            with suppress(InputError):  # the other recipes take no examples
                self.suggested = rows.searchsorted(model.suggest(given, latents=latents)).tolist()
