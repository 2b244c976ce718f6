"""Heatmaps: where in a series lies the evidence for its cluster."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from dtc.features.arrays import as_shares, one_hot
from dtc.features.words import VOCABULARY, run_means
from dtc.recipes.multiscale.views import Describer

RARE = 3e-4  # added to each word's share, which bounds the evidence of a word never seen


@dataclass
class WordEvidence:
    """For each cluster and word, the log ratio of its share of steps inside and outside."""

    log_ratios: np.ndarray  # (k, words, vocabulary)

    @classmethod
    def fit(cls, roots: np.ndarray, labels: np.ndarray, k: int) -> Self:
        """`roots` (n, words × vocabulary) are the square roots of each series' word shares."""
        inside, outside = _means(np.square(roots), labels, k)
        ratios = np.log((inside + RARE) / (outside + RARE))
        return cls(ratios.reshape(k, -1, VOCABULARY).astype(np.float16))

    def __call__(self, describer: Describer, x: np.ndarray, clusters: np.ndarray) -> np.ndarray:
        """(b, length): the evidence of the words around each step, summed over the scales."""
        shapes = describer.shapes(describer.likeness(x))
        heat, first = np.zeros_like(shapes[:, 0]), 0
        for scale in describer.scales:
            table = self.log_ratios[:, first : first + scale.words].astype(np.float32)
            first += scale.words
            for part, outputs in scale.outputs(shapes):
                words = scale.spell(outputs)
                votes = np.take_along_axis(table[clusters[part]], words, 2).sum(axis=1)
                # A word speaks for its kernels' whole span, so a coarse one says less of any step.
                votes = _moving_mean(_above_median(votes), scale.reach) / scale.dilation**0.5
                heat[part] += _read_at(votes, np.arange(heat.shape[1]) / scale.stride)
        return _blend(_above_median(heat))


@dataclass
class MeanEvidence:
    """How much nearer each step lies to its cluster's mean than to that of the other series."""

    inside: np.ndarray  # (k, channels × points)
    outside: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, labels: np.ndarray, k: int) -> Self:
        return cls(*_means(values, labels, k))

    def __call__(self, describer: Describer, x: np.ndarray, clusters: np.ndarray) -> np.ndarray:
        count, channels, length = x.shape
        values = describer(x)["values"]
        inside, outside = (own[clusters].reshape(count, -1) for own in (self.inside, self.outside))
        gain = ((values - outside) ** 2 - (values - inside) ** 2).reshape(count, channels, -1)
        places = (np.arange(length) + 0.5) * gain.shape[2] / length - 0.5
        return _read_at(gain.sum(axis=1), places)


def _means(values: np.ndarray, labels: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Of each cluster's series, and of all the others."""
    members = one_hot(labels, k).T
    return as_shares(members) @ values, as_shares(1 - members) @ values


def _above_median(x: np.ndarray) -> np.ndarray:
    return x - np.quantile(x, 0.5, axis=1, keepdims=True, method="lower")


def _read_at(x: np.ndarray, places: np.ndarray) -> np.ndarray:
    return np.array([np.interp(places, np.arange(len(row)), row) for row in x], np.float32)


def _blend(heat: np.ndarray) -> np.ndarray:
    """Add blurs of many widths: the evidence of a plateau is its two edges, and it lies between."""
    total, reach = heat.copy(), 2
    while 10 * reach < heat.shape[1]:
        total += _moving_mean(_moving_mean(heat, reach), reach) * (2 * reach + 1) ** 0.5
        reach *= 2
    return total


def _moving_mean(x: np.ndarray, reach: int) -> np.ndarray:
    starts = np.arange(x.shape[1])
    return run_means(np.pad(x, ((0, 0), (reach, reach))), starts, starts + 2 * reach + 1)
