"""The default recipe against other clusterers, on the UCR sets of `datasets`."""

RUNS = f"{OUT}/benchmark/runs/{{dataset}}"
PUBLISHED_ARI, GROUPS = RESOURCES / "ucr_ari.csv", RESOURCES / "ucr_groups.tsv"


# All trials are one job, since imports cost more than they do. Timings are taken on the CPU.
use rule job as benchmark_ours with:
    input:
        **PREPARED,
    output:
        scores=f"{RUNS}/ours.csv",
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
        **cpu_needs(1100, 2 + config["trials"] / 5, mem_per_mb=8, minutes_per_mb=0.1),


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


rule benchmark:
    """The default recipe against other clusterers."""
    localrule: True
    input:
        rules.plot_benchmark.output,
