"""Label-free questions about any recipe's clusters: how many are there, and are they real?"""

from dataclasses import dataclass, replace
from types import ModuleType

import numpy as np
from sklearn.metrics import adjusted_rand_score, silhouette_score

from dtc.data.series import count_distinct, z_normalize
from dtc.errors import InputError
from dtc.recipes.base import Options, apply
from dtc.recipes.sampling import sample_rows

MOST_CLUSTERS = 20
MOST_CLUSTERS_BY_REFIT = 8
FEWEST_PER_CLUSTER = 4
SAMPLE_SERIES = 400
SAMPLE_VALUES = 2**17
SERIES_PER_CLUSTER = 20  # a sample has at least so many, if the data do
SPLITS = 3
SPLITS_IF_SMALL = 5  # small samples vary more, and cost less
SMALL = 200
HIGHEST_FLOOR = 0.99
STABLE = 0.6
WEAK = 0.45  # random walks have scored up to 0.43


@dataclass(frozen=True)
class Stability:
    """How far fits to separate halves of the series agree, beyond what noise would give."""

    score: float  # 0: no better than noise; 1: every fit finds the same clusters
    verdict: str
    agreement: float = 0.0  # mean adjusted Rand index between the halves' clusters
    noise_agreement: float = 0.0  # the same, on one Gaussian cloud of the data's covariance


def choose_n_clusters(recipe: ModuleType, series: np.ndarray, options: Options) -> int:
    """The number of clusters, 2 at least, that scores best on a sample.

    A recipe may define `score_n_clusters(series, options, counts)`, which is asked about up to 20
    clusters. Any other is fitted for each number up to 8, and scored by its latents' silhouette.
    """
    has_scorer = hasattr(recipe, "score_n_clusters")
    most = MOST_CLUSTERS if has_scorer else MOST_CLUSTERS_BY_REFIT
    sample = _sample(series, most, np.random.default_rng(options.seed))
    counts = range(2, 1 + min(count_distinct(sample, most), len(sample) // FEWEST_PER_CLUSTER))
    if len(counts) <= 1:
        return 2
    if has_scorer:
        scores = recipe.score_n_clusters(sample, options, counts)
    else:
        scores = [_silhouette(recipe, sample, replace(options, n_clusters=k)) for k in counts]
    return counts[int(np.argmax(scores))]


def stability(recipe: ModuleType, series: np.ndarray, options: Options) -> Stability:
    """Cluster two halves of a sample apart, and compare the labels that each gives to all of it.

    One long cloud is cut in the same place every time, so agreement alone proves nothing. The
    score is the part of it that a structureless copy of the sample does not reach, less one
    standard error.
    """
    k = options.n_clusters
    if k == 1:
        return Stability(0.0, "One cluster makes no claim of structure.")
    if len(series) < FEWEST_PER_CLUSTER * k:
        return Stability(0.0, f"Too few series to tell {k} clusters from noise.")
    random = np.random.default_rng(options.seed)
    sample = _sample(series, k, random)
    splits = range(SPLITS if len(sample) > SMALL else SPLITS_IF_SMALL)
    real = [_agreement(recipe, sample, options, random) for _ in splits]
    noise = [_agreement(recipe, _gaussian_copy(sample, random), options, random) for _ in splits]
    error = np.sqrt((np.var(real, ddof=1) + np.var(noise, ddof=1)) / len(splits))
    floor = min(np.mean(noise) + error, HIGHEST_FLOOR)
    score = float(np.clip((np.mean(real) - floor) / (1 - floor), 0, 1))
    return Stability(score, _verdict(score), float(np.mean(real)), float(np.mean(noise)))


def _verdict(score: float) -> str:
    if score >= STABLE:
        return "The clusters are stable: separate halves of the series give much the same ones."
    if score >= WEAK:
        return "The clusters are weak: separate halves of the series agree on them only in part."
    return "The clusters may be noise: they repeat little better than in data with no groups."


def _sample(series: np.ndarray, k: int, random: np.random.Generator) -> np.ndarray:
    size = max(min(SAMPLE_SERIES, SAMPLE_VALUES // series[0].size), SERIES_PER_CLUSTER * k)
    return series[sample_rows(series, size, 4 * k, random)].astype(np.float64)


def _silhouette(recipe: ModuleType, sample: np.ndarray, options: Options) -> float:
    try:
        fitted = recipe.fit(sample, replace(options, labels_only=True))
    except InputError:  # the recipe cannot tell so many series apart
        return -1.0
    return float(silhouette_score(fitted.latents.cpu().numpy(), fitted.labels))


def _agreement(
    recipe: ModuleType, sample: np.ndarray, options: Options, random: np.random.Generator
) -> float:
    halves = np.array_split(random.permutation(len(sample)), 2)
    labels = np.empty((2, len(sample)), dtype=int)
    for row, half, other in zip(labels, halves, halves[::-1], strict=True):
        refit = replace(options, seed=int(random.integers(2**31)), labels_only=True)
        try:
            fitted = recipe.fit(sample[half], refit)
        except InputError:  # this half has too few distinct series
            return 0.0
        row[half] = fitted.labels
        row[other] = (
            apply(fitted.model.eval(), sample[other], options.device).argmax(dim=1).cpu().numpy()
        )
    return float(adjusted_rand_score(*labels))


def _gaussian_copy(sample: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Mix the series by a random rotation: their mean and covariance stay, and any groups go."""
    n = len(sample)
    rotation, triangle = np.linalg.qr(random.standard_normal((n, n)))
    mean = sample.mean(axis=0)
    mixed = np.tensordot(rotation * np.sign(triangle.diagonal()), sample - mean, axes=1)
    cloud = mean + mixed - mixed.mean(axis=0)
    normalized = np.allclose(sample, z_normalize(sample), rtol=0.05, atol=1e-3)
    return z_normalize(cloud) if normalized else cloud
