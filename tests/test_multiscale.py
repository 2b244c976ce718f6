"""The multiscale recipe, on simulated series. Its parts are checked against plain formulas."""

import numpy as np
import pytest
from scipy.linalg import subspace_angles
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score, r2_score, silhouette_score
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits

from dtc.features import graph, parallel
from dtc.features.arrays import unit
from dtc.features.kmeans import k_means
from dtc.features.projection import Projection
from dtc.features.words import BITS, FLAT, VOCABULARY, Scale
from dtc.recipes.base import Options
from dtc.recipes.multiscale import proposals, recipe
from tests.simulated import few_among_sines, planted, waves


def seeded():
    return np.random.default_rng(0)


def predict(model, series):
    return model(series).argmax(axis=1)


def cluster(series, k, seed=0):
    return predict(recipe.fit(series, Options(k, seed)).model, series)


@pytest.fixture(scope="module")
def fitted():
    series, truth = waves([30, 30, 30])
    return recipe.fit(series, Options(3)).model, series, truth


@pytest.mark.parametrize(("dilation", "on_slope"), [(1, False), (2, True), (8, False)])
def test_a_scale_counts_the_words_of_a_plain_convolution(dilation, on_slope):
    x = seeded().standard_normal((3, 1, 75), "f")
    scale = Scale(1, dilation, on_slope, words=2)
    scale.draw(1, seeded())
    pooled = scale.pool(x)

    values = x[1, 0]
    if on_slope:
        values = np.diff(values, prepend=values[0])

    def tap(step):
        start = step - dilation // 2
        return values[max(start, 0) : start + dilation].mean() if 0 <= step < 75 else 0

    steps = range(0, 75, scale.stride)
    taps = np.array([[tap(step + dilation * j) for j in range(-4, 5)] for step in steps])
    kernels = scale.kernels
    outputs = taps @ np.hstack([-kernels.sum(axis=1, keepdims=True), kernels]).T
    np.testing.assert_allclose(pooled.peaks[1], outputs.max(axis=0), atol=1e-5)
    words = 2 ** np.arange(BITS) @ (outputs > FLAT)[:, 1::2].T
    counts = np.bincount(words, minlength=VOCABULARY)
    np.testing.assert_allclose(pooled.words[1, VOCABULARY:], counts / len(steps), atol=1e-6)


def test_the_projection_spans_the_principal_components():
    random = np.random.default_rng(0)
    features = random.normal(size=(80, 4)) @ random.normal(size=(4, 50))
    features += 0.01 * random.normal(size=features.shape)
    projection = Projection(50, 4)
    features = features.astype("f")
    projected = projection.fit(features, standardise=False)
    angles = subspace_angles(projection.axes, PCA(4).fit(features).components_.T)
    assert angles.max() < 0.01
    np.testing.assert_allclose(projection(features), projected, atol=1e-4)
    distances = pdist(projected.offsets)
    np.testing.assert_allclose(distances, pdist(features), rtol=0.03, atol=0.1)


def test_sized_words_see_the_amplitude_that_signs_miss():
    x = seeded().standard_normal((1, 1, 200), "f") * np.float32([1, 8])[:, None, None]
    scale = Scale(1, 1, on_slope=False, words=2, sized=True)
    scale.draw(1, seeded())
    scale.set_thresholds(x, seeded())
    pooled = scale.pool(x)
    assert np.array_equal(*pooled.words)
    ((_, outputs),) = scale.outputs(x)
    words = 2 ** np.arange(4) @ (outputs > scale.thresholds)[2::3, 0]
    np.testing.assert_allclose(pooled.sized_words[0, 32:], np.bincount(words, minlength=16) / 200)
    assert abs(pooled.sized_words[0] - pooled.sized_words[1]).max() > 0.05


def test_neighbours_and_diffusion_match_their_matrices():
    rows = unit(seeded().standard_normal((40, 5), "f"))
    reference = NearestNeighbors(n_neighbors=4).fit(rows)
    neighbours = graph.connect(rows, rows).neighbours[:, :4]
    np.testing.assert_array_equal(neighbours, reference.kneighbors(rows)[1])
    plain = reference.kneighbors_graph(rows).toarray()
    ranked = np.zeros((40, 40))
    np.put_along_axis(ranked, neighbours, [1, 1, 1 / 2, 1 / 3], axis=1)
    mutual = np.sqrt(ranked * ranked.T) + graph.ONE_SIDED * (ranked + ranked.T)
    for edges, walk in ((plain, graph.plain_walk), (mutual, graph.mutual_walk)):
        expected = np.linalg.matrix_power(edges / edges.sum(axis=1)[:, None], 3) @ rows
        np.testing.assert_allclose(graph.diffuse(rows, walk(neighbours), 3), expected, atol=1e-6)


def test_a_vote_mends_the_errors_that_each_proposal_makes_alone():
    truth = np.arange(60) // 20
    labels = np.stack([(truth + shift) % 3 for shift in range(5)])
    for index, own in enumerate(labels):
        own[index::5] = (own[index::5] + 1) % 3
    assert adjusted_rand_score(truth, proposals.vote(labels, np.full(5, 0.2), 3)) == 1


def test_partition_scores_match_their_definitions():
    labels = seeded().integers(3, size=(4, 50))
    neighbours = seeded().integers(50, size=(50, 5))
    support = graph.assortativity(labels, neighbours, 3)
    agreement = graph.adjusted_rand(labels, labels[0], 3)
    rows = seeded().standard_normal((50, 2), "f")
    explained = graph.explained(rows, labels, 3)
    for index, own in enumerate(labels):
        means = np.array([rows[own == label].mean(axis=0).tolist() for label in own])
        share = r2_score(rows, means, multioutput="variance_weighted")
        assert explained[index] == pytest.approx(share, abs=1e-5)
        edges = np.zeros((3, 3))
        np.add.at(edges, (own[:, None], own[neighbours]), 1 / 250)
        chance = edges.sum(axis=0) @ edges.sum(axis=1)
        assert support[index] == pytest.approx((edges.trace() - chance) / (1 - chance), abs=1e-5)
        assert agreement[index] == pytest.approx(adjusted_rand_score(own, labels[0]), abs=1e-5)


def test_k_means_does_as_well_as_scikit_learn_on_each_set():
    sets = np.stack([make_blobs(200, 6, centers=7, random_state=seed)[0] for seed in range(3)])
    centroids, labels = k_means(sets.astype("f"), 7, seeded())
    for points, centres, own in zip(sets, centroids, labels, strict=True):
        best = KMeans(7, n_init=5, random_state=0).fit(points).inertia_
        assert np.square(points - centres[own]).sum() < 1.01 * best


@pytest.mark.parametrize("sizes", [[8, 8, 8], [25] * 6, [135, 15], [100, 30, 12]])
def test_finds_groups_of_any_phase_and_size(sizes):
    series, truth = waves(sizes)
    assert adjusted_rand_score(truth, cluster(series, len(sizes))) == 1


@pytest.mark.parametrize("kind", ["level", "amplitude"])
def test_finds_groups_that_differ_only_in(kind):
    truth = np.repeat([0, 1, 2], 20)
    wave, factor = np.sin(np.arange(96) / 5), 1 + 3 * truth[:, None, None]
    series = wave + factor if kind == "level" else wave * factor
    series = series + np.random.default_rng(0).normal(scale=0.3, size=series.shape)
    assert adjusted_rand_score(truth, cluster(series, 3)) == 1


def test_finds_groups_in_one_channel_among_louder_ones():
    series, truth = waves([30, 30])
    noise = 1e6 * np.random.default_rng(0).normal(size=(60, 2, series.shape[2]))
    channels = np.concatenate([noise, series, np.ones_like(series)], axis=1)
    assert adjusted_rand_score(truth, cluster(channels, 2)) > 0.9


def test_new_series_join_their_group_with_confidence(fitted):
    model, series, truth = fitted
    new, new_truth = waves([10, 10, 10], seed=1)
    labels = np.concatenate([predict(model, series), predict(model, new)])
    assert adjusted_rand_score(np.concatenate([truth, new_truth]), labels) == 1
    assert model(new).max(axis=1).mean() > 0.8


def test_a_latent_is_the_training_latent_whatever_its_batch():
    series, _ = waves([15, 15], noise=2)
    model, latents = recipe.fit(series, Options(2))
    alone = np.concatenate([model.encode(one[None]) for one in series])
    np.testing.assert_allclose(alone, latents, atol=1e-3, rtol=0)


def test_config_and_a_small_state_rebuild_the_model(fitted):
    model, series, _ = fitted
    copy = recipe.rebuild(model.config, model.state())
    np.testing.assert_array_equal(copy(series), model(series))
    np.testing.assert_array_equal(copy.heatmap(series), model.heatmap(series))
    assert sum(value.nbytes for value in model.state().values()) < 1_200_000


def test_neither_the_seed_nor_the_order_of_the_rows_matters():
    series, _ = waves([10, 10], noise=2)
    before = series.copy()
    first, other = recipe.fit(series, Options(3, 5)), recipe.fit(series[::-1], Options(3, 6))
    assert np.array_equal(first.latents, other.latents[::-1])
    np.testing.assert_array_equal(first.labels, other.labels[::-1])
    np.testing.assert_array_equal(series, before)


def test_the_result_is_the_same_on_any_number_of_threads():
    series, _ = waves([150, 150], length=24, noise=2)
    fits = []
    for threads in (1, 3):
        with threadpool_limits(threads):
            fits.append(recipe.fit(series, Options(3)))
            with parallel.own_threads():
                assert parallel.in_parallel(str, range(3)) == ["0", "1", "2"]
    np.testing.assert_array_equal(fits[0].latents, fits[1].latents)
    np.testing.assert_array_equal(fits[0].labels, fits[1].labels)


@pytest.mark.parametrize(("many", "few", "phased"), [(400, 10, False), (1000, 5, True)])
def test_a_small_group_is_found_with_k_given_or_chosen(many, few, phased):
    series, truth = few_among_sines(many, few, phased)
    for fitted in (recipe.fit(series, Options(2)), recipe.fit_best(series, Options(2))):
        assert adjusted_rand_score(truth, fitted.labels) == 1


def test_a_small_group_does_not_take_the_place_of_a_large_one():
    large, truth = waves([100, 100], length=64, noise=0.1)
    series = np.concatenate([large, few_among_sines(0, 5, False)[0] + 5])
    assert adjusted_rand_score(truth, cluster(series, 2)[:200]) == 1
    assert adjusted_rand_score([*truth, *[2] * 5], cluster(series, 3)) == 1


def test_a_small_group_that_the_sample_misses_is_found(monkeypatch):
    monkeypatch.setattr(recipe, "SAMPLE", 100)
    series, truth = few_among_sines(1000, 5, False)
    assert adjusted_rand_score(truth, recipe.fit(series, Options(2)).labels) == 1


def test_a_series_unlike_any_cluster_is_unusual_and_belongs_to_none(fitted):
    model, series, _ = fitted
    odd = np.stack([0 * series[0], series[0] + 10, 10 * series[0]])
    probabilities, scores = model.assess(model.encode(odd))
    usual = model.assess(model.encode(waves([10, 10, 10], seed=1)[0]))[1]
    assert scores.max() < 2 * usual.min()
    assert probabilities.max() < 0.5


def test_noise_gets_doubtful_probabilities_and_a_latent_with_no_groups():
    fits = [recipe.fit(series, Options(2)) for series in seeded().normal(size=(3, 200, 1, 64))]
    assert np.median([model.assess(latents)[0].max(axis=1) for model, latents in fits]) < 0.8
    assert max(silhouette_score(fitted.latents, fitted.labels) for fitted in fits) < 0.15


@pytest.mark.parametrize(("unit", "offset"), [(1e-9, 0), (1e9, 0), (1, 1e9), (1e200, 0)])
def test_units_and_offset_do_not_matter(fitted, unit, offset):
    model, series, _ = fitted
    assert adjusted_rand_score(predict(model, series), cluster(unit * series + offset, 3)) == 1


def test_a_far_outlier_does_not_hide_the_groups():
    series, truth = waves([20, 20])
    series[0] = 1e12 * series[0] + 1e13
    assert adjusted_rand_score(truth[1:], cluster(series, 2)[1:]) == 1


@pytest.mark.parametrize(("n", "k", "length"), [(1, 1, 8), (9, 1, 9), (2, 2, 8), (7, 7, 97)])
def test_the_smallest_inputs_fill_every_cluster(n, k, length):
    series = np.random.default_rng(0).integers(9, size=(n, 1, length))
    model, _latents = recipe.fit(series, Options(k))
    assert set(predict(model, series)) == set(range(k))
    heat = model.heatmap(series * 1.0)
    assert heat.shape == (n, length)
    assert np.isfinite(heat).all()


@pytest.mark.parametrize("copies", [[1, 1, 1, 1], [10, 10, 10, 10], [60, 1, 1, 1], [30, 2, 9, 1]])
@pytest.mark.parametrize("constant", [False, True])
def test_copies_stay_together(copies, constant):
    levels = np.array([0, 1, 2, 10])[:, None, None] * np.ones(32)
    distinct = levels if constant else np.random.default_rng(0).normal(size=levels.shape)
    truth = np.repeat(np.arange(4), copies)
    assert adjusted_rand_score(truth, cluster(distinct[truth], 4)) == 1


def test_series_beyond_the_sample_are_labelled(monkeypatch):
    monkeypatch.setattr(recipe, "SAMPLE", 60)
    series, truth = waves([100, 100])
    model, latents = recipe.fit(series, Options(2))
    assert len(model.sample[1]) == 60
    assert adjusted_rand_score(truth, model.assess(latents)[0].argmax(axis=1)) == 1


def test_a_sample_keeps_the_few_series_that_differ(monkeypatch):
    monkeypatch.setattr(recipe, "SAMPLE", 20)
    truth = np.repeat([0, 1, 2], [998, 1, 1])
    series = np.random.default_rng(0).normal(size=(3, 1, 16))[truth]
    assert adjusted_rand_score(truth, cluster(series, 3)) == 1


def test_the_longest_series():
    series, truth = waves([3, 3], length=100_000, noise=0.05)
    model, latents = recipe.fit(series, Options(2))
    assert adjusted_rand_score(truth, model.assess(latents)[0].argmax(axis=1)) == 1
    assert sum(value.nbytes for value in model.state().values()) < 1_200_000


@pytest.mark.parametrize(
    ("shapes", "height", "quiet"),
    [
        ([None, "triangle"], 2, True),
        ([None, "triangle"], 5, False),
        ([None, "plateau"], 4, False),
        (["triangle", "sine"], 2, True),
    ],
)
def test_the_heatmap_peaks_in_the_planted_shape(shapes, height, quiet):
    series, truth, inside = planted(shapes, height, quiet)
    model, _latents = recipe.fit(series, Options(2))
    assert adjusted_rand_score(truth, predict(model, series)) > 0.9
    peaks = model.heatmap(series).argmax(axis=1)
    assert inside[np.arange(len(series)), peaks][inside.any(axis=1)].mean() >= 0.9
