"""The default recipe on the UCR sets of `datasets`: alone, and against other clusterers."""

from importlib.util import find_spec
from pathlib import Path

RUNS = f"{OUT}/benchmark/runs/{{dataset}}"
PUBLISHED_ARI, GROUPS = RESOURCES / "ucr_ari.csv", RESOURCES / "ucr_groups.tsv"
# Sets with several channels are measured too where the mirror has them. They have no download.
UEA = Path(MIRROR or "", "uea")
UEA_SETS = sorted(path.stem for path in UEA.glob("*.npz")) if MIRROR else []


# All trials are one job, since imports cost more than they do. Timings are taken on the CPU.
use rule job as benchmark_ours with:
    input:
        **PREPARED,
    output:
        scores=f"{RUNS}/ours.csv",
        measures=f"{RUNS}/measures.csv",
    params:
        **step(
            "benchmark.ours",
            loads=recipe("multiscale"),
            estimator=estimator("multiscale", device="cpu"),
            trials=config["trials"],
        ),
    log:
        f"{LOGS}/benchmark_ours/{{dataset}}.log",
    resources:
        **cpu_needs(1100, 3 + config["trials"] / 2, mem_per_mb=8, minutes_per_mb=0.3),


use rule job as benchmark_uea with:
    input:
        RECORD_START,
        file=ancient(str(UEA / "{dataset}.npz")),
    output:
        measures=f"{OUT}/benchmark/uea/{{dataset}}.csv",
    params:
        **step(
            "benchmark.uea",
            reads=lambda w: [UEA / f"{w.dataset}.npz"],
            loads=recipe("multiscale"),
            estimator=estimator("multiscale", device="cpu"),
            trials=config["trials"],
        ),
    log:
        f"{LOGS}/benchmark_uea/{{dataset}}.log",
    resources:
        **cpu_needs(1100, 3 + config["trials"] / 2),


# Noise, which should get no groups, and small groups, which should be found.
use rule job as benchmark_simulated with:
    input:
        RECORD_START,
    output:
        measures=f"{OUT}/benchmark/simulated.csv",
    params:
        **step(
            "benchmark.simulated",
            loads=recipe("multiscale"),
            estimator=estimator("multiscale", device="cpu"),
            trials=config["trials"],
        ),
    log:
        f"{LOGS}/benchmark_simulated.log",
    resources:
        **cpu_needs(1100, 3 + config["trials"] / 2),


use rule job as tabulate_trust with:
    input:
        ucr=expand(rules.benchmark_ours.output.measures, dataset=UCR_SETS),
        uea=expand(rules.benchmark_uea.output.measures, dataset=UEA_SETS),
        simulated=rules.benchmark_simulated.output.measures,
        groups=ancient(GROUPS),
    output:
        csv=f"{OUT}/benchmark/trust.csv",
        md=shown("benchmark/trust.md", "trust", "Benchmark"),
    params:
        **step("benchmark.trust", reads=[GROUPS], watch=UCR_SETS + UEA_SETS),
    log:
        f"{LOGS}/tabulate_trust.log",


use rule job as benchmark_guided with:
    input:
        **PREPARED,
    output:
        scores=f"{RUNS}/guided.csv",
    params:
        **step(
            "benchmark.guided",
            loads=recipe("multiscale"),
            estimator=estimator("multiscale", device="cpu"),
            trials=config["trials"],
            peer=bool(find_spec("cobras_ts") and find_spec("dtaidistance")),
        ),
    log:
        f"{LOGS}/benchmark_guided/{{dataset}}.log",
    resources:
        **cpu_needs(1100, 3 + config["trials"] / 2, mem_per_mb=8, minutes_per_mb=0.3),


use rule job as tabulate_guided with:
    input:
        scores=expand(rules.benchmark_guided.output.scores, dataset=UCR_SETS),
        groups=ancient(GROUPS),
    output:
        csv=f"{OUT}/benchmark/guided.csv",
        md=f"{OUT}/benchmark/guided.md",
    params:
        **step("benchmark.tabulate_guided", reads=[GROUPS], watch=UCR_SETS),
    log:
        f"{LOGS}/tabulate_guided.log",


use rule job as benchmark_peers with:
    input:
        **PREPARED,
    output:
        scores=f"{RUNS}/peers.csv",
    params:
        **step("benchmark.peers", trials=config["trials"], cap=config["benchmark"]["cap"]),
    log:
        f"{LOGS}/benchmark_peers/{{dataset}}.log",
    resources:
        **cpu_needs(1100, 5 + config["trials"] * config["benchmark"]["cap"] / 20, mem_per_mb=10),


# Scores beside the published ones, and paired tests.
use rule job as compare with:
    input:
        scores=expand(f"{RUNS}/{{who}}.csv", dataset=UCR_SETS, who=["ours", "peers"]),
        published=ancient(PUBLISHED_ARI),
        groups=ancient(GROUPS),
    output:
        csv=shown("benchmark/scores.csv", "benchmark", "Benchmark"),
        md=f"{OUT}/benchmark/ari.md",
        tests=shown("benchmark/tests.csv", "benchmark", "Benchmark"),
    params:
        **step("benchmark.compare", reads=[PUBLISHED_ARI, GROUPS], watch=UCR_SETS),
    log:
        f"{LOGS}/compare.log",


use rule job as plot_benchmark with:
    input:
        table=rules.compare.output.csv,
    output:
        ranks=shown("benchmark/critical_difference.png", "benchmark", "Benchmark"),
        times=shown("benchmark/accuracy_time.png", "benchmark", "Benchmark"),
    params:
        **step("benchmark.plot"),
    log:
        f"{LOGS}/plot_benchmark.log",


rule trust:
    """The default recipe's accuracy, repeatability, choice of k and doubt. It runs no peer."""
    localrule: True
    input:
        rules.tabulate_trust.output,


rule guided:
    """Accuracy after a few rounds of examples, apart from the label-free scores."""
    localrule: True
    input:
        rules.tabulate_guided.output,


rule benchmark:
    """All that, and the default recipe against other clusterers."""
    localrule: True
    input:
        rules.trust.input,
        rules.guided.input,
        rules.plot_benchmark.output,
        rules.compare_states.output if COLLECTIONS else [],
