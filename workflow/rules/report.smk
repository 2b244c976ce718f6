"""Figures and pages."""


rule plot_figure3:
    """Three MMS windows over their heatmaps."""
    input:
        maps=heatmap_inputs,
    output:
        png=report(
            f"{OUT}/figure3.png",
            caption="../report/figure3.rst",
            category="Paper",
        ),
        pdf=f"{OUT}/figure3.pdf",
    params:
        **step("plot_figure3"),
    log:
        log_file("plot_figure3"),
    benchmark:
        usage_file("plot_figure3")
    threads: 1
    resources:
        **needs(400, 2, mem_per_mb=3),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule plot_figure4:
    """ROC curves."""
    input:
        table=rules.tabulate.output.csv,
        curves=expand(rules.score.output.curves, dataset=config["datasets"]),
    output:
        png=report(
            f"{OUT}/figure4.png",
            caption="../report/figure4.rst",
            category="Paper",
        ),
        pdf=f"{OUT}/figure4.pdf",
    params:
        **step("plot_figure4", own=list(FILES)),
    log:
        log_file("plot_figure4"),
    benchmark:
        usage_file("plot_figure4")
    threads: 1
    resources:
        **needs(400, 2),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule report_results:
    """One page with everything, and a verdict on each of the paper's claims."""
    input:
        unpack(figure3_inputs),
        table=rules.tabulate.output.csv,
        ablation=rules.tabulate.output.ablation,
        figure4=rules.plot_figure4.output.png,
        raw=raw_inputs,
    output:
        page=report(
            f"{OUT}/report.html",
            caption="../report/page.rst",
            category="Paper",
        ),
    params:
        **step("report_results", config=config),
    log:
        log_file("report_results"),
    benchmark:
        usage_file("report_results")
    threads: 1
    resources:
        **needs(400, 2),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule report_clusters:
    """The labels and the page that `dtc cluster` gives, for one of the user's files."""
    input:
        series=f"{OUT}/data/{{dataset}}/series.npz",
        truth=f"{OUT}/data/{{dataset}}/truth.npz",
        explanation=rules.explain_clusters.output.explanation,
    output:
        labels=f"{OUT}/clusters/{{dataset}}/labels.csv",
        page=report(
            f"{OUT}/clusters/{{dataset}}/report.html",
            caption="../report/clusters.rst",
            category="Own data",
        ),
    params:
        **step("report_clusters"),
    log:
        log_file("report_clusters/{dataset}"),
    benchmark:
        usage_file("report_clusters/{dataset}")
    threads: 1
    resources:
        **needs(600, 2, mem_per_mb=5, minutes_per_mb=0.01),
    conda:
        ENVIRONMENT
    shell:
        RUN
