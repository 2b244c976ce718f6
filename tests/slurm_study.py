"""The study that tests/slurm.sh runs through sbatch: a UCR set, and shards of which one is late."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from tests.checkout import Checkout, write_shard
from tests.servers import Servers, toy_splits

# The profile as it ships, but for more frequent polls.
SLURM = ("--profile", "slurm", "--slurm-init-seconds-before-status-checks", "1", "--retries", "0")
SUBMITTED = "has been submitted with SLURM jobid"
TABLES = ("table1.csv", "ablation.csv", "clusters/meters/labels.csv")


def main(work, cores):
    cluster, local = Checkout(work / "cluster"), Checkout(work / "local")
    with Servers() as servers:
        servers.add_ucr("BeetleFly", *toy_splits())
        for checkout in (cluster, local):
            truth = [write_shard(checkout.folder / "meters", number) for number in range(2)]
            checkout.configure(
                datasets=["BeetleFly"],
                metrics=["CID"],
                trials=1,
                files={"meters": {"shards": "meters", "n_clusters": 2, "by": "overall"}},
                bootstrap={"samples": 50, "permutations": 50},
                sources=servers.sources,
            )
        jobs = sum(cluster.planned().values())
        # Most of a run on Slurm is waiting, so the other checkout does its work meanwhile.
        with cluster.start(*SLURM, "all", "--cores", cores) as running:
            local.run("all", "--cores", cores)
            expected = local.tables(TABLES)
            truth.append(write_shard(local.folder / "meters", 2))
            later = local.run(*SLURM, "all", "--cores", cores)
    output = cluster.output.read_text()
    assert running.returncode == 0 and 0 < output.count(SUBMITTED) < jobs - 2, output
    assert "localrule fetch_ucr" in output and "rule_fetch" not in output, "a fetch was submitted"
    assert cluster.tables(TABLES) == expected
    assert not cluster.planned(), "a second run would do work"
    print(f"Slurm ran {jobs} jobs in {output.count(SUBMITTED)} submissions, as a local run does.")

    assert later.count(SUBMITTED) == 2, later
    labels = pd.read_csv(local.folder / "results" / TABLES[-1])
    assert adjusted_rand_score(np.concatenate(truth), labels.cluster) == 1
    print("A new shard took two submissions: its own, and the gathering.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
