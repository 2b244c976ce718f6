"""A view's features, reduced to points on a sphere."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

COMPONENTS = 48
SPARE_COMPONENTS = 8
ITERATIONS = 2
LIFT = 1.0  # times the typical length of a row


class Projection(nn.Module):
    """The leading principal components, half whitened, as unit rows (b, components + 1)."""

    mean: Tensor
    weights: Tensor
    axes: Tensor  # in bytes: they are most of a saved model, and project as well when rounded
    gains: Tensor

    def __init__(self, features: int, components: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("weights", torch.ones(features))
        self.register_buffer("axes", torch.zeros(features, components, dtype=torch.int8))
        self.register_buffer("gains", torch.zeros(components))

    def fit(self, features: Tensor, standardise: bool, generator: torch.Generator) -> Tensor:
        """Find the components by subspace iteration (Halko et al. 2009), and return the rows."""
        n, components = len(features), len(self.gains)
        self.mean.copy_(features.mean(dim=0))
        centred = features - self.mean
        if standardise:
            spread = _spread(centred)
            self.weights.copy_(torch.where(spread > 1e-5, 1 / spread, 0))
            centred *= self.weights
        basis = torch.randn(n, min(n, components + SPARE_COMPONENTS), generator=generator)
        basis = basis.to(centred.device)
        for _ in range(ITERATIONS):
            basis = torch.linalg.qr(centred @ (basis.T @ centred).T).Q
        sketch = (basis.T @ centred).double()
        energies, rotation = torch.linalg.eigh(sketch @ sketch.T)
        energies, rotation = energies.flip(0)[:components], rotation.flip(1)[:, :components]
        # Whitening would blow up components that are only rounding error.
        real = energies > 1e-9 * energies[0] + 1e-11 * n * self.mean.square().sum()
        axes = sketch.T @ rotation * torch.where(real, energies.rsqrt(), 0)
        step = axes.abs().amax(dim=0).clamp_min(1e-9) / 127
        self.axes.copy_((axes / step).round())
        scores = centred @ self.axes.float()
        spread = _spread(scores) * step
        self.gains.copy_(torch.where(spread > 0, step * (spread * spread.sum()).rsqrt(), 0))
        return _on_sphere(scores * self.gains)

    def forward(self, features: Tensor) -> Tensor:
        scores = (features - self.mean).mul_(self.weights) @ self.axes.float()
        return _on_sphere(scores * self.gains)


def _spread(centred: Tensor) -> Tensor:
    return centred.square().mean(dim=0).sqrt()


def _on_sphere(rows: Tensor) -> Tensor:
    """One constant coordinate keeps rows apart that differ only in their length."""
    return F.normalize(F.pad(rows, (0, 1), value=LIFT), dim=1)
