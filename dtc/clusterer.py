"""Fitting and labelling. `DTC` adds scikit-learn and the reports, which are slow to import."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import cache, partial
from inspect import signature
from numbers import Integral
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from dtc import examples as named
from dtc import storage
from dtc.data.alignment import Alignment, Kept, comparable, without_empty
from dtc.data.dataset import Dataset
from dtc.data.inputs import as_dataset
from dtc.data.series import Collection, require_distinct, stretch
from dtc.errors import InputError, naming, spelling
from dtc.features.cycles import Cycle
from dtc.features.summaries import SUMMARIES, summarised, summary_for
from dtc.groupings import Groupings
from dtc.recipes import LIKENESSES, METRIC_NAMES, RECIPES, recipe_module
from dtc.recipes.base import Model, Options
from dtc.selection import fit_best
from dtc.unusual import SIZED, Usual
from dtc.verdict import Stability

FEWEST_SUGGESTIONS = 5
GROUPING = "grouping/"


class Clusterer:
    """`dtc.estimator.DTC` documents the settings and attributes."""

    length_: int
    model_: Model
    usual_: Usual | None

    def __init__(
        self,
        n_clusters: int | Literal["auto"] = 2,
        recipe: str = "multiscale",
        metric: str = "CID",
        pool: int | None = None,
        normalize: bool = False,
        device: str = "auto",
        random_state: int | np.random.RandomState | None = 0,
        by: str = "auto",
    ) -> None:
        self.n_clusters = n_clusters
        self.recipe = recipe
        self.metric = metric
        self.pool = pool
        self.normalize = normalize
        self.device = device
        self.random_state = random_state
        self.by = by

    def fit(self, X: Any, y: Any = None, examples: Mapping[int, Any] | None = None) -> Self:
        """Cluster `X`. `y` is ignored.

        `examples` names a few series by row number, as in {4: "walk", 17: "run"}, and the clusters
        follow them. Each name gets a cluster, even if that makes more than `n_clusters`.
        """
        self.fit_encode(X, examples)
        return self

    def suggest(
        self, X: Any, n: int | None = None, latents: np.ndarray | None = None
    ) -> np.ndarray:
        """The `n` rows of `X` that are most worth naming, given the examples so far.

        By default there is one for each cluster, and five at least. `X` is the fitted data, and
        `latents` its transform if that is at hand. A model that is not fitted yet suggests as it
        would after a fit with no examples.
        """
        if n is not None and (not isinstance(n, Integral) or n < 1):
            raise InputError(f"n must be a whole number from 1, not {n!r}")
        if not hasattr(self, "model_"):
            fitted = type(self)(**self._settings())
            return fitted.suggest(X, n, fitted.fit_encode(X))
        given = as_dataset(X, self.alignment_)
        if len(given) != len(self.labels_) and self.examples_:
            raise InputError("the examples are rows of the fitted series: pass those to suggest")
        count = int(n or max(self.n_clusters_, FEWEST_SUGGESTIONS))
        rows = named.candidates(len(given), self.labels_, self.examples_, count)
        some = self.encode(given.take(rows)) if latents is None else np.asarray(latents)[rows]
        usable = ~np.isnan(some[:, 0])
        rows, known = rows[usable], named.numbered_among(self.examples_, rows[usable])
        chosen = self.model_.suggest(some[usable], known, min(count, len(rows)))
        return rows[chosen]

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each series, (n,)."""
        probabilities = self.predict_proba(X)
        return np.where(np.isnan(probabilities[:, 0]), -1, probabilities.argmax(axis=1))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Soft assignments, (n, n_clusters). Rows sum to 1.

        In the multiscale recipe they estimate how often a series would join each cluster if the
        data were resampled, and are nearly even for a series unlike any cluster.
        """
        return self.assess(X)[0]

    def score_samples(self, X: Any) -> np.ndarray:
        """(n,): lower is more unusual. In the multiscale recipe, a usual series has about -1."""
        return self.assess(X)[1]

    def assess(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        """`predict_proba` and `score_samples`, in one pass. Warns of series unlike the fit."""

        def both(x: np.ndarray) -> np.ndarray:
            return np.column_stack(self.model_.assess(self.model_.encode(x)))

        with self.matched(X) as (given, kept):
            results = self._run(both, kept.dataset)
        if self.usual_:
            if remark := self.usual_.remark(kept.dataset, results[:, -1]):
                warnings.warn(remark, stacklevel=3)
            results[:, -1] = self.usual_.rescored(kept.dataset, results[:, -1])
        results = _in_place(results, kept, len(given))
        return results[:, :-1], results[:, -1].astype(np.float32)

    def encode(self, X: Any) -> np.ndarray:
        """The latent of each series, (n, size): `transform`, but always as an array."""
        with self.matched(X) as (given, kept):
            return _in_place(self._run(self.model_.encode, kept.dataset), kept, len(given))

    def heatmap(self, X: Any) -> np.ndarray:
        """(n, length): high where a series shows its cluster's evidence; NaN past its ends."""
        with self.matched(X) as (given, kept):
            heat = self._run(self.model_.heatmap, kept.dataset)
        if isinstance(cycle := self.summary_, Cycle):
            heat = np.take_along_axis(stretch(heat, cycle.phases), cycle.places(kept.dataset), 1)
        return _in_place(kept.on_given_steps(heat), kept, len(given))

    def stability(self, X: Any) -> Stability:
        """Whether `X`, the training data, holds these clusters or only noise."""
        from dtc.recipes.multiscale import verdict  # a fit of another recipe has no use for it

        with self.matched(X) as (_, kept):
            labels = self._run(self.model_, kept.dataset).argmax(axis=1)
            dataset = verdict.with_shared_blanks(kept.dataset, labels)
            series = self._collect(dataset).for_fit(self._normalizes)
        observed = verdict.Observed.of(dataset, labels)
        return verdict.judge_series(series, labels, self.n_clusters_, self.by_, observed)

    @property
    def stability_(self) -> Stability | None:
        return self.model_.stability

    @property
    def k_evidence_(self) -> dict[int, float]:
        return dict(self.model_.k_evidence)

    @property
    def groupings_(self) -> dict[str, np.ndarray]:
        return self._offered.labels()

    def save(self, path: str | Path) -> None:
        """Write the fitted model in a versioned format that holds no code."""
        self._require_fitted()
        state = self.params_["random_state"]
        header = {
            "params": self.params_
            | {"random_state": state if isinstance(state, Integral) else None},
            "shape": (self.n_channels_, self.length_, self.n_features_in_),
            "config": self.model_.config,
            "by": self.by_,
            "summary": self.summary_ and asdict(self.summary_),
            "usual": self.usual_ and asdict(self.usual_),
            "left_out": self.left_out_,
            "examples": [*self.examples_.items()],
            "k_evidence": [*self.k_evidence_.items()],
            "stability": self.stability_ and asdict(self.stability_),
        }
        arrays = {"labels": self.labels_, "ids": self.ids_} | storage.prefixed(
            storage.STATE, self.model_.state()
        )
        arrays |= storage.prefixed(GROUPING, self.groupings_)
        arrays |= storage.prefixed(storage.ALIGNMENT, self.alignment_.to_arrays())
        storage.write(path, "DTC", header, arrays)

    @classmethod
    def load(cls, path: str | Path, device: str = "auto") -> Self:
        """Open a model that `save` wrote, on any device."""
        with storage.opened(path, "DTC") as (header, arrays):
            self = cls(**header["params"] | {"device": device})
            state = storage.under(storage.STATE, arrays)
            self.model_ = recipe_module(self.recipe).rebuild(header["config"], state)
            self.params_ = self._settings()
            self.n_channels_, self.length_, self.n_features_in_ = header["shape"]
            self.labels_, self.ids_ = arrays["labels"], arrays["ids"]
            self.by_, summary = header.get("by", self.by), header.get("summary")
            self.summary_ = summary and SUMMARIES[self.by_](**summary)
            self._offered = Groupings(storage.under(GROUPING, arrays) or {self.by_: self.labels_})
            self.usual_ = Usual(**usual) if (usual := header.get("usual")) else None
            self.left_out_ = header.get("left_out", {})
            self.examples_ = dict(header.get("examples", ()))
            if evidence := header.get("k_evidence"):
                self.model_.k_evidence = dict(evidence)
            if verdict := header.get("stability"):
                self.model_.stability = Stability.from_json(verdict)
            self.alignment_ = Alignment.from_arrays(storage.under(storage.ALIGNMENT, arrays))
        return self

    @property
    def cluster_names_(self) -> list[str] | None:
        return named.cluster_names(self.examples_, self.n_clusters_) if self.examples_ else None

    @property
    def channels_(self) -> tuple[str, ...]:
        return self.alignment_.reference.channels

    @property
    def times_(self) -> np.ndarray | None:
        return self.alignment_.reference.times

    @property
    def n_clusters_(self) -> int:
        return self.model_.shape[0]

    def _settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in signature(Clusterer).parameters}

    def _require_fitted(self) -> None:
        if not hasattr(self, "model_"):
            raise InputError("the model is not fitted yet")

    def check_settings(self) -> None:
        """Refuse a setting that is not valid, or that the chosen recipe would ignore."""
        params = self._settings()
        for name, choices in (("recipe", RECIPES), ("metric", METRIC_NAMES), ("by", LIKENESSES)):
            if params[name] not in choices:
                raise InputError(f"{name} is one of {', '.join(choices)}, not {params[name]!r}")
        for name, unset in (("n_clusters", "auto"), ("pool", None)):
            if (value := params[name]) != unset and not (
                isinstance(value, Integral) and int(value) > 0
            ):
                raise InputError(f"{name} is a whole number from 1 or {unset!r}, not {value!r}")
        if self.normalize not in (True, False):
            raise InputError(f"normalize is True or False, not {self.normalize!r}")
        for name, recipe in (("metric", "paper"), ("pool", "paper"), ("by", "multiscale")):
            if (
                self.recipe != recipe
                and params[name] != signature(Clusterer).parameters[name].default
            ):
                raise InputError(f"{name} needs the {recipe} recipe: {self.recipe} would ignore it")

    def fit_encode(self, X: Any, examples: Mapping[int, Any] | None = None) -> np.ndarray:
        """As `fit(X).encode(X)`, without the second pass."""
        self.check_settings()
        with spelling("estimator"), naming((given := as_dataset(X)).source):
            kept = comparable(given)
            examples = named.checked(examples, len(given))
            if self.recipe != "multiscale" and examples:
                raise InputError("examples need the multiscale recipe")
            settings, by, others = self._settings(), self.by, list[str]()

            @cache
            def fit(by: str, guided: bool) -> tuple[Clusterer, np.ndarray]:
                one = Clusterer(**settings)
                one.by = by
                return one, one._fit(given, kept, examples if guided else {})

            def attempt(by: str) -> tuple[np.ndarray, Model]:
                one, _ = fit(by, bool(examples))
                return one.labels_[kept.rows], one.model_

            if self.recipe == "multiscale":
                by_level = not (self.normalize or examples)  # examples may ask for anything
                by, *others = recipe_module(self.recipe).ranked(by, kept.dataset, by_level, attempt)
            best, latents = fit(by, bool(examples))
            _warn_of_left_out(given, best._comparable(given, kept))
        vars(self).update({name: value for name, value in vars(best).items() if name[-1] == "_"})
        self.params_ = settings  # which a later set_params does not change
        self._offered = Groupings(
            {by: self.labels_}, others, lambda by: fit(by, False)[0].labels_, given.values
        )
        return latents

    def _fit(self, given: Dataset, kept: Kept, examples: dict[int, Any]) -> np.ndarray:
        """One fit, by the likeness that the settings name."""
        self.params_, self.by_, self.examples_ = self._settings(), self.by, examples
        self.summary_ = summary_for(self.by, given, self.normalize)
        kept = self._comparable(given, kept)
        dataset, recipe = kept.dataset, recipe_module(self.recipe)
        self.alignment_ = replace(Alignment.of(dataset), any_length=bool(self.summary_))
        asked = 2 if self.n_clusters == "auto" else int(self.n_clusters)
        options = replace(
            self._options(self.params_, max(asked, len(named.names(examples)))),
            examples=named.numbered_among(examples, kept.rows),
            starts=recipe.starts_of(dataset) if self.by == "recurring" else None,
        )

        def fit(dataset: Dataset) -> np.ndarray:
            series = self._collect(dataset, fitting=True).for_fit(self._normalizes)
            require_distinct(series, options.n_clusters)
            choose = partial(fit_best, recipe) if self.n_clusters == "auto" else recipe.fit
            (self.model_, latents), self.length_ = choose(series, options), series.shape[2]
            return latents

        latents = fit(dataset)
        probabilities, scores = self.model_.assess(latents)
        if self.recipe == "multiscale" and not examples:
            evened = recipe.with_shared_blanks(dataset, probabilities.argmax(axis=1))
            if evened is not dataset:  # the clusters followed what is missing
                fit(evened)
                latents = self._run(self.model_.encode, dataset)
                probabilities, scores = self.model_.assess(latents)
        sized = not self.normalize and self.by in SIZED
        self.usual_ = Usual.of(dataset, scores, sized, flat_first=self.recipe == "multiscale")
        labels, scores = probabilities.argmax(axis=1), self.usual_.rescored(dataset, scores)
        self.model_.observe(dataset, labels, partial(self._run, self.model_.encode))
        self.labels_, self.probabilities_, self.scores_, latents = (
            _in_place(own, kept, len(given)) for own in (labels, probabilities, scores, latents)
        )
        self.n_channels_, self.n_features_in_ = given.values.shape[1:]
        self.ids_, self.left_out_ = np.asarray(given.ids), dataset.left_out
        return latents

    def _comparable(self, given: Dataset, overlapping: Kept) -> Kept:
        """A summary reads the whole of each series, and needs no span in common."""
        return summarised(self.summary_, without_empty(given)) if self.summary_ else overlapping

    def _collect(self, dataset: Dataset, fitting: bool = False) -> Collection:
        if self.summary_:
            return Collection(self.summary_(dataset), fitting)
        return self.alignment_.collect(dataset, self.params_["normalize"], fitting)

    @property
    def _normalizes(self) -> bool:
        return self.params_["normalize"] and self.by_ != "period"  # which has left out the size

    def _options(self, params: dict[str, Any], n_clusters: int) -> Options:
        state = params["random_state"]
        seed = (
            int(state)
            if isinstance(state, Integral)
            else np.random.default_rng(state).integers(2**31)
        )
        names = getattr(recipe_module(params["recipe"]), "SETTINGS", ())
        settings = {name: params[name] for name in names}
        return Options(n_clusters, int(seed), self.device, settings)

    @contextmanager
    def matched(self, X: Any) -> Iterator[tuple[Dataset, Kept]]:
        """`X` as given, and on the model's terms. Errors within the block name its file."""
        self._require_fitted()
        with spelling("estimator"), naming((given := as_dataset(X, self.alignment_)).source):
            kept = summarised(self.summary_, self.alignment_.match(given))
            _warn_of_left_out(given, kept)
            yield given, kept

    def _run(self, function: Callable[[np.ndarray], np.ndarray], dataset: Dataset) -> np.ndarray:
        self.model_.device, collection = self.device, self._collect(dataset)
        output = np.empty(0)
        for part, block in collection.batches(self.length_, self._normalizes):
            with np.errstate(over="ignore", invalid="ignore"):  # refused below
                result = function(block)
            if part.start == 0:
                output = np.empty((len(collection), *result.shape[1:]), result.dtype)
            output[part] = result
        if not np.isfinite(output).all():
            raise InputError(
                "these series lie too far outside the range that the model was fitted on"
            )
        return output


def _warn_of_left_out(given: Dataset, kept: Kept) -> None:
    if len(kept.rows) < len(given):
        warnings.warn(kept.dataset.left_out_remark(since=given), stacklevel=4)


def _in_place(results: np.ndarray, kept: Kept, count: int) -> np.ndarray:
    """A row for each given series: -1 or NaN for those that were left out."""
    if len(results) == count:
        return results
    full = np.full(
        (count, *results.shape[1:]), np.nan if results.dtype.kind == "f" else -1, results.dtype
    )
    full[kept.rows] = results
    return full
