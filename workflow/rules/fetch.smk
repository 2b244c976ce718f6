"""Raw files, from the mirror, the cache or the network. These jobs run on the submit host."""

from workflow.wiring.fingerprints import mirrored

SOURCES = {key: config[key] for key in ("mirror", "cache", "sources")}
RECORDS = RESOURCES / "ucr_records.tsv"
# The demo's mirror is the output of a rule, which its fetch jobs wait for.
MADE_MIRROR = [config["mirror"]] if config.get("made_mirror") else []
MIRROR = None if MADE_MIRROR else config["mirror"]


# Snakemake does not pass `localrule` on, so each rule that inherits from this one sets it.
use rule job as fetch with:
    input:
        RECORD_START,
        MADE_MIRROR,
    resources:
        downloads=1,
        **needs(300, 30),


use rule fetch as fetch_ucr with:
    localrule: True
    input:
        rules.fetch.input,
        records=ancient(RECORDS),
    output:
        folder=directory(f"{OUT}/raw/ucr/{{dataset}}"),
    params:
        **step(
            "fetch.ucr",
            reads=[RECORDS],
            watch=lambda w: mirrored(MIRROR, w.dataset),
            name=lambda w: w.dataset,
            **SOURCES,
        ),
    log:
        f"{LOGS}/fetch_ucr/{{dataset}}.log",


# The MMS files that the event list needs.
use rule fetch as fetch_events with:
    localrule: True
    input:
        rules.fetch.input,
        events=ancient(EVENTS),
    output:
        folder=directory(f"{OUT}/raw/events"),
    params:
        **step(
            "fetch.events",
            reads=[EVENTS],
            watch=lambda w: mirrored(MIRROR, ".cdf"),
            window=config["window"],
            **SOURCES,
        ),
    log:
        f"{LOGS}/fetch_events.log",


# The MMS files that simulated pulses are added to.
use rule fetch as fetch_backgrounds with:
    localrule: True
    output:
        folder=directory(f"{OUT}/raw/backgrounds"),
    params:
        **step("fetch.backgrounds", watch=lambda w: mirrored(MIRROR, ".cdf"), **SOURCES),
    log:
        f"{LOGS}/fetch_backgrounds.log",
