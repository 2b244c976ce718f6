"""The timing machinery. Nothing here asserts a speed: that is the `speed` target's job."""

import subprocess
import sys

import numpy as np
import pytest

from dtc.errors import DTCError
from workflow.study.speed.rows import row, whole_process
from workflow.study.speed.timing import Run, capped_runs


def stalls_on_seed_1(series, n_clusters, seed):
    while seed == 1:
        pass
    return seed


def test_a_run_past_the_cap_ends_the_list():
    runs = capped_runs(stalls_on_seed_1, np.zeros((2, 1, 9)), 2, [0, 2, 1, 3], cap=0.2)
    assert [run.result for run in runs] == [0, 2]


def test_a_failure_is_not_a_timing():
    with pytest.raises(DTCError, match="divmod failed"):
        capped_runs(divmod, np.zeros((2, 1, 9)), 2, [0])
    with pytest.raises(DTCError, match="the cause"):
        whole_process(sys.executable, "-c", "raise SystemExit('the cause')")


def test_a_row_holds_medians_and_their_ratio():
    found = row("case", [Run(None, s, 10 * s) for s in (1, 2, 9)], "peer", [Run(None, 6, 1)])
    assert list(found)[:6] == ["case", "ours_s", "peer", "peer_s", "ratio", "peak_mb"]
    assert (found["ours_s"], found["ratio"], found["peak_mb"], found["ours_spread"]) == (
        2,
        3,
        90,
        4,
    )


@pytest.mark.parametrize(
    ("steps", "unwanted"),
    [
        ("fetch.ucr prepare.injected score.dataset report.figure3 report.results", "torch aeon"),
        ("fit.pretrain fit.paper fit.linkage fit.map_paper", "aeon sklearn pandas torch._dynamo"),
        ("fit.kshape", "torch"),
    ],
)
def test_jobs_load_only_what_they_need(steps, unwanted):
    script = "".join(f"import workflow.steps.{step};" for step in steps.split())
    script += "import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not set(unwanted.split()) & set(loaded)
