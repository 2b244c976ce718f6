import numpy as np
import pytest
import torch

from dtc import DTC
from dtc.errors import DTCError, InputError
from dtc.model.clustering import ClusteringLayer
from dtc.recipes import METRIC_NAMES
from dtc.recipes.paper import training
from dtc.recipes.paper.autoencoder import Autoencoder, TunedAutoencoder, default_pool
from dtc.recipes.paper.heatmap import HeatmapNetwork, train_heatmap
from dtc.recipes.paper.metrics import METRICS
from dtc.recipes.paper.pretraining import pretrained_autoencoder
from tests.simulated import pulsed


def test_the_network_is_the_papers():
    network = Autoencoder(channels=1, pool=8)
    assert network.convolution.weight.shape == (50, 1, 10)
    assert (network.first_lstm.hidden_size, network.second_lstm.hidden_size) == (50, 1)
    assert network.deconvolution.weight.shape == (1, 1, 10)
    assert network.first_lstm.weight_hh_l0.std().item() == pytest.approx(0.01, rel=0.05)
    assert [default_pool(length) for length in (24, 99, 100, 1440)] == [1, 1, 2, 15]


@pytest.mark.parametrize(
    ("channels", "length", "pool"), [(1, 80, 4), (1, 97, 5), (3, 24, 1), (2, 9, 20), (1, 9000, 91)]
)
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float64, 1e-9), (torch.float32, 1e-3)])
def test_tuned_layers_match_plain_ones(channels, length, pool, dtype, tolerance):
    generator = torch.Generator().manual_seed(0)
    x = torch.randn(5, channels, length, generator=generator, dtype=dtype)
    plain, tuned = (kind(channels, pool).to(dtype) for kind in (Autoencoder, TunedAutoencoder))
    for parameter in plain.parameters():
        torch.nn.init.normal_(parameter, std=0.2, generator=generator)
    tuned.load_state_dict(plain.state_dict())
    results = []
    for network in (plain, tuned):
        z, reconstruction = network(x)
        loss = (reconstruction - x).square().mean() + z.sin().mean()
        results.append([z, reconstruction, *torch.autograd.grad(loss, list(network.parameters()))])
    assert reconstruction.shape == x.shape
    for expected, found in zip(*results, strict=True):
        assert (found - expected).abs().max() <= tolerance * expected.abs().max()


def pretrained():
    x = torch.tensor(pulsed()[0][:, None]).float()
    network = pretrained_autoencoder(x.numpy(), 2, seed=0, device="cpu", epochs=60)
    z = training.latents(network, x)
    return x, network, z, training.initial_clustering(z, 2, "EUCL", 0)


def test_pretraining_reconstructs_and_joint_training_moves_weights_and_centroids():
    x, network, z, clustering = pretrained()
    assert (network(x)[1] - x).square().mean() < x.var() / 2
    parameters = [*network.parameters(), clustering.centroids]
    before = [parameter.clone() for parameter in parameters]
    training.train_jointly(network, clustering, x, z, 0, training.Schedule())
    assert not any(map(torch.equal, before, parameters))


def test_divergence_is_an_error():
    x, network, z, clustering = pretrained()
    with pytest.raises(DTCError, match="diverged"):
        training.train_jointly(network, clustering, x, z, 0, training.Schedule(1e30, 0))


def test_a_large_set_is_sampled_without_losing_its_rare_series(monkeypatch):
    for limit in ("pretraining.EPOCH_SERIES", "training.EPOCH_SERIES"):
        monkeypatch.setattr(f"dtc.recipes.paper.{limit}", 10)
    monkeypatch.setattr("dtc.recipes.paper.linkage.EXACT_UP_TO", 10)
    X = pulsed()[0][np.repeat([0, 1, 0], [41, 1, 58])]
    model = DTC(2, "paper").fit(X)
    assert sorted(np.bincount(model.labels_)) == [1, 99]
    np.testing.assert_array_equal(model.predict(X), model.labels_)


def test_heatmap_network_finds_what_sets_a_cluster_apart():
    random = np.random.default_rng(0)
    x, places = random.normal(0, 0.3, (60, 1, 300)), random.integers(20, 260, 30)
    for row, place in zip(x, places, strict=False):
        row[0, place : place + 20] += 2
    x, labels = torch.tensor(x).float(), (torch.arange(60) < 30).long()
    network = HeatmapNetwork(1, 300, 2)
    train_heatmap(network, x, labels, seed=0)
    peaks = network(x)[:30, 1].argmax(dim=1).numpy()
    assert np.mean(np.abs(peaks - places - 10) <= 20) >= 0.9


@pytest.mark.parametrize("metric", METRIC_NAMES)
def test_a_centroid_on_a_latent_under_each_metric(metric):
    X = pulsed(20)[0]
    X[1:8], X[-1] = X[0], 50 * X[-1] + 100
    model = DTC(3, "paper", metric).fit(X)
    np.testing.assert_allclose(model.predict_proba(X).sum(axis=1), 1)
    assert set(model.labels_) == {0, 1, 2}


@pytest.mark.parametrize("metric", METRIC_NAMES)
def test_a_step_stays_on_its_device(metric):
    """The meta device holds no values, so a CPU tensor or a read by the host would fail."""
    network = TunedAutoencoder(1, 2).to("meta")
    clustering = ClusteringLayer(2, 10, METRICS[metric]).to("meta")
    loss = training.joint_loss(network, clustering, torch.empty(4, 1, 20, device="meta"))
    training.descend(loss, [*network.parameters(), clustering.centroids], 0.1)
    assert loss.device.type == "meta"


def test_a_fill_value_is_named_as_the_cause():
    series = pulsed()[0]
    series[3, 7] = -1e31
    with pytest.raises(InputError, match=r"beside the value -1e\+31"):
        DTC(3, recipe="paper").fit(series)


def test_a_pool_longer_than_the_series_is_refused():
    with pytest.raises(InputError, match=r"200 .* 97 steps"):
        DTC(recipe="paper", pool=200).fit(pulsed(length=97)[0])
