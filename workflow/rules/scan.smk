"""Find flux transfer events in continuous MMS data, a day per job."""

LISTED = [str(Path(config["scan"]["listed"]).expanduser())] if config["scan"].get("listed") else []
THEMIS_SERIES = in_mirror("themis_series/*.csv")
THEMIS_WINDOWS = [] if "THEMIS" in FILES else in_mirror("themis_fte/windows.csv")


use rule fetch as fetch_day with:
    localrule: True
    output:
        folder=directory(f"{OUT}/raw/days/{{day}}"),
    params:
        **step(
            "fetch.day",
            watch=lambda w: mirrored(MIRROR, w.day[:10].replace("-", "")),
            probe=lambda w: scan_day(w).probe,
            start=lambda w: scan_day(w).fetch_start,
            end=lambda w: scan_day(w).fetch_end,
            mode=config["scan"]["mode"],
            **SOURCES,
        ),
    log:
        f"{LOGS}/fetch_day/{{day}}.log",


use rule job as scan_day with:
    input:
        RECORD_START,
        raw=scan_files,
    output:
        found=f"{OUT}/scan/days/{{day}}.npz",
    params:
        **step(
            "scan.day",
            watch=lambda w: [path.stat().st_size for path in scan_day(w).files or []],
            probe=lambda w: scan_day(w).probe,
            start=lambda w: scan_day(w).start,
            end=lambda w: scan_day(w).end,
            several_probes=lambda w: "_" in w.day,
            **{key: value for key, value in config["scan"].items() if key.startswith("min_")},
        ),
    log:
        f"{LOGS}/scan_day/{{day}}.log",
    resources:
        **needs(1000, 3, mem_per_mb=2, minutes_per_mb=0.005),


# All days' candidates, best first, and their page.
use rule job as merge_scan with:
    input:
        **{"listed": ancient(path) for path in LISTED},
        days=scanned_days,
    output:
        **{"outcome": f"{OUT}/scan/listed.csv" for _ in LISTED},
        candidates=shown("scan/candidates.csv", "candidates", "Scan"),
        page=shown("scan/report.html", "candidates", "Scan"),
    params:
        **step("scan.merge", reads=LISTED, top=config["scan"]["top"]),
    log:
        f"{LOGS}/merge_scan.log",
    resources:
        **needs(600, 5, mem_per_mb=1, minutes_per_mb=0.005),


# The transient recipe's scores on injected pulses and on any THEMIS windows.
use rule job as check_recipe with:
    input:
        **({"themis": expand(rules.prepare_file.output, dataset="THEMIS")} if "THEMIS" in FILES else {}),
        **{"mirrored": ancient(path) for path in THEMIS_WINDOWS},
        raw=rules.fetch_backgrounds.output.folder,
    output:
        table=f"{OUT}/events.csv",
    params:
        **step(
            "score.events",
            reads=THEMIS_WINDOWS,
            loads=recipe("transient"),
            estimator=estimator("transient", device="cpu"),
        ),
    log:
        f"{LOGS}/check_recipe.log",
    resources:
        **cpu_needs(800, 10),


# The scan's scores on simulated fields and on any THEMIS series.
use rule job as check_scan with:
    input:
        **({"series": ancient(THEMIS_SERIES)} if THEMIS_SERIES else {}),
        raw=rules.fetch_backgrounds.output.folder,
    output:
        table=f"{OUT}/events_scan.csv",
    params:
        **step("score.scans", reads=THEMIS_SERIES),
    log:
        f"{LOGS}/check_scan.log",
    resources:
        **needs(1000, 10),


use rule job as time_events with:
    input:
        RECORD_START,
    output:
        rows=f"{OUT}/events_speed.csv",
    params:
        **step(
            "speed.events",
            loads=["dtc.cli.scan", *recipe("transient")],
            options={"estimator": estimator("transient", device="cpu"), "repeats": 3},
        ),
    log:
        f"{LOGS}/time_events.log",
    resources:
        **cpu_needs(1500, 10),


rule check_events:
    """Every figure of docs/mms.md. Those on THEMIS need its files in the mirror."""
    localrule: True
    input:
        rules.check_recipe.output,
        rules.check_scan.output,
        rules.time_events.output,


rule scan:
    """Candidate flux transfer events in the time range or folder of the `scan` setting."""
    localrule: True
    input:
        rules.merge_scan.output,
