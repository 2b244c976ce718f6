"""Notice the structure that a collection has, and choose the likeness that suits it."""

from collections.abc import Callable

import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.series import fill_gaps, z_normalize
from dtc.errors import InputError
from dtc.features.cycles import Cycle
from dtc.features.sampling import spaced_rows
from dtc.features.uneven import own_samples, periodic_share
from dtc.groupings import alike
from dtc.recipes.multiscale.drift import AROUND, around, runs_of, starts_of, time_order
from dtc.recipes.multiscale.gaps import nearest_clusters, separation
from dtc.recipes.multiscale.model import RecipeModel

DRIFTING = 0.1  # the share of the variance that lies in the drift
# The share of the variance between the series' means from which level is tried first, and at all.
LEVELLED, SOME_LEVEL = 0.9, 0.2
SHORTEST_WALK = 40
WHITE, CLEAR = 2.3, 4  # separations that slices of white noise, and of any cloud, seldom reach
STRAYS = 0.02  # the windows on the wrong side of a lasting change, over those on its shorter side
GRADES = {"gap": 2, "continuum": 1, "noise": 0, None: 0}

Attempt = Callable[[str], tuple[np.ndarray, RecipeModel]]


def ranked(by: str, dataset: Dataset, by_level: bool, attempt: Attempt) -> list[str]:
    """The likenesses whose groupings are worth offering, the best first.

    `attempt` gives the labels and the model of a fit by one of them.
    """
    some = dataset.take(spaced_rows(dataset.values, 128))
    if _is_uneven(some):
        noticed = "period" if periodic_share(some) > 0.5 else "samples"
        likeliest = [noticed, "samples", "level"]
    else:
        x = fill_gaps(some.values)
        x /= np.abs(x).max(axis=(0, 2), keepdims=True).clip(1e-300)
        level = _level_share(x) if by_level else 0
        noticed = _noticed(dataset, some, x) or ("level" if level > LEVELLED else "overall")
        likeliest = [noticed, "overall", "pattern", "curve", "level"]
        if by == "auto" and noticed != "overall" and _overall_wins(noticed, dataset, attempt):
            by = "overall"
        elif by == "auto" and noticed == "overall" and level > SOME_LEVEL and _level_wins(attempt):
            by = "level"
    return [*dict.fromkeys(likeliest if by == "auto" else [by, *likeliest])]


def _noticed(dataset: Dataset, some: Dataset, x: np.ndarray) -> str | None:
    if _drifts(dataset):
        return "recurring"
    if not dataset.window and _walk_together(x):  # windows share a daily course, not their moves
        return "changes"
    return "cycle" if Cycle.find(some) else None


def _level_share(x: np.ndarray) -> float:
    between, total = x.mean(axis=2).var(axis=0), x.var(axis=(0, 2))
    return float(np.mean(between[total > 0] / total[total > 0])) if total.any() else 0


def _overall_wins(by: str, dataset: Dataset, attempt: Attempt) -> bool:
    """A structure may be there, and yet not be what sets groups apart."""
    try:
        labels, model = attempt(by)
    except InputError:  # too few series differ in this way
        return True
    order, apart = time_order(starts_of(dataset), len(labels)), _separation(model)
    clear = _grade(model) == GRADES["gap"] or (by != "level" and apart > CLEAR)
    if clear and by != "recurring":
        return False
    if by == "recurring" and _persistent(labels[order]):  # states, of which the drift is a part
        return True
    plain_labels, plain = attempt("overall")
    if alike(labels, plain_labels):
        return False
    if by == "recurring" and _grade(plain) == GRADES["gap"] and _lasting(plain_labels[order]):
        return True
    weak = apart < _separation(plain) if by == "level" else 0 < apart < WHITE
    return not clear and (weak or _grade(plain) > _grade(model))


def _level_wins(attempt: Attempt) -> bool:
    """Only one view sees level, so the other four can outvote it with a cut through noise."""
    try:
        labels, model = attempt("level")
    except InputError:  # too few series differ in level
        return False
    by_chance = CLEAR * (1 + 30 / len(labels))  # a few points on a line often leave gaps
    return _separation(model) > by_chance and _grade(attempt("overall")[1]) == 0 < _grade(model)


def _grade(model: RecipeModel) -> int:
    return GRADES[model.stability.kind if model.stability else None]


def _separation(model: RecipeModel) -> float:
    """The mean, over the series, of how far their cluster lies from its nearest."""
    assert model.sample
    graphs, labels = model.sample
    rivals = enumerate(nearest_clusters(graphs, labels, model.shape[0]))
    each = np.array([separation(graphs, labels == a, labels == b) for a, b in rivals])
    return float(each[labels].mean())


def _is_uneven(dataset: Dataset) -> bool:
    """Whether the series have times of their own, with more than jitter between them."""
    times = dataset.sample_times
    if times is None or np.array_equal(times, times[:1].repeat(len(times), 0), equal_nan=True):
        return False
    waits = [np.percentile(np.diff(t), [10, 90]) for t, _ in own_samples(dataset) if len(t) > 2]
    return sum(long > 1.9 * short for short, long in waits) > len(waits) / 2


def _drifts(dataset: Dataset) -> bool:
    """Whether these are windows of one recording, each like those around it."""
    starts, (size, hop) = starts_of(dataset), dataset.window or ("", "")
    if starts is None or size != hop or len(np.unique(starts)) < max(len(starts), 2 * AROUND):
        return False
    rows = runs_of(time_order(starts, len(starts)), AROUND * dataset.values[0].size)
    x = fill_gaps(dataset.values[rows]).swapaxes(0, 1)
    x = z_normalize(x.reshape(len(x), -1)).reshape(x.shape).swapaxes(0, 1)
    x -= np.median(x, axis=0)
    # Odd windows move the mean, and kinds that take turns flip the median. A drift moves both.
    near = around(x)
    slow = min(
        np.square(np.median(near, axis=1)).sum(),
        np.square(near.mean(axis=1) - x.mean(axis=0)).sum(),
    )
    return bool(slow > DRIFTING * np.square(x).sum())


def _walk_together(x: np.ndarray) -> bool:
    """Whether the series are random walks whose steps correlate, as prices are."""
    n, _, length = x.shape
    if length < SHORTEST_WALK or n < 3:
        return False
    steps = np.sign(np.diff(x))  # signs, so that neither size nor one shared jump counts
    signs = z_normalize(steps)
    flat = signs.reshape(n, -1)
    strengths, loadings = np.linalg.eigh(flat @ flat.T / flat.shape[1])
    by_chance = (1 + (n / flat.shape[1]) ** 0.5) ** 2  # Marchenko & Pastur 1967
    if (steps == 0).mean() > 0.3 or strengths[-1] < 1.3 * by_chance:
        return False
    # No step of a walk foretells a later one: neither in a series, nor in what they share.
    own = np.median((signs[..., 1:] * signs[..., :-1]).mean(axis=2), axis=0)
    shared = z_normalize(loadings[:, -1] @ flat)
    echoes = np.array([np.mean(shared[lag:] * shared[:-lag]) for lag in range(1, 11)])
    always = np.abs(shared).mean() > 0.7  # and not only at set times, such as a shift's start
    return bool(always and np.abs(own).max() < 0.2 and np.mean(echoes**2) < 0.004 + 2 / length)


def _persistent(labels: np.ndarray) -> bool:
    """Whether a fifth of the windows lie in clusters that last far longer than by chance."""
    sizes = np.bincount(labels)
    exits = np.bincount(labels[:-1], np.diff(labels) != 0, len(sizes))
    return bool(sizes[exits < 0.2 * sizes * (1 - sizes / len(labels))].sum() > len(labels) / 5)


def _lasting(labels: np.ndarray) -> bool:
    """Whether at some date, not near an end, some clusters give way to others for good."""
    before = np.cumsum(labels[:, None] == np.unique(labels), axis=0)
    wrong = np.minimum(before, before[-1] - before).sum(axis=1)
    sides = np.minimum(np.arange(1, len(labels) + 1), np.arange(len(labels))[::-1])
    return bool(((sides >= AROUND) & (wrong <= STRAYS * sides)).any())
