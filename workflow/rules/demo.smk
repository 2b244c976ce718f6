"""The whole paper DAG again, small and with no network."""

from workflow.wiring.settings import demo_settings

DEMO = demo_settings(config)


module small:
    snakefile:
        "../paper.smk"
    config:
        DEMO


use rule * from small as demo_*


use rule fetch as make_demo_mirror with:
    """Build the demo's mirror: real UCR sets that aeon bundles, and simulated CDF files."""
    localrule: True
    output:
        folder=directory(DEMO["mirror"]),
    params:
        **step("fetch.demo_mirror", names=[name for name in DEMO["datasets"] if name != "MMS"]),


rule demo:
    """The same rules as `all`, in about a minute on two cores."""
    input:
        rules.demo_report_results.output,
