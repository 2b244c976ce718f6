"""What there is to say and to draw of each grouping. The page and the figure both start here."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dtc.data.dataset import Dataset
from dtc.report.arithmetic import in_range, mean, ratio
from dtc.report.contrast import Claim
from dtc.report.explanation import Explanation
from dtc.report.known import Column, known_columns
from dtc.report.measures import Measures
from dtc.report.palette import cluster_colour
from dtc.report.traits import Traits

MOST_CLUSTERS = 60
MOST_CHANNELS = 6
MOST_PLOTS = 72  # clusters × channels
TYPICAL = 3
IN_STEP = 0.6  # series rise and fall together if their mean keeps this share of their swing
SECOND = 0.7  # a second claim must be this nearly as telling as the first
NAMING = 0.55  # the mean gap at which a known column gives a grouping its title
NOTHING = "No plain measure of what was compared sets this cluster apart."
# What each value of `by` compares, and the aspects that may therefore explain its clusters.
ANYTHING = ("level", "timing", "size", "texture", "length")
LIKENESSES = {
    "auto": ("shape, rhythm, level and size together", ANYTHING),
    "curve": ("when each series rises and falls, whatever its level and size", ("timing",)),
    "pattern": ("shapes and rhythm, wherever they occur", ("texture",)),
    "level": ("each series' mean", ("level",)),
    "changes": ("the changes from step to step, and not the values", ("changes",)),
}
# Of aspects that tell as much, the plainer is named. Each also has its words for a title.
ASPECTS = {
    "level": (1, "level"),
    "changes": (1, "which move together"),
    "timing": (0.97, "when they rise and fall"),
    "size": (0.93, "how far they swing"),
    "texture": (0.88, "rhythm and texture"),
    "length": (0.8, "length"),
}


@dataclass(frozen=True)
class Profile:
    cluster: int
    name: str
    size: int
    sentence: str  # on its values
    matches: str  # on what the user knows
    typical: np.ndarray  # rows of the data, the most typical first

    @property
    def colour(self) -> str:
        return cluster_colour(self.cluster)


def summarise(dataset: Dataset, explanation: Explanation) -> list["Summary"]:
    """One for each grouping that is offered, the result first."""
    facts, result = explanation.facts, explanation.probabilities.argmax(axis=1)
    groupings = explanation.groupings or {"auto": result}
    measures, columns = Measures(dataset, groupings.values()), known_columns(dataset)
    summaries: list[Summary] = []
    for by, clusters in groupings.items():
        names = [""] * (clusters.max() + 1) if summaries else facts["names"]
        compared = {"likeness": by} | facts.get("compared", {}).get(by, {})
        summaries.append(Summary(measures, columns, clusters, names, by, compared, facts))
    return summaries


class Summary:
    def __init__(
        self,
        measures: Measures,
        columns: list[Column],
        clusters: np.ndarray,
        names: list[str],
        by: str,
        compared: dict[str, Any],
        facts: dict[str, Any],
    ) -> None:
        """`names` has one for each cluster, empty where the model has none."""
        self.measures, self.dataset, self.columns = measures, measures.dataset, columns
        self.by, self.clusters, self.measured = by, clusters, clusters[measures.rows]
        self.names = [name or f"Cluster {cluster}" for cluster, name in enumerate(names)]
        self.sizes = np.bincount(clusters, minlength=len(names))
        largest = np.argsort(-self.sizes, kind="stable")[:MOST_CLUSTERS]
        self.shown = np.sort(largest[self.sizes[largest] > 0]).tolist()
        self.compares, aspects = LIKENESSES.get(compared["likeness"], ("", ANYTHING))
        unscaled = ("level", "size") if facts["normalize"] else ()
        self.aspects = [aspect for aspect in aspects if aspect not in unscaled]
        dated = measures.clock.values.dtype.kind == "M"
        self.cycle = compared.get("cycle") if dated else None
        self.clock = measures.clock.folded(self.cycle) if self.cycle else measures.clock

    @cached_property
    def channels(self) -> np.ndarray:
        """The channels to draw: all of a few, or those in which the clusters differ most."""
        most = min(MOST_CHANNELS, MOST_PLOTS // len(self.shown))
        return np.sort(self.ranked_channels[:most])

    @cached_property
    def ranked_channels(self) -> np.ndarray:
        """By the share of the variance, in each aspect that was compared, between the clusters."""
        measures = self.measures
        if measures.level.shape[1] == 1:
            return np.zeros(1, int)
        features = {"level": measures.level, "size": measures.size, "texture": measures.crossing}
        features |= {"timing": measures.curves(self.clock), "changes": measures.curves(self.clock)}
        telling = np.zeros(measures.level.shape[1])
        for aspect in features.keys() & self.aspects:
            points = np.atleast_3d(features[aspect])
            points = ratio(points, np.fmax.reduce(np.abs(points), axis=(0, 2), keepdims=True))
            points = np.nan_to_num(points - mean(points, 0))
            parts = (points[self.measured == cluster] for cluster in self.shown)
            between = sum(len(part) * np.square(part.mean(axis=0)).sum(axis=1) for part in parts)
            telling += ratio(np.asarray(between), np.square(points).sum(axis=(0, 2)))
        return np.argsort(-telling, kind="stable")

    def channel_name(self, channel: int) -> str:
        count, unit = self.dataset.values.shape[1], self.dataset.unit
        unnamed = f"channel {channel + 1}" if count > 1 else "value"
        name = self.dataset.channels[channel] if self.dataset.channels else unnamed
        return name + f" ({unit})" * bool(unit)

    @cached_property
    def profiles(self) -> list[Profile]:
        return [
            Profile(
                c,
                self.names[c],
                int(self.sizes[c]),
                self._sentence(c),
                self._match(c),
                self._typical(c),
            )
            for c in self.shown
        ]

    @cached_property
    def follows(self) -> str:
        """The aspect that tells the clusters apart best, or "" if none does."""
        worth = {
            aspect: self._mean_gap([claims[aspect] for claims in self._traits.values()])
            for aspect in self.aspects
        }
        best = max(worth, key=lambda aspect: worth[aspect] * ASPECTS[aspect][0], default="")
        return best if worth.get(best) else ""

    @cached_property
    def matched(self) -> list[tuple[Column, float]]:
        """The known columns that some cluster matches, each with its mean gap, the best first."""
        gaps = (
            self._mean_gap([[own[one]] if one in own else [] for own in self._matches.values()])
            for one in self.columns
        )
        pairs = [pair for pair in zip(self.columns, gaps, strict=True) if pair[1]]
        return sorted(pairs, key=lambda pair: -round(pair[1] + 0.15 * pair[0].calendar, 6))

    @cached_property
    def title(self) -> str:
        """Such as "By season" or "Working days and days off"."""
        if self.matched and self.matched[0][1] >= NAMING:
            said = [profile.matches for profile in self.profiles]
            weekly = any("Saturdays or Sundays," in words for words in said) and len(said) == 2
            column = self.matched[0][0]
            usual = f"{'By' if column.calendar else 'Matches'} {column.name}"
            return "Working days and days off" if weekly and column.calendar else usual
        if self.follows == "timing" and self.cycle:
            return f"By the course of a typical {self.cycle}"
        return f"By {ASPECTS[self.follows][1]}" if self.follows else "By no plain measure"

    @cached_property
    def prefers_shapes(self) -> bool:
        """Whether the series' own levels and sizes would hide what parts the clusters."""
        level, size = (one[:, self.channels] for one in (self.measures.level, self.measures.size))
        small, usual, large = np.quantile(size, (0.1, 0.5, 0.9), axis=0)
        apart = np.ptp(np.quantile(level, (0.25, 0.75), axis=0), axis=0) > usual
        hidden = np.mean(apart | (large > 5 * small)) > 0.5
        return bool(hidden) and self.follows in ("timing", "changes")

    @cached_property
    def in_step(self) -> bool:
        """Whether members rise and fall together. If not, their median is flat, unlike any one."""
        curves = np.nan_to_num(self.measures.curves(self.clock)[:, self.channels])
        kept = [curves[self.measured == cluster].mean(axis=0).std() for cluster in self.shown]
        together = np.average(kept, weights=self.sizes[self.shown]) >= IN_STEP
        return bool(together or self.cycle or self.follows in ("level", "timing"))

    def series(self, rows: np.ndarray, shapes: bool = False, whole: bool = False) -> np.ndarray:
        """The drawn channels of these rows, as measured or in per cent of their own range.

        Where there is a cycle, that is each one's typical cycle, unless `whole` series are wanted.
        """
        values = self.dataset.values[np.ix_(rows, self.channels)].astype(np.float64)
        values = values if whole else self.clock.fold(values)
        return 100 * in_range(values) if shapes else values

    def quartiles(self, cluster: int, shapes: bool = False, whole: bool = False) -> np.ndarray:
        """(3, channels, length) of the members at each step. NaN where few were observed."""
        values = self.series(self.measures.rows[self.measured == cluster], shapes, whole)
        # Sorted by hand, since np.nanquantile loops over the steps. NaN sorts last.
        ordered, known = np.sort(values, axis=0), np.sum(~np.isnan(values), axis=0)
        places = np.multiply.outer((0.25, 0.5, 0.75), np.maximum(known - 1, 0))
        low, high = (
            np.take_along_axis(ordered, f(places).astype(int), 0) for f in (np.floor, np.ceil)
        )
        return np.where(known >= len(values) / 3, low + (high - low) * (places % 1), np.nan)

    @cached_property
    def _traits(self) -> dict[int, dict[str, list[Claim]]]:
        """By cluster and aspect."""
        several, found = self.dataset.values.shape[1] > 1, {}
        for cluster in self.shown if len(self.shown) > 1 else ():
            inside = self.measured == cluster
            channels = [
                Traits(self.measures, self.clock, c, self.channel_name(c) * several, inside)
                for c in self.channels
            ]
            found[cluster] = {
                aspect: [claim for traits in channels for claim in getattr(traits, aspect)()]
                for aspect in self.aspects
            }
        return found

    @cached_property
    def _matches(self) -> dict[int, dict[Column, Claim]]:
        masks = {cluster: self.clusters == cluster for cluster in self._traits}
        return {
            cluster: {column: claim for column in self.columns if (claim := column.claim(inside))}
            for cluster, inside in masks.items()
        }

    def _mean_gap(self, by_cluster: list[list[Claim]]) -> float:
        best = [max((claim.gap for claim in claims), default=0) for claims in by_cluster]
        return float(np.average(best, weights=self.sizes[self.shown])) if best else 0

    def _sentence(self, cluster: int) -> str:
        """Its most telling trait, and then the one that best parts it from those who share that."""
        claims = [
            claim._replace(gap=claim.gap * (ASPECTS[aspect][0] + 0.1 * (aspect == self.follows)))
            for aspect, own in self._traits.get(cluster, {}).items()
            for claim in own
        ]
        if not claims:
            return NOTHING if self._traits else "They are all the series."
        first, outside = max(claims, key=lambda claim: claim.gap), self.measured != cluster
        sharing = first.alike & outside

        def worth(claim: Claim) -> float:
            parted = np.sum(sharing & ~claim.alike) / (sharing.sum() + 0.05 * outside.sum())
            return (claim.gap + parted) * (claim.text != first.text)

        second = max(claims, key=worth)
        text = first.text + f" {second.text}" * (worth(second) >= SECOND * first.gap).item()
        return _singular(text) if self.sizes[cluster] == 1 else text

    def _match(self, cluster: int) -> str:
        """Its best match on the calendar, and its best among the other columns."""
        matches, best = self._matches.get(cluster, {}), dict[bool, str]()
        # Of matches that are about as good, the column that suits the whole grouping is named.
        ranked = [column for column, _ in self.matched if column in matches]
        for column in sorted(ranked, key=lambda one: 0.03 * ranked.index(one) - matches[one].gap):
            best.setdefault(column.calendar, matches[column].text)
        return " ".join(best.values())

    def _typical(self, cluster: int) -> np.ndarray:
        """Complete members near their cluster's median in curve, level, size and roughness."""
        measures, inside = self.measures, self.measured == cluster
        observed = measures.observed[inside]
        oddness = 5 * np.abs(np.log(observed / np.median(observed)))
        for own in (measures.curves(self.clock), measures.level, measures.size, measures.crossing):
            own = np.nan_to_num(own[inside][:, self.channels]).reshape(len(observed), -1)
            distances = np.abs(own - np.median(own, axis=0)).mean(axis=1)
            oddness += np.square(ratio(distances, distances.mean()))
        return measures.rows[inside][np.argsort(oddness, kind="stable")[:TYPICAL]]


def _singular(text: str) -> str:
    text = re.sub(r"\b(T|t)heir\b", lambda m: "Its" if m[1] == "T" else "its", text)
    verbs = {"are": "is", "cross": "crosses", "never change": "never changes"}

    def conjugated(match: re.Match[str]) -> str:
        return f"{'It' if match[1] == 'T' else 'it'} {verbs.get(match[2], match[2] + 's')}"

    return re.sub(r"\b(T|t)hey (never change|\w+)", conjugated, text)
