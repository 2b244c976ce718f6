"""The workflow on many simulated series in shards: each rule's time and peak memory."""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from workflow.study.speed.rows import Row, row, whole_workflow, writes_rows
from workflow.study.speed.simulated import three_shapes
from workflow.study.speed.timing import Run

SHARD_SERIES = 250_000


@writes_rows
def run(count: int, **_: object) -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        for start in range(0, count, SHARD_SERIES):
            values = three_shapes(min(SHARD_SERIES, count - start), 96, seed=start)
            shard = pd.DataFrame(values, dtype="float32").add_prefix("t")
            shard.insert(0, "id", "meter " + (shard.index + start).astype(str))
            shard.to_parquet(Path(folder, f"{start}.parquet"), use_dictionary=False)
        settings = {"datasets": [], "files": {"meters": {"shards": "*.parquet", "n_clusters": 3}}}
        whole = whole_workflow(folder, settings, "all", "--cores", min(os.cpu_count() or 1, 8))
        yield row(f"shards: simulated {count:,} × 96, by the clock", [whole])
        for rule in ("fit_shards", "label_shard", "gather_shards"):
            jobs = pd.concat(map(pd.read_table, Path(folder, "results/usage", rule).rglob("*.tsv")))
            runs = [Run(None, job.cpu_time, job.max_rss) for job in jobs.itertuples()]
            yield row(f"shards: a job of {rule}, of {len(jobs)}", runs)
