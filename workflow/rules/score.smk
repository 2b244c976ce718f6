"""The first rules that see true labels."""


use rule job as score with:
    """Score every method on one data set by ROC, AUC, ARI and NMI, over its trials."""
    input:
        **PREPARED,
        fits=fits,
    output:
        scores=f"{OUT}/scores/{{dataset}}.csv",
        curves=f"{OUT}/scores/{{dataset}}.npz",
    params:
        **step("score.dataset", name=lambda w: w.dataset, bootstrap=config["bootstrap"]),


use rule job as tabulate with:
    """Gather the data sets' scores into Table 1 and the ablation of joint training."""
    input:
        scores=expand(rules.score.output.scores, dataset=config["datasets"]),
        published=ancient(PUBLISHED),
    output:
        csv=shown("table1.csv", "table1"),
        md=f"{OUT}/table1.md",
        tex=f"{OUT}/table1.tex",
        ablation=shown("ablation.csv", "ablation"),
    params:
        **step("score.tabulate", reads=[PUBLISHED], watch=config["datasets"]),
