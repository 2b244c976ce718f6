"""Our time against each peer's, side by side."""


rule measure_speed:
    """One part of the timings. The parts run one at a time, each on one thread."""
    input:
        unpack(speed_inputs),
    output:
        rows=f"{OUT}/speed/{{part}}.csv",
    params:
        **step(
            "measure_speed",
            loads=speed_modules,
            part=lambda w: w.part,
            options=speed_options,
        ),
    log:
        log_file("measure_speed/{part}"),
    benchmark:
        usage_file("measure_speed/{part}")
    threads: 1
    resources:
        stopwatch=1,
        **needs(4000, 240),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule plot_speed:
    """All timings in one table and one plot."""
    input:
        parts=expand(rules.measure_speed.output.rows, part=SPEED_PARTS),
    output:
        csv=report(
            f"{OUT}/speed.csv",
            caption="../report/speed.rst",
            category="Speed",
        ),
        png=report(
            f"{OUT}/speed.png",
            caption="../report/speed.rst",
            category="Speed",
        ),
    params:
        **step("plot_speed"),
    log:
        log_file("plot_speed"),
    benchmark:
        usage_file("plot_speed")
    threads: 1
    resources:
        **needs(400, 2),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule speed:
    localrule: True
    input:
        rules.plot_speed.output,


rule paper_data:
    """The prepared data sets alone."""
    localrule: True
    input:
        prepared(PAPER_SETS),


rule paper_fits:
    """The fits of the paper's recipe alone."""
    localrule: True
    input:
        expand(rules.fit_paper.output, dataset=PAPER_SETS, metric=config["metrics"], trial=TRIALS),
