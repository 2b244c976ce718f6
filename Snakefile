"""Deep Temporal Clustering, from raw files to the paper's results. See docs/workflow.md."""

from importlib.metadata import version

from snakemake.utils import min_version

from workflow.wiring import warm
from workflow.wiring.jobs import VARIABLES
from workflow.wiring.settings import checking_config, load_settings

min_version("9.27")

with checking_config():
    config = load_settings(config)


report: "workflow/report/workflow.rst"


onstart:
    warm.start(VARIABLES)
    # Snakemake 9.27 leaves a timer running for every finished job: a third of a core after 300
    # jobs. No setting turns that off, so this reaches inside that one version, and no other.
    if version("snakemake").startswith("9.27.") and workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None


include: "workflow/paper.smk"
include: "workflow/rules/demo.smk"
include: "workflow/rules/files.smk"
include: "workflow/rules/scan.smk"
include: "workflow/rules/states.smk"
include: "workflow/rules/benchmark.smk"
include: "workflow/rules/speed.smk"


complete(workflow.rules, OUT)


rule all:
    """Table 1, Figures 3 and 4, the ablation, and a page for each of the user's files."""
    default_target: True
    input:
        rules.report_results.output if config["datasets"] else [],
        expand(rules.cluster_file.output, dataset=FILES),
        expand(rules.gather_shards.output, dataset=SHARDED),
        rules.states.input,


rule paper_data:
    """The prepared data sets alone."""
    input:
        prepared(PAPER_SETS),


rule paper_fits:
    """The fits of the paper's recipe alone."""
    input:
        expand(rules.fit_paper.output, dataset=PAPER_SETS, metric=config["metrics"], trial=TRIALS),
