"""The whole paper DAG again, small and with no network."""

from workflow.wiring.settings import demo_settings

DEMO = demo_settings(config)


module small:
    snakefile:
        "../paper.smk"
    config:
        DEMO


use rule * from small as demo_*


rule make_demo_mirror:
    """Real UCR sets that aeon bundles, and simulated CDF files."""
    localrule: True
    output:
        folder=directory(DEMO["mirror"]),
    params:
        **step("make_demo_mirror", names=[name for name in DEMO["datasets"] if name != "MMS"]),
    log:
        log_file("make_demo_mirror"),
    benchmark:
        usage_file("make_demo_mirror")
    threads: 1
    resources:
        **needs(400, 2),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule demo:
    """The same rules as `all`, in about 80 s on two cores."""
    localrule: True
    input:
        rules.demo_report_results.output,
