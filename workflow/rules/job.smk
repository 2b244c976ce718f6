"""The rules that the others inherit from, so that those need only say what is their own."""


rule job:
    """A template: call the module of workflow/steps that `params` names, with files and settings."""
    resources:
        **needs(),
    conda:
        ENVIRONMENT
    shell:
        RUN


use rule job as training with:
    """A template for the jobs that use a GPU where the `gpu` setting asks for one."""
    resources:
        **needs(minutes_per_mb=3, gpu=config["gpu"]),


# Snakemake does not pass `localrule` on, so each rule that inherits from this one sets it.
use rule job as fetch with:
    """A template for the jobs that may download, of which only a few run at a time."""
    resources:
        downloads=1,
        **needs(minutes=30, forked=False),
