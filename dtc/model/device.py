"""Where tensors live."""

import torch

from dtc.errors import InputError


def resolve_device(device: str) -> str:
    if device == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    gpus = (
        [f"cuda:{index}" for index in range(torch.cuda.device_count())] if device != "cpu" else []
    )
    available = ["cpu", "cuda", *gpus] if gpus else ["cpu"]
    if device not in available:
        raise InputError(f"device {device!r} is not available: use auto, {', '.join(available)}")
    return device
