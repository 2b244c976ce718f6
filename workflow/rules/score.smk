"""The first rules that see true labels."""


# ROC, AUC, ARI and NMI of every method on one data set, over its trials.
use rule job as score with:
    input:
        **PREPARED,
        fits=fits,
    output:
        scores=f"{OUT}/scores/{{dataset}}.csv",
        curves=f"{OUT}/scores/{{dataset}}.npz",
    params:
        **step("score.dataset", name=lambda w: w.dataset, bootstrap=config["bootstrap"]),
    log:
        f"{LOGS}/score/{{dataset}}.log",
    resources:
        **needs(500, 3, mem_per_mb=3, minutes_per_mb=0.2),


use rule job as tabulate with:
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
    log:
        f"{LOGS}/tabulate.log",
