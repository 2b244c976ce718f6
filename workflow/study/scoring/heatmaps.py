"""The windows and maps of Figure 3."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dtc.data.dataset import Dataset
from dtc.errors import InputError
from workflow.study.data.store import load_dataset
from workflow.study.scoring.roc import matched_clusters


@dataclass(frozen=True)
class Heatmaps:
    dataset: Dataset
    has_event: np.ndarray  # (n,): by the labels or, where there are none, by the transient recipe
    paper: np.ndarray  # (n, length): the map of the cluster that matches the events
    metric: str
    transient: np.ndarray


def load_heatmaps(series: Path, truth: Path, paper: Path, transient: Path) -> Heatmaps:
    dataset, network, recipe = load_dataset(series, truth), np.load(paper), np.load(transient)
    labels = recipe["labels"] if dataset.labels is None else dataset.labels
    has_event = labels.astype(str) == "1"
    if has_event.all() or not has_event.any():
        raise InputError(f"{dataset.title}: label events 1 and other windows 0 in the event list")
    cluster = matched_clusters(has_event.astype(int), network["soft"])[1]
    heat = network["heat"][:, cluster]
    return Heatmaps(dataset, has_event, heat, str(network["metric"]), recipe["heat"])


def hit_rate(heat: np.ndarray, events: np.ndarray) -> tuple[float, float]:
    """The share of event windows whose peak is within 2σ of a pulse, and of a random step."""
    rows = np.isfinite(events[:, 0, 0])
    centres, sigmas = events[rows, :, :1], events[rows, :, 1:]
    inside = (np.abs(np.arange(heat.shape[1]) - centres) <= 2 * sigmas).any(axis=1)
    hits = inside[np.arange(len(inside)), heat[rows].argmax(axis=1)]
    return float(hits.mean()), float(inside.mean())


def choose_windows(maps: Heatmaps) -> dict[str, int]:
    """One event, two events and none: of each kind, the window of median peak-to-peak value.

    Where event times are unknown, "two" is the event window whose map has the highest second peak.
    """
    dataset, events, heat = maps.dataset, maps.has_event, maps.transient
    if dataset.events is not None:
        two, name = np.isfinite(dataset.events[:, :, 0]).sum(axis=1) > 1, "Two events"
    else:
        length = heat.shape[1]
        apart = np.abs(np.arange(length) - heat.argmax(axis=1)[:, None]) > length / 5
        second = np.where(apart & events[:, None], heat, -np.inf).max(axis=1)
        two, name = np.arange(len(heat)) == second.argmax(), "Event with two candidate peaks"
    spread = np.ptp(dataset.values[:, 0], axis=1)
    chosen = {}
    for kind, members in {"One event": events & ~two, name: two, "No event": ~events}.items():
        if members.any():
            ranked = np.flatnonzero(members)[np.argsort(spread[members], kind="stable")]
            chosen[kind] = int(ranked[len(ranked) // 2])
    return chosen
