"""The paper's DAG, stage by stage. The demo loads it a second time, with other settings."""


include: "rules/common.smk"
include: "rules/job.smk"
include: "rules/fetch.smk"
include: "rules/prepare.smk"
include: "rules/fit.smk"
include: "rules/score.smk"
include: "rules/report.smk"


complete(workflow.rules, OUT)
