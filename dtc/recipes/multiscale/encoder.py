"""From series to their place in each view: the views' features, then their principal components."""

from collections.abc import Mapping

import numpy as np

from dtc.data.series import slices
from dtc.features.parallel import in_parallel
from dtc.features.projection import Projection, on_sphere
from dtc.features.sampling import own_order
from dtc.recipes.multiscale.views import Describer

# Series described at a time, by one thread. The more, the less threads wait for Python's lock.
FEWEST_IN_PART, MOST_IN_PART = 256, 1024
PARTS = 12  # between those bounds, so that the threads share the work evenly
PART_VALUES = 2**18


class Encoder:
    def __init__(
        self,
        channels: int,
        length: int,
        features: dict[str, int],
        components: int,
        by: str,
        words: int = 128,
    ) -> None:
        """`features` has the number of each view's features. Older files had 128 `words`."""
        self.config = {
            "channels": channels,
            "length": length,
            "features": features,
            "components": components,
            "by": by,
            "words": words,
        }
        self.describer = Describer(channels, length, [*features], by, words)
        self.projections = [Projection(size, components) for size in features.values()]

    def __call__(self, x: np.ndarray) -> np.ndarray:
        """Offsets (b, views, components + 1) of series (b, channels, length)."""

        order = own_order(x)  # rounding depends on a series' place in its batch

        def offsets(part: slice) -> np.ndarray:
            features = self.describer(x[order[part]].astype(float, copy=False)).values()
            views = zip(self.projections, features, strict=True)
            return np.stack([project(own).offsets for project, own in views], axis=1)

        return np.concatenate(in_parallel(offsets, parts(len(x), x[0].size)))[order.argsort()]

    def rows(self, offsets: np.ndarray) -> np.ndarray:
        """The points on the sphere, among which neighbours are found. Their shape is the same."""
        return on_sphere(offsets[..., :-1] * np.stack([p.whitening for p in self.projections]))

    def state(self) -> dict[str, np.ndarray]:
        return {name: getattr(*slot) for name, slot in self._slots().items()}

    def load(self, arrays: Mapping[str, np.ndarray]) -> None:
        """The reverse of `state`. Other arrays are ignored."""
        for name, slot in self._slots().items():
            blank = getattr(*slot)
            setattr(*slot, arrays[name].astype(blank.dtype).reshape(blank.shape))

    def _slots(self) -> dict[str, tuple[object, str]]:
        slots = {f"describer.{name}": slot for name, slot in self.describer.slots().items()}
        for place, projection in enumerate(self.projections):
            slots |= {f"projections.{place}.{n}": (projection, n) for n in Projection.ARRAYS}
        return slots


def parts(count: int, values_each: int) -> list[slice]:
    """Batches of series. Long ones go singly, since NumPy is slow over a narrow batch."""
    even = max(FEWEST_IN_PART, -(-count // PARTS))
    most = min(even, MOST_IN_PART, PART_VALUES // values_each)
    return list(slices(count, 1, most if most >= 32 else 1))
