"""Join the shards' labels, list the most unusual series of all, and write the page."""

import logging
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np

from dtc.data.dataset import Dataset
from dtc.data.tables.batches import join
from dtc.estimator import DTC
from dtc.files import atomic
from dtc.report.clusters_result import sizes_line
from dtc.report.tables import write_rows
from workflow.study.data.samples import EVEN, UNUSUAL, keep_lowest
from workflow.study.data.store import load_dataset

SHOWN = 20  # of the most unusual series, on the page


def run(
    name: str,
    model: Path,
    parts: list[Path],
    even: list[Path],
    odd: list[Path],
    labels: Path,
    unusual: Path,
    page: Path,
) -> None:
    with atomic(labels) as partial, partial.open("wb") as whole:
        for part in parts:
            with part.open("rb") as file:
                header = file.readline()
                whole.write(b"" if whole.tell() else header)
                shutil.copyfileobj(file, whole)
    rare = _merged(odd, ".score", UNUSUAL)
    rare = rare.take(rare.attributes[".score"].argsort(kind="stable"))
    scores = (f"{score:.4f}" for score in rare.attributes[".score"])
    write_rows(
        unusual,
        ["id", "score", "shard"],
        zip(rare.ids, scores, rare.attributes[".shard"], strict=True),
    )

    sizes = np.sum([np.load(path)["sizes"] for path in even], axis=0)
    shown = join([_merged(even, ".lot", EVEN), rare.take(slice(SHOWN))])
    shown = shown.take(np.sort(np.unique(shown.attributes[".lot"], return_index=True)[1]))
    about = f"{len(parts):,} shards hold {sizes_line(sizes, None)}"
    logging.getLogger(__name__).info("%s", about)
    shown = replace(
        shown,
        ids=shown.attributes[".shard"] + "/" + shown.ids,
        title=f"{name}: a sample of {len(shown):,} of {sizes.sum():,} series",
        description=f"{about}; this page is of an even sample, and the {SHOWN} most unusual",
        attributes={key: value for key, value in shown.attributes.items() if key[0] != "."},
    )
    DTC.load(model, "cpu").report(shown, page)


def _merged(samples: list[Path], key: str, size: int) -> Dataset:
    kept = load_dataset(samples[0])
    for path in samples[1:]:
        kept = keep_lowest(kept, load_dataset(path), key, size)
    return kept
