"""The clustering layer of this recipe: any series is judged by the fitted series nearest to it."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from dtc.data.series import slices
from dtc.errors import InputError
from dtc.recipes.multiscale.graph import Graph, connect, spacings
from dtc.recipes.multiscale.parallel import spread
from dtc.recipes.multiscale.projection import on_sphere

VOTERS = 10
COMPANY = 5  # the nearest series, whose distance says how unusual one is
TOUCHING = 1e-6  # a squared distance that counts as none
USUAL = 0.9  # the quantile of a cluster's distances to company that counts as its edge
STRANGE = 1.5  # times that edge, past which probabilities fall back to even


class Anchors(nn.Module):
    """A latent is each view's `Projected.offsets`, in units of that view's spacing."""

    latents: Tensor  # (anchors, views × size)
    memberships: Tensor  # (anchors, k)
    gains: Tensor  # (views, size - 1): they half whiten offsets
    emphasis: Tensor  # (views,): the weight of each in placing a series
    spacing: Tensor  # (views,): the typical distance between neighbours, in offsets
    edges: Tensor  # (k,): how far from company a member of each cluster may usually be

    def __init__(self, anchors: int, views: int, size: int, n_clusters: int) -> None:
        super().__init__()
        self.register_buffer("latents", torch.zeros(anchors, views * size))
        self.register_buffer("memberships", torch.zeros(anchors, n_clusters))
        self.register_buffer("gains", torch.zeros(views, size - 1))
        self.register_buffer("edges", torch.ones(n_clusters))
        for name in ("emphasis", "spacing"):
            self.register_buffer(name, torch.ones(views))

    def fit(self, graphs: list[Graph], gains: Tensor, emphasis: Tensor, shares: Tensor) -> Tensor:
        """Keep the sample and its memberships `shares`. Returns its labels, none of them unused."""
        offsets = torch.stack([graph.offsets for graph in graphs], dim=1)
        self.gains, self.emphasis, self.memberships = gains, emphasis, shares
        self.spacing = torch.stack([_typical(spacings(graph)) for graph in graphs])
        self.latents = self.scaled(offsets)
        labels = self._fill_empty()
        distances = self.isolation(self.latents)
        own = [distances[labels == cluster].quantile(USUAL) for cluster in range(len(self.edges))]
        self.edges = torch.stack(own).clamp_min(1)
        return labels

    def scaled(self, offsets: Tensor) -> Tensor:
        """The latents of offsets (b, views, size)."""
        return (offsets / self.spacing[:, None]).flatten(1)

    def graphs(self, latents: Tensor | None = None) -> list[Graph]:
        """The graphs of these latents, or by default the sample's as the fit saw them."""
        offsets = self._offsets(self.latents if latents is None else latents)
        rows = on_sphere(offsets[..., :-1] * self.gains)
        views = zip(rows.unbind(dim=1), offsets.unbind(dim=1), strict=True)
        return [connect(*(part.contiguous() for part in view)) for view in views]

    def forward(self, latents: Tensor) -> Tensor:
        return self.assess(latents)[0]

    def assess(self, latents: Tensor) -> tuple[Tensor, Tensor]:
        """Probabilities (b, k), and scores (b,) that are lower for more unusual series."""
        votes, distances = self._votes(latents).double(), self.isolation(latents)
        trust = (STRANGE * self.edges[votes.argmax(dim=1)] / distances).clamp(1e-2, 1) ** 3
        even = torch.full_like(votes, 1 / votes.shape[1])
        return F.normalize(even.lerp(votes, trust[:, None].double()), p=1, dim=1), -distances

    def isolation(self, latents: Tensor) -> Tensor:
        """(b,): the distance to company in all views alike, where 1 is about usual.

        The very nearest anchor is passed over, since for a fitted series it is the series itself.
        """
        points, anchors = (z.unflatten(1, (len(self.spacing), -1)) for z in (latents, self.latents))
        return _each_part(points, anchors, 1 + COMPANY, _mean_distance)

    def _offsets(self, latents: Tensor) -> Tensor:
        return latents.unflatten(1, (len(self.spacing), -1)) * self.spacing[:, None]

    def _rows(self, latents: Tensor) -> Tensor:
        rows = on_sphere(self._offsets(latents)[..., :-1] * self.gains)
        return (rows * self.emphasis.sqrt()[:, None]).flatten(1)

    def _votes(self, latents: Tensor) -> Tensor:
        return interpolate(self._rows(latents), self._rows(self.latents), self.memberships)

    def _fill_empty(self) -> Tensor:
        """An empty cluster takes the series, with its copies, that lies farthest from its own."""
        k, rows = len(self.edges), self._rows(self.latents)
        for _ in range(k + 1):
            labels = self._votes(self.latents).argmax(dim=1)
            empty = (labels.bincount(minlength=k) == 0).nonzero()
            if len(empty) == 0:
                return labels
            means = F.normalize(F.one_hot(labels, k).float(), p=1, dim=0).T @ rows
            farthest = rows[(rows - means[labels]).norm(dim=1).argmax()]
            copies = (rows - farthest).square().sum(dim=1) < TOUCHING
            self.memberships[copies] = F.one_hot(empty[0, 0], k).float()
        raise InputError(
            f"fewer than {k} of these series are distinct to this recipe: "
            "ask for fewer clusters, or choose another likeness (by)"
        )


def interpolate(rows: Tensor, anchors: Tensor, values: Tensor) -> Tensor:
    """Average the nearest anchors' values by inverse squared distance (Shepard's method).

    An anchor gets its own value. Weights fall to zero at the farthest neighbour, so the result
    does not jump where two anchors swap places.
    """

    def average(differences: Tensor, near: Tensor) -> Tensor:
        weights = 1 / (differences.square_().sum(dim=2) + TOUCHING)
        weights = F.normalize(weights - 0.9999 * weights.amin(dim=1, keepdim=True), p=1, dim=1)
        return F.embedding_bag(near, values, mode="sum", per_sample_weights=weights)

    return _each_part(rows, anchors, 1 + VOTERS, average)


def _typical(spacing: Tensor) -> Tensor:
    """The median, leaving out the least value, which all copies of a series share."""
    apart = spacing[spacing > spacing.min()]
    return apart.median() if len(apart) else spacing[0]


def _mean_distance(differences: Tensor, _: Tensor) -> Tensor:
    distances = differences.norm(dim=3).mean(dim=2)
    return (distances.sum(dim=1) - distances.amin(dim=1)) / max(1, distances.shape[1] - 1)


def _each_part(
    points: Tensor, anchors: Tensor, count: int, summary: Callable[[Tensor, Tensor], Tensor]
) -> Tensor:
    """`summary` of each point's differences from its `count` nearest anchors, and their indices."""
    flat = anchors.flatten(1)
    halves = flat.square().sum(dim=1) / -2

    def one(part: slice) -> Tensor:
        closeness = torch.addmm(halves, points[part].flatten(1), flat.T)
        near = closeness.topk(min(count, len(flat))).indices
        return summary(anchors[near] - points[part, None], near)

    return torch.cat(spread(one, slices(len(points), len(flat) + count * flat.shape[1])))
