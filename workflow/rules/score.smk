"""The first rules that see true labels."""


rule score:
    """ROC, AUC, ARI and NMI of every method on one data set, over its trials."""
    input:
        series=f"{OUT}/data/{{dataset}}/series.npz",
        truth=f"{OUT}/data/{{dataset}}/truth.npz",
        fits=fits,
    output:
        scores=f"{OUT}/scores/{{dataset}}.csv",
        curves=f"{OUT}/scores/{{dataset}}.npz",
    params:
        **step("score", name=lambda w: w.dataset, bootstrap=config["bootstrap"]),
    log:
        log_file("score/{dataset}"),
    benchmark:
        usage_file("score/{dataset}")
    threads: 1
    resources:
        **needs(500, 3, mem_per_mb=3, minutes_per_mb=0.2),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule tabulate:
    """Table 1 and the ablation."""
    input:
        scores=expand(rules.score.output.scores, dataset=config["datasets"]),
        published=ancient(PUBLISHED),
    output:
        csv=report(
            f"{OUT}/table1.csv",
            caption="../report/table1.rst",
            category="Paper",
        ),
        md=f"{OUT}/table1.md",
        tex=f"{OUT}/table1.tex",
        ablation=report(
            f"{OUT}/ablation.csv",
            caption="../report/ablation.rst",
            category="Paper",
        ),
    params:
        **step("tabulate", watch=[contents(PUBLISHED), config["datasets"]]),
    log:
        log_file("tabulate"),
    benchmark:
        usage_file("tabulate")
    threads: 1
    resources:
        **needs(300, 2),
    conda:
        ENVIRONMENT
    shell:
        RUN
