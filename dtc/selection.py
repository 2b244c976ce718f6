"""Label-free questions about any recipe's clusters: how many are there, and are they real?"""

from dataclasses import dataclass, replace
from types import ModuleType

import numpy as np
from sklearn.metrics import adjusted_rand_score, silhouette_score

from dtc.data.series import count_distinct, z_normalize
from dtc.errors import InputError
from dtc.recipes.base import Options, apply
from dtc.recipes.sampling import sample_rows

MOST_CLUSTERS = 12
SAMPLE_SERIES = 400
SAMPLE_VALUES = 2**18
SERIES_PER_CLUSTER = 20  # a sample has at least so many, if the data do
SPLITS = 3
STABLE = 0.6
WEAK = 0.3


@dataclass(frozen=True)
class Stability:
    """How far fits to separate halves of the series agree, beyond what noise would give."""

    score: float  # 0: no better than noise; 1: every fit finds the same clusters
    verdict: str
    agreement: float = 0.0  # mean adjusted Rand index between the halves' clusters
    noise_agreement: float = 0.0  # the same, on one Gaussian cloud of the data's covariance


def choose_n_clusters(recipe: ModuleType, series: np.ndarray, options: Options) -> int:
    """The number of clusters, from 2 to 12, that scores best on a sample.

    A recipe may define `score_n_clusters(series, options, counts)`. Otherwise the score is the
    silhouette of each fit's latents.
    """
    sample = _sample(series, MOST_CLUSTERS, np.random.default_rng(options.seed))
    most = min(count_distinct(sample, MOST_CLUSTERS), len(sample) // 3)
    if most <= 2:
        return 2
    counts = range(2, most + 1)
    if hasattr(recipe, "score_n_clusters"):
        scores = recipe.score_n_clusters(sample, options, counts)
    else:
        scores = [_silhouette(recipe, sample, replace(options, n_clusters=k)) for k in counts]
    return counts[int(np.argmax(scores))]


def stability(recipe: ModuleType, series: np.ndarray, options: Options) -> Stability:
    """Cluster two halves of a sample apart, and compare the labels that each gives to all of it.

    One long cloud is cut in the same place every time, so agreement alone proves nothing. The
    score is the part of it that a structureless copy of the sample does not reach.
    """
    k = options.n_clusters
    if k == 1:
        return Stability(0.0, "One cluster makes no claim of structure.")
    if len(series) < 4 * k:
        return Stability(0.0, f"Too few series to tell {k} clusters from noise.")
    random = np.random.default_rng(options.seed)
    sample = _sample(series, k, random)
    real = np.mean([_agreement(recipe, sample, options, random) for _ in range(SPLITS)])
    clouds = (_gaussian_copy(sample, random) for _ in range(SPLITS))
    noise = np.mean([_agreement(recipe, cloud, options, random) for cloud in clouds])
    score = float(np.clip((real - noise) / max(1 - noise, 1e-9), 0, 1))
    return Stability(score, _verdict(score), float(real), float(noise))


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
        model = recipe.fit(sample, options).eval()
    except InputError:  # the recipe cannot tell so many series apart
        return -1.0
    latents = apply(model.encode, sample, options.device)
    labels = model.clustering(latents).argmax(dim=1)
    return float(silhouette_score(latents.flatten(1).cpu().numpy(), labels.cpu().numpy()))


def _agreement(
    recipe: ModuleType, sample: np.ndarray, options: Options, random: np.random.Generator
) -> float:
    labels = []
    for half in np.array_split(random.permutation(len(sample)), 2):
        try:
            model = recipe.fit(sample[half], replace(options, seed=int(random.integers(2**31))))
        except InputError:  # this half has too few distinct series
            return 0.0
        labels.append(apply(model.eval(), sample, options.device).argmax(dim=1).cpu().numpy())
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
