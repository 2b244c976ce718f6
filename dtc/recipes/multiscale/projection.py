"""A view's features, reduced to their principal components."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

COMPONENTS = 48
SPARE_COMPONENTS = 8
ITERATIONS = 2
FEW_ROWS = 32
LIFT = 1.0  # times the typical length of a row


class Projected(NamedTuple):
    """Series as one view sees them. Both tensors are (b, components + 1)."""

    rows: Tensor  # half whitened and of unit length, which brings out groups
    offsets: Tensor  # from the mean, in the features' own units; last, the length left unexplained


class Projection(nn.Module):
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

    def fit(self, features: Tensor, standardise: bool) -> Projected:
        """Find the components by subspace iteration (Halko et al. 2009), and project `features`."""
        n, components = len(features), len(self.gains)
        self.mean.copy_(features.mean(dim=0))
        centred = features - self.mean
        if standardise:
            spread = _spread(centred)
            self.weights.copy_(torch.where(spread > 1e-5, 1 / spread, 0))
            centred *= self.weights
        generator = torch.Generator().manual_seed(0)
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
        return self._projected(centred, scores)

    def forward(self, features: Tensor) -> Projected:
        centred = (features - self.mean).mul_(self.weights)
        # A long sum is rounded differently for each batch size, which float64 hides if it is cheap.
        exact = torch.float64 if len(centred) <= FEW_ROWS else torch.float32
        return self._projected(centred, (centred.to(exact) @ self.axes.to(exact)).float())

    @property
    def whitening(self) -> Tensor:
        """The gains that turn offsets into rows, before those are put on the sphere."""
        return self.gains * self._lengths()

    def _lengths(self) -> Tensor:
        return self.axes.float().square_().sum(dim=0).sqrt().clamp_min(1)

    def _projected(self, centred: Tensor, scores: Tensor) -> Projected:
        inside, total = scores / self._lengths(), centred.norm(dim=1).square()
        # The hundredth keeps the root away from zero, where it would magnify rounding error.
        outside = ((total - inside.square().sum(dim=1)).clamp_min(0) + total / 100).sqrt()
        return Projected(on_sphere(scores * self.gains), torch.cat([inside, outside[:, None]], 1))


def on_sphere(rows: Tensor) -> Tensor:
    """One constant coordinate keeps rows apart that differ only in their length."""
    return F.normalize(F.pad(rows, (0, 1), value=LIFT), dim=-1)


def _spread(centred: Tensor) -> Tensor:
    return centred.square().mean(dim=0).sqrt()
