"""The choice of a device, on imitations of GPUs that torch's CUDA build cannot use."""

import warnings

import pytest
import torch

from dtc.errors import InputError
from dtc.model import device
from dtc.model.device import resolve_device

OLD_CARD = "CUDA error: no kernel image is available for execution on the device\nFor debugging..."
OLD_DRIVER = "The NVIDIA driver on your system is too old (found version 12020)."
LATE = "CUDA call failed lazily at initialization with error: device >= 0"


@pytest.fixture
def gpus(monkeypatch):
    """A list with each card's error, or None for a card that works."""
    errors = []

    def run_kernel(gpu):
        if error := errors[torch.device(gpu).index or 0]:
            if error == OLD_CARD:
                warnings.warn("Found GPU0 Tesla V100 of cuda capability 7.0.", stacklevel=1)
            raise (torch.cuda.DeferredCudaCallError if error == LATE else RuntimeError)(error)

    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: len(errors))
    monkeypatch.setattr(device, "_run_kernel", run_kernel)
    for name in ("_fault", "_best_device"):
        monkeypatch.setattr(device, name, getattr(device, name).__wrapped__)
    return errors


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("errors", "chosen"),
    [
        ([], "cpu"),
        ([OLD_CARD], "cpu"),
        ([OLD_DRIVER], "cpu"),
        ([LATE], "cpu"),
        ([OLD_CARD, None], "cuda:1"),
    ],
)
def test_auto_takes_the_first_card_that_works(gpus, errors, chosen):
    gpus += errors
    assert resolve_device("auto") == chosen


@pytest.mark.parametrize(
    ("error", "why"),
    [(OLD_CARD, "capability 7.0.*no kernel image"), (OLD_DRIVER, "too old"), (LATE, "lazily")],
)
def test_a_named_card_that_cannot_run_says_why(gpus, error, why):
    gpus.append(error)
    with pytest.raises(InputError, match=why):
        resolve_device("cuda")


def test_a_build_without_cuda_says_so(gpus, monkeypatch):
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: False)
    with pytest.raises(InputError, match="built without CUDA"):
        resolve_device("cuda")
