"""The fitted model: the encoder, and the anchors whose clusters new series join."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.series import count_distinct
from dtc.features.graph import Graph, connect
from dtc.features.parallel import own_threads
from dtc.recipes.base import Model
from dtc.recipes.multiscale.anchors import Anchors
from dtc.recipes.multiscale.counting import COUNTS, count_evidence
from dtc.recipes.multiscale.encoder import Encoder
from dtc.recipes.multiscale.evidence import MeanEvidence, WordEvidence
from dtc.recipes.multiscale.guidance import Examples, suggest
from dtc.recipes.multiscale.islands import find_islands
from dtc.recipes.multiscale.partition import MOST_SLICES, best_partition
from dtc.recipes.multiscale.survey import Survey
from dtc.recipes.multiscale.verdict import SAMPLE, Observed, judge, with_shared_blanks
from dtc.storage import prefixed, under
from dtc.verdict import Stability


class RecipeModel(Model):
    # The fitted series and their labels. They give the verdict and the evidence for k when first
    # asked, and are never saved.
    sample: tuple[list[Graph], np.ndarray] | None = None
    observed: Observed | None = None

    def __init__(
        self, encoder: Encoder, anchors: Anchors, evidence: WordEvidence | MeanEvidence
    ) -> None:
        self.encoder, self.anchors, self.evidence = encoder, anchors, evidence
        self.config = {"encoder": encoder.config}
        self.shape = anchors.memberships.shape[1], anchors.latents.shape[1]

    @classmethod
    def fit(cls, seen: Survey, memberships: np.ndarray, examples: Iterable[int] = ()) -> Self:
        """From each sampled series' share in each cluster. `examples` are rows of the sample."""
        anchors, labels = Anchors.fit(seen.graphs, memberships, examples)
        evidence = evidence_kind(seen.encoder).fit(seen.first_features, labels, len(anchors.edges))
        self = cls(seen.encoder, anchors, evidence)
        self.sample = seen.graphs, labels
        return self

    @classmethod
    def rebuild(cls, config: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> Self:
        encoder = Encoder(**config["encoder"])
        encoder.load(arrays)
        evidence = evidence_kind(encoder)(**under("evidence.", arrays))
        return cls(encoder, Anchors(**under("anchors.", arrays)), evidence)

    def state(self) -> dict[str, np.ndarray]:
        own = prefixed("anchors.", vars(self.anchors)) | prefixed("evidence.", vars(self.evidence))
        return self.encoder.state() | own

    def __getstate__(self) -> dict[str, Any]:
        """A pickle, like a saved file, holds what the sample showed and not the sample."""
        findings = {"stability": self.stability, "k_evidence": self.k_evidence}
        return vars(self) | findings | {"sample": None, "observed": None}

    @own_threads()
    def encode(self, x: np.ndarray) -> np.ndarray:
        self.encoder.describer.device = usable_device(self.device)
        return self.anchors.scaled(self.encoder(x))

    @own_threads()
    def assess(self, latents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.anchors.assess(latents, self.encoder.rows(self.anchors.offsets(latents)))

    @own_threads()
    def heatmap(self, x: np.ndarray) -> np.ndarray:
        return self.evidence(self.encoder.describer, x, self(x).argmax(axis=1))

    @own_threads()
    def suggest(self, latents: np.ndarray, examples: dict[int, int], count: int) -> list[int]:
        """The rows of `latents` most worth naming. `examples` gives clusters by row."""
        known = Examples.among(np.arange(len(latents)), examples)
        return suggest(self.graphs(latents), self.assess(latents)[0], known, count)

    def observe(
        self, dataset: Dataset, labels: np.ndarray, encode: Callable[[Dataset], np.ndarray]
    ) -> None:
        evened = with_shared_blanks(dataset, labels)
        self.observed = Observed.of(evened, labels)
        if evened is not dataset:
            rows = slice(None, None, -(-len(labels) // SAMPLE))
            graphs = self.graphs(encode(evened)[rows])
            self.stability = judge(graphs, labels[rows], self.shape[0], self.observed)

    def graphs(self, latents: np.ndarray) -> list[Graph]:
        offsets = self.anchors.offsets(latents)
        rows = self.encoder.rows(offsets)
        return [connect(rows[:, v].copy(), offsets[:, v].copy()) for v in range(rows.shape[1])]

    @cached_property
    @own_threads()
    def stability(self) -> Stability | None:  # type: ignore[override]
        return judge(*self.sample, self.shape[0], self.observed) if self.sample else None

    @cached_property
    @own_threads()
    def k_evidence(self) -> dict[int, float]:  # type: ignore[override]
        if not self.sample:
            return {}
        graphs = self.sample[0]
        distinct = count_distinct(np.hstack([g.rows for g in graphs]).round(4), COUNTS[-1])
        if not (islands := find_islands(graphs)):
            evidence = count_evidence(graphs, distinct)
            if max(evidence, key=evidence.__getitem__, default=0) <= MOST_SLICES:
                return evidence
        return best_partition(graphs, islands, distinct)[1]  # slower, and may overrule the above


def evidence_kind(encoder: Encoder) -> type[WordEvidence] | type[MeanEvidence]:
    return WordEvidence if encoder.describer.scales else MeanEvidence


def usable_device(device: str) -> str:
    """The CPU unless a GPU is named: a fit is usually done before PyTorch would have loaded."""
    if device in ("auto", "cpu"):
        return "cpu"
    from dtc.model.device import resolve_device

    return resolve_device(device)
