"""The default recipe against other clusterers, on the UCR sets of `datasets`."""


rule benchmark_ours:
    """Time and score all trials in one job, since imports cost more than they do."""
    input:
        series=f"{OUT}/data/{{dataset}}/series.npz",
        truth=f"{OUT}/data/{{dataset}}/truth.npz",
    output:
        scores=f"{OUT}/benchmark/runs/{{dataset}}/ours.csv",
    params:
        **step("benchmark_ours", loads=recipe("multiscale"), trials=config["trials"]),
    log:
        log_file("benchmark_ours/{dataset}"),
    benchmark:
        usage_file("benchmark_ours/{dataset}")
    threads: 1
    resources:
        **needs(1500, 2 + config["trials"] / 5, mem_per_mb=8, minutes_per_mb=0.1),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule benchmark_peers:
    """The same for k-Shape, KASBA and k-means."""
    input:
        series=f"{OUT}/data/{{dataset}}/series.npz",
        truth=f"{OUT}/data/{{dataset}}/truth.npz",
    output:
        scores=f"{OUT}/benchmark/runs/{{dataset}}/peers.csv",
    params:
        **step("benchmark_peers", trials=config["trials"], cap=config["benchmark"]["cap"]),
    log:
        log_file("benchmark_peers/{dataset}"),
    benchmark:
        usage_file("benchmark_peers/{dataset}")
    threads: 1
    resources:
        **needs(1500, 5 + config["trials"] * config["benchmark"]["cap"] / 20, mem_per_mb=10),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule compare:
    """Scores beside the published ones, and paired tests."""
    input:
        scores=[
            f"{OUT}/benchmark/runs/{name}/{who}.csv"
            for name in UCR_SETS
            for who in ("ours", "peers")
        ],
        published=ancient(RESOURCES / "ucr_ari.csv"),
        groups=ancient(RESOURCES / "ucr_groups.tsv"),
    output:
        csv=report(
            f"{OUT}/benchmark/scores.csv",
            caption="../report/benchmark.rst",
            category="Benchmark",
        ),
        md=f"{OUT}/benchmark/ari.md",
        tests=report(
            f"{OUT}/benchmark/tests.csv",
            caption="../report/benchmark.rst",
            category="Benchmark",
        ),
    params:
        **step("compare", watch=[contents(RESOURCES / "ucr_ari.csv"), UCR_SETS]),
    log:
        log_file("compare"),
    benchmark:
        usage_file("compare")
    threads: 1
    resources:
        **needs(400, 2),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule plot_benchmark:
    """A critical-difference diagram, and accuracy against time."""
    input:
        table=rules.compare.output.csv,
    output:
        ranks=report(
            f"{OUT}/benchmark/critical_difference.png",
            caption="../report/benchmark.rst",
            category="Benchmark",
        ),
        times=report(
            f"{OUT}/benchmark/accuracy_time.png",
            caption="../report/benchmark.rst",
            category="Benchmark",
        ),
    params:
        **step("plot_benchmark"),
    log:
        log_file("plot_benchmark"),
    benchmark:
        usage_file("plot_benchmark")
    threads: 1
    resources:
        **needs(600, 2),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule benchmark:
    localrule: True
    input:
        rules.plot_benchmark.output,
