"""Deep Temporal Clustering, from raw files to the paper's results. See docs/workflow.md."""

import sys
from importlib.metadata import version

from snakemake.utils import min_version

from dtc.errors import InputError
from workflow.wiring import warm
from workflow.wiring.jobs import VARIABLES
from workflow.wiring.settings import load_settings

min_version("9.27")

try:
    config = load_settings(config)
except InputError as error:
    sys.exit(f"Error in the config: {error}")


report: "workflow/report/workflow.rst"


onstart:
    warm.start(VARIABLES)
    # Snakemake 9.27 leaves a timer running for every finished job: a third of a core after 300
    # jobs. No setting turns that off, so this reaches inside that one version, and no other.
    if version("snakemake").startswith("9.27.") and workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None


include: "workflow/paper.smk"
include: "workflow/rules/demo.smk"
include: "workflow/rules/scan.smk"
include: "workflow/rules/states.smk"
include: "workflow/rules/benchmark.smk"
include: "workflow/rules/speed.smk"


rule all:
    """Table 1, Figures 3 and 4, the ablation, and a page for each of the user's files."""
    default_target: True
    localrule: True
    input:
        rules.report_results.output,
        expand(rules.report_clusters.output, dataset=config["files"]),
        rules.states.input,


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
