"""What there is to say and to draw of each grouping. The page and the figure both start here."""

import re
from typing import NamedTuple

import numpy as np

from dtc.report.arithmetic import in_range, mean, ratio
from dtc.report.contrast import Claim
from dtc.report.explanation import Explanation
from dtc.report.known import Column, known_columns
from dtc.report.measures import Measures
from dtc.report.traits import Traits
from dtc.report.views import View

MOST_CLUSTERS = 60
MOST_CHANNELS = 6
MOST_PLOTS = 72  # clusters × channels
TYPICAL = 3
IN_STEP = 0.6  # series rise and fall together if their mean keeps this share of their swing
SECOND = 0.7  # a second claim must be this nearly as telling as the first
NAMING, PLAINLY = 0.55, 0.7  # the mean gap at which a known column enters a title, and is all of it
# What each value of `by` compares, and the aspects that may therefore explain its clusters.
ANYTHING = "level timing size texture length"
LIKENESSES = {
    "overall": ("shape, rhythm, level and size together", ANYTHING),
    "curve": ("when each series rises and falls, whatever its level and size", "timing"),
    "pattern": ("shapes and rhythm, wherever they occur", "texture"),
    "level": ("each series' mean", "level"),
    "changes": ("the changes from step to step, and not the values", "changes"),
    "recurring": ("how each window differs from the windows around it", ANYTHING),
    "cycle": ("each series' typical cycle, whatever its size", "timing"),
    "period": ("each series' period, size and shape, from its own samples", "level size texture"),
    "samples": ("each series' course, from its own samples", ANYTHING),
}
# Of aspects that tell as much, the plainer is named. Each also has its words for a title.
ASPECTS = {
    "level": (1, "By level"),
    "changes": (1, "By which move together"),
    "timing": (0.97, "By when they rise and fall"),
    "size": (0.93, "By how far they swing"),
    "texture": (0.88, "By rhythm and texture"),
    "length": (0.8, "By length"),
    "": (0, "By no plain measure"),
}


class Profile(NamedTuple):
    cluster: int
    name: str
    size: int
    sentence: str  # on its values
    matches: str  # on what the user knows
    typical: np.ndarray  # rows of the data, the most typical first


def summarise(found: Explanation) -> list["Summary"]:
    """One for each grouping that is offered, the result first."""
    shared = Measures(found.dataset, found.groupings), known_columns(found.dataset)
    return [Summary(found, by, *shared) for by in found.groupings]


class Summary:
    def __init__(self, found: Explanation, by: str, measures: Measures, columns: list[Column]):
        self.by, self.measures, self.columns, self.dataset = by, measures, columns, found.dataset
        model, self.clusters = found.model, found.groupings[by]
        self.measured = self.clusters[measures.rows]
        self.sizes = np.bincount(self.clusters, minlength=model.n_clusters_ * (by == found.by))
        given = model.cluster_names_ if by == found.by else None
        self.names = given or [f"Cluster {cluster}" for cluster in range(len(self.sizes))]
        largest = np.argsort(-self.sizes, kind="stable")[:MOST_CLUSTERS]
        self.shown = np.sort(largest[self.sizes[largest] > 0]).tolist()
        self.compares, aspects = LIKENESSES.get(by, ("", ANYTHING))
        unscaled = ("level", "size") * model.params_["normalize"]
        self.aspects = [aspect for aspect in aspects.split() if aspect not in unscaled]
        self._choose_what_to_draw()
        self._describe()
        self._choose_how_to_draw()

    def channel_name(self, channel: int) -> str:
        names, unit = self.dataset.channels, self.dataset.unit
        unnamed = f"channel {channel + 1}" if self.dataset.values.shape[1] > 1 else "value"
        return (names[channel] if names else unnamed) + f" ({unit})" * bool(unit)

    def series(self, view: View, rows: np.ndarray, shapes: bool = False) -> np.ndarray:
        """The drawn channels of these rows, as measured or in per cent of their own range."""
        values = view.values[np.ix_(rows, self.channels)].astype(np.float64)
        return 100 * in_range(values) if shapes else values

    def quartiles(self, view: View, cluster: int, shapes: bool = False) -> np.ndarray:
        """(3, channels, length) of the members at each step. NaN where few were observed."""
        values = self.series(view, self.measures.rows[self.measured == cluster], shapes)
        # Sorted by hand, since np.nanquantile loops over the steps. NaN sorts last.
        ordered, known = np.sort(values, axis=0), np.sum(~np.isnan(values), axis=0)
        places = np.multiply.outer((0.25, 0.5, 0.75), np.maximum(known - 1, 0))
        around = np.floor(places), np.ceil(places)
        low, high = (np.take_along_axis(ordered, at.astype(int), 0) for at in around)
        return np.where(known >= len(values) / 3, low + (high - low) * (places % 1), np.nan)

    def outline(self, profile: Profile) -> np.ndarray:
        """(channels, places): the one curve that best stands for a cluster."""
        if self.in_step:
            return self.quartiles(self.view, profile.cluster, self.shapes)[1]
        return self.series(self.view, profile.typical[:1], self.shapes)[0]

    def _choose_what_to_draw(self) -> None:
        """The view and the channels in which the clusters differ most."""
        measures, whole, last = self.measures, self.measures.views[0], self.measures.views[-1]
        timing = {view: self._explained(curves) for view, curves in measures.curves.items()}
        # A typical cycle is the plainer, unless it hides a difference that lies in the long run.
        hides = last.cycle and timing[whole].sum() > 2 * timing[last].sum() + 0.05
        self.view = whole if self.by == "changes" or (hides and self.by != "cycle") else last
        others = {"level": measures.level, "size": measures.size, "texture": measures.crossing}
        parts = [self._explained(others[one]) for one in others if one in self.aspects]
        total = sum(parts, timing[self.view] * (not parts or "timing" in self.aspects))
        ranked = np.argsort(-total, kind="stable")
        self.best_channel = ranked[0]
        self.channels = np.sort(ranked[: min(MOST_CHANNELS, MOST_PLOTS // len(self.shown))])

    def _explained(self, features: np.ndarray) -> np.ndarray:
        """(channels,): the share of the variance of a measure that lies between the clusters."""
        points = np.atleast_3d(features)
        points = ratio(points, np.fmax.reduce(np.abs(points), axis=(0, 2), keepdims=True))
        points = np.nan_to_num(points - mean(points, 0))
        parts = (points[self.measured == cluster] for cluster in self.shown)
        between = [len(part) * np.square(part.mean(axis=0)).sum(axis=1) for part in parts]
        return ratio(np.sum(between, axis=0), np.square(points).sum(axis=(0, 2)))

    def _describe(self) -> None:
        """The aspect that the grouping `follows`, the columns `matched`, a title, and profiles."""
        contrasted = self.shown if self.shown[1:] else []
        traits = [self._traits(self.measured == cluster) for cluster in contrasted] or [{}]
        masks = [self.clusters == cluster for cluster in contrasted]
        matches = [{one: [*one.claims(own)] for one in self.columns} for own in masks] or [{}]

        def mean_gap(by_cluster: list[dict], key: object) -> float:
            gaps = [max((claim.gap for claim in own.get(key, ())), default=0) for own in by_cluster]
            return float(np.average(gaps, weights=self.sizes[self.shown]))

        worth = {one: mean_gap(traits, one) * ASPECTS[one][0] for one in ["", *self.aspects]}
        self.follows = max(worth, key=worth.__getitem__)
        gaps = {one: gap for one in self.columns if (gap := mean_gap(matches, one))}
        self.matched = sorted(gaps, key=lambda one: -round(gaps[one] + 0.15 * one.calendar, 6))
        self.profiles = []
        for c, own, known in zip(self.shown, traits, matches, strict=True):
            said = self._sentence(c, own), self._match(known)
            self.profiles.append(Profile(c, self.names[c], self.sizes[c], *said, self._typical(c)))
        self.title = ASPECTS[self.follows if self.aspects[1:] else "".join(self.aspects)][1]
        if self.view.cycle and self.follows == "timing" and self.by != "curve":
            self.title = f"By the course of a typical {self.view.cycle}"
        if self.matched and gaps[best := self.matched[0]] >= NAMING:
            opening = "By" if best.calendar and gaps[best] >= PLAINLY else f"{self.title}, matching"
            weekend = any("Saturdays or Sundays," in one.matches for one in self.profiles)
            weekly = best.calendar and weekend and len(self.shown) == 2
            self.title = "Working days and days off" if weekly else f"{opening} {best.name}"

    def _traits(self, inside: np.ndarray) -> dict[str, list[Claim]]:
        several = self.dataset.values.shape[1] > 1
        names = {c: self.channel_name(c) * several for c in self.channels}
        each = [Traits(self.measures, self.view, c, names[c], inside) for c in names]
        return {one: [c for own in each for c in getattr(own, one)()] for one in self.aspects}

    def _sentence(self, cluster: int, traits: dict[str, list[Claim]]) -> str:
        """Its most telling trait, and then the one that best parts it from those who share that."""
        claims = [
            claim._replace(gap=claim.gap * (ASPECTS[aspect][0] + 0.1 * (aspect == self.follows)))
            for aspect, own in traits.items()
            for claim in own
        ]
        if not claims:
            nothing = "No plain measure of what was compared sets this cluster apart."
            return nothing if traits else "They are all the series."
        first, outside = max(claims, key=lambda claim: claim.gap), self.measured != cluster
        sharing = first.alike & outside
        others = [one for one in claims if one.text != first.text]
        parted = [np.sum(sharing & ~one.alike) / np.sum(sharing + 0.05 * outside) for one in others]
        worth = np.add([one.gap for one in others], parted)
        second = worth.max(initial=0) >= SECOND * first.gap
        text = f"{first.text} {others[worth.argmax()].text}" if second else first.text
        return _singular(text) if self.sizes[cluster] == 1 else text

    def _match(self, claims: dict[Column, list[Claim]]) -> str:
        """Its best match on the calendar, and its best among the other columns."""
        ranked, best = [column for column in self.matched if claims[column]], dict[bool, str]()
        # Of matches that are about as good, the column that suits the whole grouping is named.
        for column in sorted(ranked, key=lambda one: 0.03 * ranked.index(one) - claims[one][0].gap):
            best.setdefault(column.calendar, claims[column][0].text)
        return " ".join(best.values())

    def _typical(self, cluster: int) -> np.ndarray:
        """Complete members near their cluster's median in curve, level, size and roughness."""
        measures, inside = self.measures, self.measured == cluster
        observed = measures.observed[inside]
        oddness = 5 * np.abs(np.log(observed / np.median(observed)))
        for own in (measures.curves[self.view], measures.level, measures.size, measures.crossing):
            own = np.nan_to_num(own[inside][:, self.channels]).reshape(len(observed), -1)
            distances = np.abs(own - np.median(own, axis=0)).mean(axis=1)
            oddness += np.square(ratio(distances, distances.mean()))
        return measures.rows[inside][np.argsort(oddness, kind="stable")[:TYPICAL]]

    def _choose_how_to_draw(self) -> None:
        """`shapes`: level and size would hide the difference. `in_step`: a median is not flat."""
        level, size = (one[:, self.channels] for one in (self.measures.level, self.measures.size))
        small, usual, large = np.quantile(size, (0.1, 0.5, 0.9), axis=0)
        apart = np.ptp(np.quantile(level, (0.25, 0.75), axis=0), axis=0) > usual
        hidden = bool(np.mean(apart | (large > 5 * small)) > 0.5)
        self.shapes = hidden and (self.follows in ("timing", "changes") or self.by == "period")
        curves = np.nan_to_num(self.measures.curves[self.view][:, self.channels])
        kept = [curves[self.measured == cluster].mean(axis=0).std() for cluster in self.shown]
        together = np.average(kept, weights=self.sizes[self.shown]) >= IN_STEP
        self.in_step = bool(together or self.view.cycle or self.follows in ("level", "timing"))


def _singular(text: str) -> str:
    """For a cluster of one, as in "It repeats" and "its mean"."""
    text = re.sub(r"\b([Tt]hey (?:never )?\w+)", r"\1s", text).replace("crosss", "crosses")
    swaps = {"They": "It", "they": "it", "Their": "Its", "their": "its", "ares": "is"}
    return re.sub(r"\w+", lambda word: swaps.get(word[0], word[0]), text)
