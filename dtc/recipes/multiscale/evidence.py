"""Heatmaps: where a series spells the words that mark its cluster out."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from dtc.recipes.multiscale.words import VOCABULARY, Scale

RARE = 3e-4  # added to each word's share, which bounds the evidence of a word never seen


class Evidence(nn.Module):
    """For each cluster and word, the log ratio of its share of steps inside and outside."""

    log_ratios: Tensor  # (k, words, vocabulary)

    def __init__(self, n_clusters: int, words: int) -> None:
        super().__init__()
        self.register_buffer("log_ratios", torch.zeros(n_clusters, words, VOCABULARY).half())

    def fit(self, roots: Tensor, labels: Tensor) -> None:
        """`roots` (n, words × vocabulary) are the square roots of each series' word shares."""
        members = F.one_hot(labels, len(self.log_ratios)).float().T
        inside = members @ roots.square()
        sizes = members.sum(dim=1, keepdim=True)
        outside = (inside.sum(dim=0) - inside) / (len(labels) - sizes).clamp_min(1)
        ratios = (inside / sizes + RARE) / (outside + RARE)
        self.log_ratios.copy_(ratios.log().view_as(self.log_ratios))

    def forward(self, shapes: Tensor, clusters: Tensor, scales: list[Scale]) -> Tensor:
        """(b, length): the evidence of the words around each step, summed over the scales."""
        length = shapes.shape[2]
        heat = shapes.new_zeros(len(shapes), length)
        tables = self.log_ratios.split([scale.words for scale in scales], dim=1)
        for scale, table in zip(scales, tables, strict=True):
            blocks = [
                table[clusters[part]].float().gather(2, scale.spell(outputs)).sum(1, keepdim=True)
                for part, outputs in scale.outputs(shapes)
            ]
            votes = torch.cat(blocks)
            votes -= votes.median(dim=2, keepdim=True).values
            # A word speaks for its kernels' whole span, so a coarse one says less of any one step.
            votes = F.avg_pool1d(votes, 2 * scale.reach + 1, 1, scale.reach) / scale.dilation**0.5
            size = (votes.shape[2] - 1) * scale.stride + 1
            votes = F.interpolate(votes, size, mode="linear", align_corners=True)
            heat += F.pad(votes, (0, length - size), "replicate")[:, 0]
        return _blend(heat - heat.median(dim=1, keepdim=True).values)


def _blend(heat: Tensor) -> Tensor:
    """Add blurs of many widths: the evidence of a plateau is its two edges, and it lies between."""
    total, reach = heat.clone(), 2
    while 10 * reach < heat.shape[1]:
        total += _moving_mean(_moving_mean(heat, reach), reach) * (2 * reach + 1) ** 0.5
        reach *= 2
    return total


def _moving_mean(x: Tensor, reach: int) -> Tensor:
    width = 2 * reach + 1
    sums = F.pad(x, (reach + 1, reach)).cumsum(dim=1, dtype=torch.float64)
    return (sums[:, width:] - sums[:, :-width]).float() / width
