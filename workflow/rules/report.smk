"""The paper's figures and page."""

HAS_MMS = "MMS" in config["datasets"]
HEATMAPS = [*rules.prepare_mms.output, *rules.map_paper.output, *rules.map_transient.output]
# The page lists the checksums of the raw files: folders that rules make, and files given to us.
RAW_MADE = expand(rules.fetch_ucr.output, dataset=UCR_SETS) + [MMS_INPUT["raw"]] * HAS_MMS
RAW_GIVEN = MMS_READS * HAS_MMS + [entry["path"] for entry in FILES.values()]


use rule job as plot_figure3 with:
    """Draw Figure 3: three MMS windows over their heatmaps."""
    input:
        maps=HEATMAPS,
    output:
        png=shown("figure3.png", "figure3"),
        pdf=f"{OUT}/figure3.pdf",
    params:
        **step("report.figure3"),


use rule job as plot_figure4 with:
    """Draw Figure 4: ROC curves with their bands."""
    input:
        table=rules.tabulate.output.csv,
        curves=expand(rules.score.output.curves, dataset=config["datasets"]),
    output:
        png=shown("figure4.png", "figure4"),
        pdf=f"{OUT}/figure4.pdf",
    params:
        **step("report.figure4", own=list(FILES)),


use rule job as report_results with:
    """Write one page with every table and figure, and a verdict on each of the paper's claims."""
    input:
        **({"figure3": rules.plot_figure3.output.png, "maps": HEATMAPS} if HAS_MMS else {}),
        table=rules.tabulate.output.csv,
        ablation=rules.tabulate.output.ablation,
        figure4=rules.plot_figure4.output.png,
        raw=RAW_MADE + ancient(RAW_GIVEN),
    output:
        page=shown("report.html", "page"),
    params:
        **step("report.results", reads=RAW_GIVEN, config=config | {"sharded": [*SHARDED]}),
