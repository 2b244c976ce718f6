"""The study that tests/slurm.sh runs, once through sbatch and once locally."""

import sys
from pathlib import Path

from tests.checkout import Checkout, set_up_study, stock
from tests.servers import Servers


def main(work, cores):
    with Servers() as servers:
        stock(servers, work / "cdf")
        cluster, local = Checkout(work / "cluster"), Checkout(work / "local")
        for checkout in (cluster, local):
            set_up_study(checkout, servers)
        jobs = sum(cluster.planned().values())
        # The profile as it ships, but for this node's size and more frequent polls.
        hurry = ("--slurm-init-seconds-before-status-checks", "2", "--retries", "0")
        output = cluster.run("--profile", "slurm", "all", "--cores", cores, *hurry)
        local.run("all", "--cores", cores)
    submissions = output.count("has been submitted with SLURM jobid")
    assert 0 < submissions < jobs / 3, output
    assert "localrule fetch_ucr" in output and "rule_fetch" not in output, (
        "a download was submitted"
    )
    assert not cluster.planned(), "a second run would do work"
    assert cluster.tables() == local.tables()
    print(f"Slurm ran {jobs} jobs in {submissions} submissions; its tables equal the local run's.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
