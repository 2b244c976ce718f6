"""Label one shard's series, and keep an even sample of them with the most unusual."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from dtc.clusterer import Clusterer
from dtc.data.tables.layout import Layout
from dtc.errors import spelling
from dtc.files import write_arrays
from dtc.report.predictions import matched_batches
from dtc.report.tables import as_cell, label_header, label_lines, write_lines
from workflow.study.data.samples import marked, merged


def run(model: Path, file: str, name: str, layout: dict, labels: Path, sample: Path) -> None:
    fitted = Clusterer.load(model, "cpu")
    sizes, cell = np.zeros(fitted.n_clusters_, int), as_cell(name)

    def lines() -> Iterator[str]:
        kept = None
        for batch in matched_batches(fitted, [Path(file)], Layout(**layout)):
            batch = marked(batch, name)
            probabilities, batch.attributes[".score"] = fitted.assess(batch)
            np.add.at(sizes, probabilities.argmax(axis=1), 1)
            kept = merged(kept, batch)
            yield from (f"{line},{cell}" for line in label_lines(batch.ids, probabilities, None))
        assert kept  # a file without series has been refused
        write_arrays(sample, **kept.to_arrays(), sizes=sizes)

    with spelling("workflow"):
        write_lines(labels, [*label_header(len(sizes), None), "shard"], lines())
