"""Every source becomes the same two files: series to fit, and labels that only scoring reads."""

PREPARED = {"series": f"{DATA}/series.npz", "truth": f"{DATA}/truth.npz"}
if config["mms"] == "injected":
    MMS_STEP, MMS_READS = "prepare.injected", []
    MMS_INPUT = {"raw": rules.fetch_backgrounds.output.folder}
else:
    MMS_STEP, MMS_READS = "prepare.events", [EVENTS]
    MMS_INPUT = {"raw": rules.fetch_events.output.folder, "events": ancient(EVENTS)}


# Merge a UCR set's training and test series.
use rule job as prepare_ucr with:
    input:
        raw=rules.fetch_ucr.output.folder,
    output:
        **PREPARED,
    wildcard_constraints:
        dataset=rf"(?!(?:MMS|{OWN_NAME})/)[^/]+",
    params:
        **step("prepare.ucr", name=lambda w: w.dataset),
    log:
        f"{LOGS}/prepare_ucr/{{dataset}}.log",
    resources:
        **needs(500, 2, mem_per_mb=6, minutes_per_mb=0.01),


# Cut windows of B_N, around listed events or with injected pulses.
use rule job as prepare_mms with:
    input:
        **MMS_INPUT,
    output:
        series=f"{OUT}/data/MMS/series.npz",
        truth=f"{OUT}/data/MMS/truth.npz",
    params:
        **step(MMS_STEP, reads=MMS_READS, window=config["window"]),
    log:
        f"{LOGS}/prepare_mms.log",
    resources:
        **needs(700, 2, mem_per_mb=1, minutes_per_mb=0.005),


# Read one of the user's own files.
use rule job as prepare_file with:
    input:
        RECORD_START,
        file=lambda w: ancient(FILES[w.dataset]["path"]),
    output:
        **PREPARED,
    wildcard_constraints:
        dataset=OWN_NAME,
    params:
        **step(
            "prepare.file",
            reads=lambda w: [FILES[w.dataset]["path"]],
            name=lambda w: w.dataset,
            layout=own_layout,
            n_clusters=lambda w: FILES[w.dataset].get("n_clusters"),
        ),
    log:
        f"{LOGS}/prepare_file/{{dataset}}.log",
    resources:
        **needs(500, 2, mem_per_mb=10, minutes_per_mb=0.01),
