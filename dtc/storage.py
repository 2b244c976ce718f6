"""Saved models. Format 1 is a NumPy .npz archive of plain arrays, read without pickle.

`header` is JSON: the format number, the estimator's parameters, the input shape and the recipe's
config. `labels` holds the training labels, and `state/<name>` each tensor of the model.
"""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from dtc.errors import InputError
from dtc.files import write_arrays
from dtc.recipes import recipe_module
from dtc.recipes.base import Model

FORMAT = 1
STATE = "state/"


class Saved(NamedTuple):
    params: dict[str, Any]
    shape: tuple[int, ...]  # channels, the model's length, and the training array's
    labels: np.ndarray
    model: Model


def write(path: str | Path, saved: Saved) -> None:
    header = {
        "format": FORMAT,
        "params": saved.params,
        "shape": saved.shape,
        "config": saved.model.config,
    }
    state = {STATE + name: value.cpu().numpy() for name, value in saved.model.state_dict().items()}
    text = json.dumps(header, default=lambda number: number.item())
    write_arrays(path, header=text, labels=saved.labels, **state)


def read(path: str | Path) -> Saved:
    try:
        with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            arrays = dict(archive)
        header = json.loads(str(arrays.pop("header")))
        if header["format"] > FORMAT:
            raise InputError(f"it has format {header['format']}, from a newer dtc: upgrade dtc")
        labels = arrays.pop("labels")
        with torch.random.fork_rng(devices=[]):  # layers draw their first weights globally
            model = recipe_module(header["params"]["recipe"]).RecipeModel(**header["config"])
        model.load_state_dict(
            {k.removeprefix(STATE): torch.from_numpy(v) for k, v in arrays.items()}
        )
        shape = tuple(header["shape"])
    except (KeyError, TypeError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{path}: cannot be opened as a dtc model ({cause})") from error
    return Saved(header["params"], shape, labels, model.requires_grad_(False).eval())
