"""The whole paper DAG again, small and with no network."""

from workflow.wiring.settings import demo_settings

DEMO = demo_settings(config)


module small:
    snakefile:
        "../paper.smk"
    config:
        DEMO


use rule * from small as demo_*


# Real UCR sets that aeon bundles, and simulated CDF files.
use rule fetch as make_demo_mirror with:
    localrule: True
    output:
        folder=directory(DEMO["mirror"]),
    params:
        **step("fetch.demo_mirror", names=[name for name in DEMO["datasets"] if name != "MMS"]),
    log:
        f"{LOGS}/make_demo_mirror.log",


rule demo:
    """The same rules as `all`, in about a minute on two cores."""
    localrule: True
    input:
        rules.demo_report_results.output,
