import numpy as np
import pytest
import torch
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

from dtc.model.clustering import ClusteringLayer
from dtc.recipes import METRIC_NAMES
from dtc.recipes.paper import linkage as ours
from dtc.recipes.paper.adam import Adam
from dtc.recipes.paper.metrics import METRICS
from dtc.recipes.paper.training import clustering_loss, target_distribution


def acf(x):
    x = x - x.mean()
    return np.array([x[:-lag] @ x[lag:] for lag in range(1, min(51, len(x)))]) / (x @ x)


def cid(x, y):
    complexities = [np.linalg.norm(np.diff(each)) for each in (x, y)]
    return np.linalg.norm(x - y) * max(complexities) / min(complexities)


REFERENCES = {
    "EUCL": cdist,
    "COR": lambda x, y: np.sqrt(2 * cdist(x, y, "correlation")),
    "CID": lambda x, y: cdist(x, y, cid),
    "ACF": lambda x, y: cdist([acf(row) for row in x], [acf(row) for row in y]),
}


def walks(count, length, seed=0):
    return np.random.default_rng(seed).normal(size=(count, length)).cumsum(axis=1)


@pytest.mark.parametrize("name", METRIC_NAMES)
@pytest.mark.parametrize(("count", "length"), [(3, 6), (5, 97), (70, 51)])
def test_metric_matches_its_reference(name, count, length):
    x, y = walks(count, length), walks(count + 1, length, seed=1)
    found = METRICS[name](torch.tensor(x), torch.tensor(y))
    np.testing.assert_allclose(found, REFERENCES[name](x, y), rtol=1e-8)


@pytest.mark.parametrize("name", METRIC_NAMES)
@pytest.mark.parametrize("copies", [1, 20])
def test_identical_and_constant_series_stay_finite(name, copies):
    rows = np.vstack([walks(1, 30), np.zeros(30), np.full(30, 0.1), np.full(30, 1e4)])
    x = torch.tensor(np.repeat(rows, copies, axis=0), dtype=torch.float32, requires_grad=True)
    distances = METRICS[name](x, x)
    distances.sum().backward()
    assert distances.isfinite().all() and x.grad.isfinite().all()
    np.testing.assert_allclose(distances.detach().diagonal(), 0, atol=1e-2)


@pytest.mark.parametrize("name", METRIC_NAMES)
def test_gradients_match_finite_differences(name):
    x, y = (torch.tensor(walks(3, 9, seed), requires_grad=True) for seed in (0, 1))
    assert torch.autograd.gradcheck(METRICS[name], (x, y))


def test_equations_1_5_and_6_by_hand():
    layer = ClusteringLayer(2, 1)
    layer.centroids.data = torch.tensor([[0.0], [4.0]])
    q = layer(torch.tensor([[1.0], [4.0]]))  # distances 1, 3 and 4, 0, not squared
    np.testing.assert_allclose(q.detach(), [[2 / 3, 1 / 3], [1 / 6, 5 / 6]])
    p = np.array([[28 / 33, 5 / 33], [7 / 132, 125 / 132]])  # f = 5/6, 7/6
    np.testing.assert_allclose(target_distribution(q).detach(), p)
    expected = (p * np.log(p / q.detach().numpy())).sum() / 2
    assert clustering_loss(q).item() == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_no_cluster_stays_empty(seed):
    layer = ClusteringLayer(5, 8, METRICS["CID"])  # all centroids start in one place
    assert len(layer.fill_empty(torch.tensor(walks(6, 8, seed)).float()).unique()) == 5


@pytest.mark.parametrize("name", METRIC_NAMES)
@pytest.mark.parametrize("k", [2, 5])
def test_complete_linkage_matches_scipy(name, k):
    x = walks(40, 30)
    condensed = REFERENCES[name](x, x)[np.triu_indices(40, 1)]
    expected = fcluster(linkage(condensed, "complete"), k, "maxclust")
    labels, means = ours.complete_linkage(torch.tensor(x), k, name)
    assert adjusted_rand_score(expected, labels) == 1
    np.testing.assert_allclose(means[0], x[labels == 0].mean(axis=0))


def test_linkage_samples_above_its_limit(monkeypatch):
    monkeypatch.setattr(ours, "EXACT_UP_TO", 20)
    truth = np.arange(200) % 2
    x = torch.tensor(walks(200, 10) + 100 * truth[:, None])
    assert adjusted_rand_score(truth, ours.complete_linkage(x, 2, "EUCL")[0]) == 1


def test_adam_matches_torch():
    mine, theirs = (torch.tensor(walks(3, 4), requires_grad=True) for _ in range(2))
    adam, reference = Adam([mine], 0.01), torch.optim.Adam([theirs], 0.01)
    for _ in range(5):
        adam.minimise(mine.sin().sum())
        reference.zero_grad()
        theirs.sin().sum().backward()
        reference.step()
    torch.testing.assert_close(mine, theirs)
