"""Raw files, from the mirror, the cache or the network. These jobs run on the submit host."""

SOURCES = {key: config[key] for key in ("mirror", "cache", "sources")}
RECORDS = RESOURCES / "ucr_records.tsv"
# The demo's mirror is the output of a rule, which its fetch jobs wait for.
MADE_MIRROR = [config["mirror"]] if config.get("made_mirror") else []
MIRROR = None if MADE_MIRROR else config["mirror"]


use rule fetch as fetch_ucr with:
    """Fetch the training and test files of a UCR set."""
    localrule: True
    input:
        MADE_MIRROR,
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


use rule fetch as fetch_events with:
    """Fetch the MMS files that the event list needs."""
    localrule: True
    input:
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


use rule fetch as fetch_backgrounds with:
    """Fetch the MMS files that simulated pulses are added to."""
    localrule: True
    input:
        MADE_MIRROR,
    output:
        folder=directory(f"{OUT}/raw/backgrounds"),
    params:
        **step("fetch.backgrounds", watch=lambda w: mirrored(MIRROR, ".cdf"), **SOURCES),
