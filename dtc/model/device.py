"""Where tensors live."""

import logging
import re
import warnings
from functools import cache

import torch

from dtc.errors import InputError

log = logging.getLogger(__name__)


def resolve_device(device: str) -> str:
    """`auto` is the first GPU that works, or else the CPU. A GPU asked for by name must work."""
    if device == "cpu":
        return device
    if device == "auto":
        return _best_device()
    if not re.fullmatch(r"cuda(:\d+)?", device):
        raise InputError(f"device {device!r} is not available: use auto, cpu, cuda or cuda:N")
    if fault := _fault(device):
        raise InputError(f"device {device!r} is not available: {fault}. Use the CPU instead")
    return device


@cache
def _best_device() -> str:
    with warnings.catch_warnings(action="ignore"):
        gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    for gpu in gpus:
        if not (fault := _fault(gpu)):
            return gpu
        log.info("Not using %s: %s", gpu, fault)
    return "cpu"


@cache
def _fault(gpu: str) -> str:
    """Why this GPU cannot be used, or nothing if it can. Only running a kernel shows that."""
    if not torch.backends.cuda.is_built():
        return f"torch {torch.__version__} was built without CUDA"
    # torch reports an old driver or an old card in a warning, and the failure itself only later.
    with warnings.catch_warnings(record=True, action="always") as warned:
        try:
            _run_kernel(gpu)
        except Exception as error:  # a deferred call fails with no RuntimeError
            causes = [str(warning.message) for warning in warned or []][:1]
            return " ".join(" ".join([*causes, str(error).partition("\n")[0]]).split()).rstrip(".")
    return ""


def _run_kernel(gpu: str) -> None:
    x = torch.ones(1, 1, 4, device=gpu)
    torch.nn.functional.conv1d(x, x).item()
