"""A PyTorch network as a recipe's model."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from dtc.data.series import slices
from dtc.model.clustering import ClusteringLayer
from dtc.model.device import resolve_device
from dtc.recipes.base import Fitted, Model


class Network(nn.Module):
    """What `Model` describes, on tensors. `config` holds the arguments that make one."""

    config: dict[str, Any]
    clustering: ClusteringLayer

    def encode(self, x: Tensor) -> Tensor:
        raise NotImplementedError

    def heatmap(self, x: Tensor) -> Tensor:
        raise NotImplementedError

    def assess(self, latents: Tensor) -> tuple[Tensor, Tensor]:
        return self.clustering(latents), -self.clustering.distances(latents).amin(dim=1)

    def fitted(self, latents: Tensor) -> Fitted["NetworkModel"]:
        return Fitted(NetworkModel(self), latents.numpy(force=True))


class NetworkModel(Model):
    """The network rests on the CPU between uses, so that a pickle of it opens on any machine."""

    def __init__(self, network: Network) -> None:
        self.network = network.requires_grad_(False).eval().cpu()
        self.config, self.shape = network.config, tuple(network.clustering.centroids.shape)

    @classmethod
    def rebuild(
        cls, kind: type[Network], config: dict[str, Any], arrays: Mapping[str, np.ndarray]
    ) -> Self:
        network = kind(**config)
        network.load_state_dict({name: torch.from_numpy(own) for name, own in arrays.items()})
        return cls(network)

    def state(self) -> dict[str, np.ndarray]:
        return {name: tensor.numpy() for name, tensor in self.network.state_dict().items()}

    def encode(self, x: np.ndarray) -> np.ndarray:
        with self._on_device(x) as batch:
            return self.network.encode(batch).numpy(force=True)

    def heatmap(self, x: np.ndarray) -> np.ndarray:
        with self._on_device(x) as batch:
            return self.network.heatmap(batch).numpy(force=True)

    def assess(self, latents: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        probabilities, scores = self.network.assess(torch.tensor(latents))
        return probabilities.numpy(), scores.numpy()

    @contextmanager
    def _on_device(self, x: np.ndarray) -> Iterator[Tensor]:
        device = resolve_device(self.device)
        try:
            self.network.to(device)
            with torch.no_grad():
                yield as_tensor(x, device)
        finally:
            self.network.cpu()


@torch.no_grad()
def apply(function: Callable[[Tensor], Tensor], series: np.ndarray, device: str) -> Tensor:
    """Run `function` over an array of series, a batch at a time."""
    parts = slices(len(series), series[0].size)
    return torch.cat([function(as_tensor(series[part], device)) for part in parts])


def as_tensor(series: np.ndarray, device: str) -> Tensor:
    return torch.from_numpy(np.array(series, dtype=np.float64, order="C")).to(device)
