"""Multiscale models that were saved in formats 1 and 2. They give their own predictions.

Their anchors are the fitted series themselves. Saving one again writes the same arrays.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from dtc.data.series import slices
from dtc.features.arrays import norms, squared_distances
from dtc.model.assignment import soft_assign
from dtc.recipes.base import Model
from dtc.recipes.multiscale.anchors import Anchors, interpolate
from dtc.recipes.multiscale.encoder import Encoder
from dtc.recipes.multiscale.evidence import WordEvidence
from dtc.recipes.multiscale.model import RecipeModel, evidence_kind
from dtc.storage import under

NEAREST = 5  # the fitted series whose distance says how unusual one is


class SeriesAnchors(Anchors):
    VOTERS, POWER = 11, 1

    def isolation(self, latents: np.ndarray) -> np.ndarray:
        """The very nearest is passed over, since for a fitted series it is the series itself."""
        count, found = min(1 + NEAREST, len(self.latents)), []
        for part in slices(len(latents), len(self.latents) + count * latents.shape[1]):
            near = squared_distances(latents[part], self.latents).argpartition(count - 1)[:, :count]
            differences = self.latents[near] - latents[part, None]
            distances = norms(differences.reshape(*near.shape, len(self.spacing), -1)).mean(axis=2)
            found.append((distances.sum(axis=1) - distances.min(axis=1)) / max(1, count - 1))
        return np.concatenate(found)


class Format2Model(RecipeModel):
    def __init__(self, config: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
        encoder = Encoder(**{n: v for n, v in config.items() if n not in ("n_clusters", "anchors")})
        encoder.load(arrays)
        kept = {name: own for name, own in under("anchors.", arrays).items() if name != "gains"}
        anchors = SeriesAnchors(**kept, **dict.fromkeys(("rows", "usual", "pins"), np.empty(0)))
        anchors.rows = anchors.weighted(encoder.rows(anchors.offsets(anchors.latents)))
        super().__init__(encoder, anchors, evidence_kind(encoder)(**under("evidence.", arrays)))
        self.config, self.arrays = config, dict(arrays)
        self.sample = self.graphs(anchors.latents), anchors.memberships.argmax(axis=1)

    def state(self) -> dict[str, np.ndarray]:
        return self.arrays


class Format1Model(Model):
    """It reads one view, and ends in the paper's clustering layer."""

    def __init__(self, config: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
        self.config, self.arrays = config, dict(arrays)
        self.shape = arrays["clustering.centroids"].shape
        features = {config["view"]: config["features"]}
        sizes = {name: config[name] for name in ("channels", "length", "components")}
        self.encoder = Encoder(**sizes, features=features, by="auto")
        self.encoder.load(
            {n.replace("projection.", "projections.0."): a for n, a in arrays.items()}
        )

    def state(self) -> dict[str, np.ndarray]:
        return self.arrays

    def encode(self, x: np.ndarray) -> np.ndarray:
        rows = self.encoder.rows(self.encoder(x))[:, 0]
        anchors, latents = self.arrays["anchors"], self.arrays["latents"]
        return interpolate(rows, anchors, latents, SeriesAnchors.VOTERS, SeriesAnchors.POWER)

    def assess(self, latents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        distances = norms(latents[:, None] - self.arrays["clustering.centroids"])
        return soft_assign(distances.astype(float)), -distances.min(axis=1)

    def heatmap(self, x: np.ndarray) -> np.ndarray:
        evidence = WordEvidence(self.arrays["evidence.log_ratios"])
        return evidence(self.encoder.describer, x, self(x).argmax(axis=1))
