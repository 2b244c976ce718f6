"""Figures and pages."""

HAS_MMS = "MMS" in config["datasets"]
HEATMAPS = [*rules.prepare_mms.output, *rules.map_paper.output, *rules.map_transient.output]
# The page lists the checksums of the raw files: folders that rules make, and files given to us.
RAW_MADE = expand(rules.fetch_ucr.output, dataset=UCR_SETS) + [MMS_INPUT["raw"]] * HAS_MMS
RAW_GIVEN = MMS_READS * HAS_MMS + [entry["path"] for entry in FILES.values()]


use rule job as plot_figure3 with:
    input:
        maps=HEATMAPS,
    output:
        png=shown("figure3.png", "figure3"),
        pdf=f"{OUT}/figure3.pdf",
    params:
        **step("report.figure3"),
    log:
        f"{LOGS}/plot_figure3.log",
    resources:
        **needs(400, 2, mem_per_mb=3),


use rule job as plot_figure4 with:
    input:
        table=rules.tabulate.output.csv,
        curves=expand(rules.score.output.curves, dataset=config["datasets"]),
    output:
        png=shown("figure4.png", "figure4"),
        pdf=f"{OUT}/figure4.pdf",
    params:
        **step("report.figure4", own=list(FILES)),
    log:
        f"{LOGS}/plot_figure4.log",


# One page with everything, and a verdict on each of the paper's claims.
use rule job as report_results with:
    input:
        **({"figure3": rules.plot_figure3.output.png, "maps": HEATMAPS} if HAS_MMS else {}),
        table=rules.tabulate.output.csv,
        ablation=rules.tabulate.output.ablation,
        figure4=rules.plot_figure4.output.png,
        raw=RAW_MADE + [ancient(path) for path in RAW_GIVEN],
    output:
        page=shown("report.html", "page"),
    params:
        **step("report.results", reads=RAW_GIVEN, config=config),
    log:
        f"{LOGS}/report_results.log",


# The labels and the page that `dtc cluster` gives, for one of the user's files.
use rule job as report_clusters with:
    input:
        **PREPARED,
        explanation=rules.fit_file.output.explanation,
    output:
        labels=f"{OUT}/clusters/{{dataset}}/labels.csv",
        unusual=f"{OUT}/clusters/{{dataset}}/unusual.csv",
        groupings=f"{OUT}/clusters/{{dataset}}/groupings.csv",
        suggestions=f"{OUT}/clusters/{{dataset}}/suggestions.csv",
        page=shown("clusters/{dataset}/report.html", "clusters", "Own data"),
    params:
        **step("report.clusters"),
    log:
        f"{LOGS}/report_clusters/{{dataset}}.log",
    resources:
        **needs(600, 2, mem_per_mb=5, minutes_per_mb=0.01),
