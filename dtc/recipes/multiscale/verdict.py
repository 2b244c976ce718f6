"""The verdict on clusters: do gaps lie between them, do they cut a continuum, or are they noise?"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.series import extent
from dtc.errors import InputError
from dtc.features.cycles import Cycle
from dtc.features.graph import Graph, explained
from dtc.features.parallel import own_threads
from dtc.features.sampling import even_sample, own_order
from dtc.features.uneven import periodic_share
from dtc.recipes.multiscale.chance import beyond_chance
from dtc.recipes.multiscale.gaps import FEWEST, MOST, gap, nearest_clusters, separation
from dtc.recipes.multiscale.survey import survey
from dtc.verdict import FEWEST_PER_CLUSTER, STABLE, WEAK, Kind, Stability

SAMPLE = 2048
KEPT_SERIES, KEPT_VALUES, FEWEST_KEPT = 600, 2**22, 20
SMALL = 0.2  # a cluster is not judged against one under this share of its size, if another is left
# Separations. The halves of white noise reach 2.3, and those of random walks 4.4.
REPEATABLE, ABOVE_WHITE, ABOVE_WALKS = 1.5, 3, 5.5
# Noise leaves no stable gap between clusters of `MANY` series, nor a `PLAIN` one between smaller.
PLAIN, MANY = 0.8, 30
FEWEST_PLAIN = 10  # smaller clusters reach any of these by chance
FEWEST_TESTED = 25  # series, from which a failure to beat chance means something
RARE = 0.25  # the share of the series that change at any one step
FOLLOWS_BLANKS = 0.1  # the share of the variance in what is missing, that lies between clusters

WORDS = {"gap": "stable", "continuum": "continuum", "noise": "may be noise", None: "too few"}
SENTENCES = {
    "gap": "The clusters are stable: gaps lie between them.",
    "continuum": "The clusters differ in a real, repeatable way, but along a continuum: "
    "no clear gap parts most of them, so series near a border could go either way.",
    "noise": "Most clusters may be noise, though the series do hold groups: ask for fewer.",
}
NO_GROUPS = "No groups were found. The clusters may be noise: they are slices of one cloud."


class Observed(NamedTuple):
    """Some of the clustered series as they were given, with NaN where a value is missing."""

    dataset: Dataset
    labels: np.ndarray

    @classmethod
    def of(cls, dataset: Dataset, labels: np.ndarray) -> Self:
        values = dataset.values
        count = int(np.clip(KEPT_VALUES // values[0].size, FEWEST_KEPT, KEPT_SERIES))
        order = np.lexsort((np.nansum(values[:, 0, :64], axis=1), labels))
        rows = even_sample(values, order, count, 0)
        return cls(dataset.take(rows), labels[rows])

    def are_rare_events(self) -> bool:
        """Such events come none, one or two to a series, which leaves wide gaps by chance alone."""
        changes = np.abs(np.diff(self.dataset.values.astype(float))) > 0
        return self.dataset.sample_values is None and changes.mean(axis=0).max() < RARE

    def differ(self, clusters: Sequence[int]) -> bool:
        """Whether the members of these clusters are more than draws of one random process."""
        own = self.dataset.take(np.flatnonzero(np.isin(self.labels, clusters)))
        if len(own) < 2:
            return False
        if own.sample_times is not None and own.sample_values is not None:
            # Samples in their order, then by their times, which a short period would hide in both.
            versions = own.sample_values, _by_time(own.sample_times, own.sample_values)
            return any(map(beyond_chance, versions)) or periodic_share(own) > 0.5
        if beyond_chance(own.values):
            return True
        # A difference that is faint in each day may be plain in the mean of many.
        with suppress(InputError):  # a series that covers too little of the cycle
            if cycle := Cycle.find(own):
                return beyond_chance(replace(cycle, in_shares=False)(own))
        return False


def with_shared_blanks(dataset: Dataset, labels: np.ndarray) -> Dataset:
    """If the clusters follow what is missing, each series also loses what one of each other lacks.

    Filled stretches are then as common in every cluster, and what still sets them apart is real.
    """
    _, last, counts = extent(dataset.values)
    width, k = dataset.values.shape[2], labels.max() + 1
    if dataset.sample_values is not None or (counts == width).all():
        return dataset
    blank = np.isnan(dataset.values).any(axis=1)
    # Off a clock, a series ends where its values do.
    inside = (np.arange(width) < last[:, None]) | (dataset.times is not None)
    blank &= inside
    rows = slice(None, None, -(-len(blank) // SAMPLE))
    traits = blank[rows].astype(np.float32), blank[rows].mean(axis=1, keepdims=True)
    followed = max(explained(own, labels[None, rows], k)[0] for own in traits)
    if followed < FOLLOWS_BLANKS + 3 * k / len(labels):  # well above what chance gives
        return dataset
    random, lost = np.random.default_rng(0), np.zeros_like(blank)
    for cluster in np.unique(labels):
        lenders = random.choice(np.flatnonzero(labels == cluster), len(labels))
        lost |= blank[lenders] & inside & (labels != cluster)[:, None]
    values = np.where(lost[:, None], np.nan, dataset.values)
    emptied = extent(values)[2] < 2
    values[emptied] = dataset.values[emptied]
    return replace(dataset, values=values)


@own_threads()
def judge_series(
    series: np.ndarray, labels: np.ndarray, k: int, by: str, observed: Observed
) -> Stability:
    """Judge any recipe's `labels` in these views, which no clustering has pulled apart."""
    order, sizes = own_order(series), np.bincount(labels, minlength=k)
    counts = np.maximum(sizes * SAMPLE // len(series), min(MOST, SAMPLE // k))
    chosen = [even_sample(series, order[labels[order] == c], counts[c], 0) for c in range(k)]
    sample = order[np.isin(order, np.concatenate(chosen))]
    return judge(survey(series, sample, "cpu", by).graphs, labels[sample], k, observed)


def judge(graphs: list[Graph], labels: np.ndarray, k: int, observed: Observed | None) -> Stability:
    """`labels` are those of the sample in `graphs`. Each cluster is set against its nearest."""
    if k == 1 or len(labels) < FEWEST_PER_CLUSTER * k:
        return _untested(k)
    sizes = np.bincount(labels, minlength=k)
    rivals = nearest_clusters(graphs, labels, k, sizes < np.maximum(SMALL * sizes[:, None], FEWEST))
    pairs = [(min(pair), max(pair)) for pair in enumerate(rivals.tolist())]
    measured = {
        (a, b): [measure(graphs, labels == a, labels == b) for measure in (gap, separation)]
        for a, b in set(pairs)
    }
    gaps, separations = np.array([measured[pair] for pair in pairs]).T
    wide = gaps >= np.where(np.minimum(sizes, sizes[rivals]) < MANY, PLAIN, STABLE)
    plain = (separations >= ABOVE_WALKS) | (wide & (separations >= ABOVE_WHITE))
    real = plain[sizes >= FEWEST_PLAIN].any()
    if observed is None:  # a model of format 2, whose series are not at hand
        real = real or gaps.max() >= WEAK
    else:
        real = (real and not observed.are_rare_events()) or observed.differ(range(k))
    hinted = gaps.max() >= WEAK or separations.max() >= ABOVE_WHITE
    if not real and len(labels) < FEWEST_TESTED and hinted:
        return _untested(k)  # a gap among so few may be real, or may be chance

    def kind(cluster: int) -> Kind | None:
        if sizes[cluster] < FEWEST:
            return None
        if not real or separations[cluster] < REPEATABLE:
            return "noise"
        if gaps[cluster] >= STABLE:
            return "gap"
        if observed and separations[cluster] < ABOVE_WHITE and not observed.differ(pairs[cluster]):
            return "noise"
        return "continuum"

    kinds = np.array([kind(cluster) for cluster in range(k)])
    holding = sizes * np.isin(kinds, ["gap", "continuum"])
    gaps, has_groups = gaps * real, bool(holding.any())
    score = float(gaps[labels].mean())
    overall: Kind = "gap" if score >= STABLE else "continuum"
    overall = overall if 2 * holding.sum() >= len(labels) else "noise"
    verdict = SENTENCES[overall] if has_groups else NO_GROUPS
    words = tuple(WORDS[own] for own in kinds)
    return Stability(overall, verdict, score, tuple(gaps.tolist()), words, has_groups)


def _untested(k: int) -> Stability:
    why = f"Too few series to tell {k} clusters from noise."
    why = "One cluster makes no claim of structure." if k == 1 else why
    return Stability(None, why, 0.0, (0.0,) * k, (WORDS[None],) * k, None)


def _by_time(times: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Uneven samples on a grid so coarse that most steps have one. Each step keeps its last."""
    rows, places = np.nonzero(~np.isnan(times))
    known, count = times[rows, places], 1 + int(0.7 * len(rows) / len(times))
    steps = np.digitize(known, np.linspace(known.min(), known.max(), count + 1)[1:-1])
    grid = np.full((*values.shape[:2], count), np.nan)
    grid[rows, :, steps] = values[rows, :, places]
    return grid
