"""What there is to say and to draw of each cluster. The page and the figure both start here."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dtc.data.dataset import Dataset
from dtc.report.aspects import explained, followed, measure_aspects
from dtc.report.clock import Clock
from dtc.report.measures import CURVE_POINTS, IN_STEP, Measures, binned, ratio
from dtc.report.palette import cluster_colour
from dtc.report.sentences import describe, when
from dtc.report.traits import Channel

MOST_CLUSTERS = 60
MOST_CHANNELS = 6
MOST_PLOTS = 72  # clusters × channels
TYPICAL = 3


@dataclass(frozen=True)
class Profile:
    cluster: int
    name: str
    size: int
    sentence: str
    typical: np.ndarray  # rows of the data, the most typical first

    @property
    def colour(self) -> str:
        return cluster_colour(self.cluster)


class Summary:
    def __init__(self, dataset: Dataset, probabilities: np.ndarray, names: list[str]) -> None:
        """`names` has one for each cluster, empty where the model has none."""
        self.dataset, self.certainty = dataset, probabilities.max(axis=1)
        self.clusters = probabilities.argmax(axis=1)
        self.names = [name or f"Cluster {cluster}" for cluster, name in enumerate(names)]
        self.sizes = np.bincount(self.clusters, minlength=len(names))
        largest = np.argsort(-self.sizes, kind="stable")[:MOST_CLUSTERS]
        self.shown = np.sort(largest[self.sizes[largest] > 0])
        self.clock, self.measures = Clock.of(dataset), Measures.of(dataset, self.clusters)
        self.aspects = measure_aspects(self.measures)
        self.followed = followed(self.aspects)

    @cached_property
    def channels(self) -> np.ndarray:
        """The channels to draw: all of a few, or those in which the clusters differ most."""
        count, measures = self.dataset.values.shape[1], self.measures
        most = min(MOST_CHANNELS, MOST_PLOTS // len(self.shown))
        if count <= most:
            return np.arange(count)
        telling = [
            sum(self._explained(one[:, channel]) for one in measures.features.values())
            for channel in range(count)
        ]
        return np.sort(np.argsort(np.negative(telling), kind="stable")[:most])

    @cached_property
    def channel_names(self) -> list[str]:
        count, unit = self.dataset.values.shape[1], self.dataset.unit
        names = self.dataset.channels or [f"channel {c + 1}" for c in range(count)]
        if count == 1 and not self.dataset.channels:
            names = ["value"]
        return [names[channel] + f" ({unit})" * bool(unit) for channel in self.channels]

    @cached_property
    def logarithmic(self) -> list[bool]:
        return self.measures.in_ratios[self.channels].tolist()

    @cached_property
    def profiles(self) -> list[Profile]:
        channels = [Channel(self.measures, channel, self.clock) for channel in self.channels]
        profiles = []
        for cluster in self.shown.tolist():
            inside = self.measures.clusters == cluster
            sentence = describe(channels, self.channel_names, self.aspects, inside)
            sentence = f"{sentence} {when(self.dataset.starts, self.clusters == cluster)}".strip()
            size, typical = int(self.sizes[cluster]), self._typical(inside)
            profiles.append(Profile(cluster, self.names[cluster], size, sentence, typical))
        return profiles

    @cached_property
    def prefers_shapes(self) -> bool:
        """Whether the series' own levels and sizes would hide what parts the clusters."""
        if not self.followed or {"level", "size"} & {aspect.name for aspect in self.followed}:
            return False
        curves = binned(self.measures.series, CURVE_POINTS)
        curves = ratio(curves, np.ptp(curves, axis=(0, 2), keepdims=True))
        measured, shaped = self._explained(curves), self._explained(self.measures.curve)
        return any(self.logarithmic) or measured < shaped / 3

    @cached_property
    def in_step(self) -> bool:
        """Whether members rise and fall together. If not, their median is flat, unlike any one."""
        shapes, clusters = self.measures.shape[:, self.channels], self.measures.clusters
        kept = [shapes[clusters == cluster].mean(axis=0).std() for cluster in self.shown]
        names = {aspect.name for aspect in self.followed}
        by_level = "level" in names and "texture" not in names
        return by_level or bool(np.average(kept, weights=self.sizes[self.shown]) >= IN_STEP)

    def series(self, rows: np.ndarray, shapes: bool = False) -> np.ndarray:
        """The drawn channels of these rows, as measured or in per cent of their own range."""
        values = self.dataset.values[np.ix_(rows, self.channels)].astype(np.float64)
        if shapes:
            values -= np.nanmin(values, axis=2, keepdims=True)
            values = 100 * ratio(values, np.nanmax(values, axis=2, keepdims=True))
        return values

    def quartiles(self, cluster: int, shapes: bool = False) -> np.ndarray:
        """(3, channels, length) of the members at each step. NaN where few were observed."""
        values = self.series(self.measures.rows[self.measures.clusters == cluster], shapes)
        # Sorted by hand, since np.nanquantile loops over the steps. NaN sorts last.
        ordered, known = np.sort(values, axis=0), np.sum(~np.isnan(values), axis=0)
        places = np.multiply.outer((0.25, 0.5, 0.75), np.maximum(known - 1, 0))
        low, high = (
            np.take_along_axis(ordered, f(places).astype(int), 0) for f in (np.floor, np.ceil)
        )
        return np.where(known >= len(values) / 4, low + (high - low) * (places % 1), np.nan)

    def _explained(self, features: np.ndarray) -> float:
        points = features.reshape(len(features), -1)
        return explained(points, self.measures.clusters, self.measures.weights)

    def _typical(self, inside: np.ndarray) -> np.ndarray:
        """Members near their cluster's median in every aspect, so that they also look typical."""
        rows, oddness = self.measures.rows[inside], np.zeros(inside.sum())
        for features in self.measures.features.values():
            own = features[inside]
            distances = np.square(own - np.median(own, axis=0)).sum(axis=(1, 2))
            oddness += ratio(distances, distances.mean())
        observed = self.measures.observed[inside]
        oddness += 5 * np.abs(np.log(observed / np.median(observed)))
        doubtful = self.certainty[rows] < 0.9 * np.median(self.certainty[rows])
        return rows[np.lexsort((oddness, doubtful))[:TYPICAL]]
