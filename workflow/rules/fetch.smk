"""Raw files, from the mirror, the cache or the network. These jobs run on the submit host."""


rule fetch_ucr:
    """One UCR set's training and test files."""
    localrule: True
    input:
        MADE_MIRROR,
        records=ancient(RESOURCES / "ucr_records.tsv"),
    output:
        folder=directory(f"{OUT}/raw/ucr/{{dataset}}"),
    params:
        **step(
            "fetch_ucr",
            watch=lambda w: mirrored(MIRROR, w.dataset),
            name=lambda w: w.dataset,
            **SOURCES,
        ),
    log:
        log_file("fetch_ucr/{dataset}"),
    benchmark:
        usage_file("fetch_ucr/{dataset}")
    threads: 1
    resources:
        downloads=1,
        **needs(300, 30),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule fetch_events:
    """The MMS files that the event list needs."""
    localrule: True
    input:
        events=ancient(EVENTS),
    output:
        folder=directory(f"{OUT}/raw/events"),
    params:
        **step(
            "fetch_events",
            watch=lambda w: [contents(EVENTS), mirrored(MIRROR, ".cdf")],
            window=config["window"],
            **SOURCES,
        ),
    log:
        log_file("fetch_events"),
    benchmark:
        usage_file("fetch_events")
    threads: 1
    resources:
        downloads=1,
        **needs(300, 30),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule fetch_backgrounds:
    """The MMS files that simulated pulses are added to."""
    localrule: True
    input:
        MADE_MIRROR,
    output:
        folder=directory(f"{OUT}/raw/backgrounds"),
    params:
        **step("fetch_backgrounds", watch=lambda w: mirrored(MIRROR, ".cdf"), **SOURCES),
    log:
        log_file("fetch_backgrounds"),
    benchmark:
        usage_file("fetch_backgrounds")
    threads: 1
    resources:
        downloads=1,
        **needs(300, 30),
    conda:
        ENVIRONMENT
    shell:
        RUN
