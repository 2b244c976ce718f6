"""Every source becomes the same two files: series to fit, and labels that only scoring reads."""

PREPARED = {"series": f"{DATA}/series.npz", "truth": f"{DATA}/truth.npz"}
if config["mms"] == "injected":
    MMS_STEP, MMS_READS = "prepare.injected", []
    MMS_INPUT = {"raw": rules.fetch_backgrounds.output.folder}
else:
    MMS_STEP, MMS_READS = "prepare.events", [EVENTS]
    MMS_INPUT = {"raw": rules.fetch_events.output.folder, "events": ancient(EVENTS)}


use rule job as prepare_ucr with:
    """Merge a UCR set's training and test series."""
    input:
        raw=rules.fetch_ucr.output.folder,
    output:
        **PREPARED,
    wildcard_constraints:
        dataset=rf"(?!(?:MMS|{one_of(FILES)})/)[^/]+",
    params:
        **step("prepare.ucr", name=lambda w: w.dataset),


use rule job as prepare_mms with:
    """Cut windows of B_N, around listed events or with injected pulses."""
    input:
        **MMS_INPUT,
    output:
        series=f"{OUT}/data/MMS/series.npz",
        truth=f"{OUT}/data/MMS/truth.npz",
    params:
        **step(MMS_STEP, reads=MMS_READS, window=config["window"]),
    resources:
        **needs(minutes_per_mb=0.005, mem_per_mb=1),  # it reads one day at a time
