"""Fit one model to an even sample of the series in all shards."""

from pathlib import Path
from typing import Any

from dtc.clusterer import Clusterer
from dtc.data.tables.batches import read_batches
from dtc.data.tables.layout import Layout
from dtc.errors import naming, spelling
from workflow.study.archives.folders import find_shards
from workflow.study.data.samples import marked, merged


def run(shards: str, layout: dict[str, Any], estimator: dict[str, Any], model: Path) -> None:
    sample = None
    with spelling("workflow"):
        for name, path in find_shards(shards).items():
            for batch in read_batches(path, Layout(**layout)):
                with naming(path):
                    sample = merged(sample, marked(batch, name))
        Clusterer(**estimator).fit(sample).save(model)
