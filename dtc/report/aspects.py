"""What a grouping follows, and which likeness would give a different one. Nothing is refitted.

For each aspect, the variance that the clusters explain is set beside the variance that k-means on
that aspect alone explains. The second is needed because a few groups can explain nearly all of one
number, such as the level, but never all of a whole curve.
"""

from dataclasses import dataclass

import numpy as np

from dtc.report.measures import Measures

# The meaning of each aspect, and the value of `by` that follows it.
ASPECTS = {
    "level": ("how high the series lie", "level"),
    "size": ("how far they swing", "level"),
    "timing": ("when they rise and fall", "curve"),
    "texture": ("their rhythm and roughness", "pattern"),
    "changes": ("their moves from step to step", "changes"),
}
SLIGHT = 0.05  # of the variance
FOLLOWED = 0.5  # of the attainable variance
NEAR_THE_TOP = 0.85
DIFFERENT = 0.75  # of the attainable variance: under it, grouping by that aspect gives other groups
ROUNDS = 8


@dataclass(frozen=True)
class Aspect:
    name: str
    explained: float  # the share of its variance that lies between the clusters, beyond chance
    attainable: float  # the same, for as many groups made by this aspect alone

    @property
    def meaning(self) -> str:
        return ASPECTS[self.name][0]

    @property
    def by(self) -> str:
        return ASPECTS[self.name][1]

    @property
    def strength(self) -> float:
        """Near 1 if the grouping follows this aspect, unless there is next to nothing to follow."""
        return self.explained / (self.attainable + SLIGHT)


def measure_aspects(measures: Measures) -> list[Aspect]:
    clusters = np.unique(measures.clusters, return_inverse=True)[1]
    count, weights = clusters.max() + 1, measures.weights
    aspects = []
    for name, features in measures.features.items() if 1 < count < len(clusters) else ():
        points = features.reshape(len(features), -1)
        points = points - weights @ points
        own = explained(points, clusters, weights)
        starts = (clusters, _slices(points, count))
        best = max(explained(points, _k_means(points, s, weights), weights) for s in starts)
        aspects.append(Aspect(name, own, max(own, best)))
    return aspects


def followed(aspects: list[Aspect]) -> list[Aspect]:
    """The aspects that the grouping mostly follows, strongest first. There may be none."""
    least = max([FOLLOWED, *(NEAR_THE_TOP * aspect.strength for aspect in aspects)])
    top = sorted((one for one in aspects if one.strength >= least), key=lambda one: -one.strength)
    # Series with one curve also share its texture and its moves, which then say nothing more.
    implied = max(
        (aspect.strength + SLIGHT for aspect in top if aspect.name == "timing"), default=0
    )
    return [one for one in top if one.name not in ("texture", "changes") or one.strength > implied]


def alternatives(aspects: list[Aspect], by: str) -> list[Aspect]:
    """An aspect for each other `by` that would group otherwise, the most to be gained first.

    Where none is clear, the one that the grouping follows least.
    """
    top = {aspect.name for aspect in followed(aspects)}
    # No `by` follows size alone, and series that share a curve also share a pattern.
    unfit = {"size", "texture"} if "timing" in top else {"size"}
    others = [one for one in aspects if one.name not in unfit and one.by != by]
    clear = [
        one
        for one in others
        if one.name not in top and max(2 * SLIGHT, one.explained / DIFFERENT) < one.attainable
    ]
    clear.sort(key=lambda one: one.explained - one.attainable)
    return clear or sorted(others, key=lambda one: one.strength)[:1]


def explained(points: np.ndarray, groups: np.ndarray, weights: np.ndarray) -> float:
    """The share of the variance of (m, any) points that lies between groups, as adjusted R²."""
    points = points - weights @ points
    centres, shares = _centres(points, groups, weights)
    total = weights @ np.square(points).sum(axis=1)
    if total == 0 or len(points) == len(shares):
        return 0.0
    within = 1 - shares @ np.square(centres).sum(axis=1) / total
    return max(0.0, float(1 - within * (len(points) - 1) / (len(points) - len(shares))))


def _centres(
    points: np.ndarray, groups: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    members = (groups == np.unique(groups)[:, None]) * weights
    shares = members.sum(axis=1)
    return members @ points / shares[:, None], shares


def _slices(points: np.ndarray, count: int) -> np.ndarray:
    """Equal groups along the direction in which centred points spread most."""
    places = points @ points[np.square(points).sum(axis=1).argmax()]
    for _ in range(3):
        places = points @ (places / np.abs(places).max() @ points)
    return np.argsort(np.argsort(places, kind="stable")) * count // len(points)


def _k_means(points: np.ndarray, groups: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A few of Lloyd's rounds. Importing a library's would take longer than the whole page."""
    for _ in range(ROUNDS):
        centres = _centres(points, groups, weights)[0]
        groups = (np.square(centres).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)
    return groups
