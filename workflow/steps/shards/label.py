"""Label one shard's series, and keep an even sample of them and the most unusual."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from dtc.clusterer import Clusterer
from dtc.data.dataset import Dataset
from dtc.data.tables.layout import Layout
from dtc.errors import spelling
from dtc.files import write_arrays
from dtc.report.predictions import matched_batches
from dtc.report.tables import as_cell, label_header, label_lines, write_lines
from workflow.study.data.samples import EVEN, UNUSUAL, keep_lowest, with_lots


def run(
    model: Path, file: str, name: str, layout: dict[str, Any], labels: Path, **kept: Path
) -> None:
    fitted, samples = Clusterer.load(model, "cpu"), dict[str, Dataset]()
    sizes, cell = np.zeros(fitted.n_clusters_, int), as_cell(name)

    def lines() -> Iterator[str]:
        for batch in matched_batches(fitted, [Path(file)], Layout(**layout)):
            batch = with_lots(batch, name)
            probabilities, batch.attributes[".score"] = fitted.assess(batch)
            np.add.at(sizes, probabilities.argmax(axis=1), 1)
            samples["even"] = keep_lowest(samples.get("even"), batch, ".lot", EVEN)
            samples["unusual"] = keep_lowest(samples.get("unusual"), batch, ".score", UNUSUAL)
            yield from (f"{line},{cell}" for line in label_lines(batch.ids, probabilities, None))

    with spelling("workflow"):
        write_lines(labels, [*label_header(len(sizes), None), "shard"], lines())
    for kind, sample in samples.items():
        write_arrays(kept[kind], **sample.to_arrays(), sizes=sizes)
