"""Every source becomes the same two files: series to fit, and labels that only scoring reads."""


rule prepare_ucr:
    """Merge a UCR set's training and test series."""
    input:
        raw=rules.fetch_ucr.output.folder,
    output:
        series=f"{OUT}/data/{{dataset}}/series.npz",
        truth=f"{OUT}/data/{{dataset}}/truth.npz",
    wildcard_constraints:
        dataset=UCR_NAME,
    params:
        **step("prepare_ucr", name=lambda w: w.dataset),
    log:
        log_file("prepare_ucr/{dataset}"),
    benchmark:
        usage_file("prepare_ucr/{dataset}")
    threads: 1
    resources:
        **needs(500, 2, mem_per_mb=6, minutes_per_mb=0.01),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule prepare_mms:
    """Cut windows of B_N, around listed events or with injected pulses."""
    input:
        unpack(mms_inputs),
    output:
        series=f"{OUT}/data/MMS/series.npz",
        truth=f"{OUT}/data/MMS/truth.npz",
    params:
        **step(
            "prepare_injected" if config["mms"] == "injected" else "prepare_events",
            watch=lambda w: config["mms"] == "catalogue" and contents(EVENTS),
            window=config["window"],
        ),
    log:
        log_file("prepare_mms"),
    benchmark:
        usage_file("prepare_mms")
    threads: 1
    resources:
        **needs(700, 2, mem_per_mb=1, minutes_per_mb=0.005),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule prepare_file:
    """Read one of the user's own files."""
    input:
        file=lambda w: ancient(FILES[w.dataset]["path"]),
    output:
        series=f"{OUT}/data/{{dataset}}/series.npz",
        truth=f"{OUT}/data/{{dataset}}/truth.npz",
    wildcard_constraints:
        dataset=OWN_NAME,
    params:
        **step(
            "prepare_file",
            watch=lambda w: contents(FILES[w.dataset]["path"]),
            name=lambda w: w.dataset,
            layout=own_layout,
            n_clusters=lambda w: FILES[w.dataset].get("n_clusters"),
        ),
    log:
        log_file("prepare_file/{dataset}"),
    benchmark:
        usage_file("prepare_file/{dataset}")
    threads: 1
    resources:
        **needs(500, 2, mem_per_mb=10, minutes_per_mb=0.01),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule count_clusters:
    """Choose the number of clusters, where no label or setting gives it."""
    input:
        series=f"{OUT}/data/{{dataset}}/series.npz",
    output:
        counted=f"{OUT}/data/{{dataset}}/counted.npz",
    params:
        **step(
            "count_clusters",
            loads=lambda w: recipe(own_recipe(w)),
            estimator=lambda w: estimator(own_recipe(w)),
        ),
    log:
        log_file("count_clusters/{dataset}"),
    benchmark:
        usage_file("count_clusters/{dataset}")
    threads: 1
    resources:
        **needs(1200, 2, mem_per_mb=8, minutes_per_mb=0.1),
        **GPU,
    conda:
        ENVIRONMENT
    shell:
        RUN
