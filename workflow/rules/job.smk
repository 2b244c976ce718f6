"""The rule that every job inherits from, so that the others need only say what is their own."""


rule job:
    """Calls the module of workflow/steps that `params` names, with the rule's files and settings."""
    log:
        f"{LOGS}/job.log",
    resources:
        **needs(600, 3),
    conda:
        ENVIRONMENT
    shell:
        RUN
