"""Join the shards' labels, list the most unusual series of all, and write the page."""

import shutil
from dataclasses import replace
from functools import reduce
from pathlib import Path

import numpy as np

from dtc import folders
from dtc.estimator import DTC
from dtc.files import atomic
from dtc.report.tables import write_rows
from dtc.report.wording import sizes_line
from workflow.study.data.samples import UNUSUAL, merged, most_kept, thinned
from workflow.study.data.store import load_dataset

SHOWN = 20  # of the most unusual series, on the page


def run(name: str, model: Path, parts: list[Path], samples: list[Path], page: Path) -> None:
    with atomic(page.with_name(folders.LABELS)) as partial, partial.open("wb") as whole:
        for part in parts:
            with part.open("rb") as file:
                header = file.readline()
                whole.write(b"" if whole.tell() else header)
                shutil.copyfileobj(file, whole)

    sample = reduce(merged, map(load_dataset, samples))
    shards, scores = sample.attributes[".shard"], sample.attributes[".score"]
    rarest = scores.argsort(kind="stable")[: min(UNUSUAL, most_kept(sample))]
    rows = ((sample.ids[row], f"{scores[row]:.4f}", shards[row]) for row in rarest)
    write_rows(page.with_name(folders.UNUSUAL), ["id", "score", "shard"], rows)

    sizes = np.sum([np.load(path)["sizes"] for path in samples], axis=0)
    shown = thinned(replace(sample, ids=shards + "/" + sample.ids), unusual=SHOWN)
    shown = replace(
        shown,
        title=f"{name}: a sample of {len(shown):,} of {sizes.sum():,} series",
        description=f"An even sample, and the {SHOWN} most unusual series. All shards together "
        f"hold {sizes_line(sizes, None)}",
        attributes={key: value for key, value in shown.attributes.items() if key[0] != "."},
    )
    DTC.load(model, "cpu").report(shown, page)
