"""Find flux transfer events in continuous MMS data, a day per job."""


use rule fetch as fetch_day with:
    output:
        folder=directory(f"{OUT}/raw/days/{{day}}"),
    params:
        **step(
            "fetch.day",
            watch=lambda w: mirrored(MIRROR, w.day.replace("-", "")),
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
            **{key: value for key, value in config["scan"].items() if key.startswith("min_")},
        ),
    log:
        f"{LOGS}/scan_day/{{day}}.log",
    resources:
        **cpu_needs(1000, 3, mem_per_mb=2, minutes_per_mb=0.005),


# All days' candidates, best first.
use rule job as merge_scan with:
    input:
        days=scanned_days,
    output:
        candidates=shown("scan/candidates.csv", "candidates", "Scan"),
    params:
        **step("scan.merge"),
    log:
        f"{LOGS}/merge_scan.log",
    resources:
        **needs(400, 2, mem_per_mb=1, minutes_per_mb=0.005),


use rule job as report_scan with:
    input:
        days=scanned_days,
        candidates=rules.merge_scan.output.candidates,
    output:
        page=shown("scan/report.html", "candidates", "Scan"),
    params:
        **step("scan.report", top=config["scan"]["top"]),
    log:
        f"{LOGS}/report_scan.log",
    resources:
        **needs(600, 5, mem_per_mb=1, minutes_per_mb=0.005),


# The transient recipe's scores on injected pulses and, if `files` has THEMIS, on real events.
use rule job as check_events with:
    input:
        **({"themis": expand(rules.prepare_file.output, dataset="THEMIS")} if "THEMIS" in FILES else {}),
        raw=rules.fetch_backgrounds.output.folder,
    output:
        table=f"{OUT}/events.csv",
    params:
        **step("score.events", loads=recipe("transient"), estimator=estimator("transient", device="cpu")),
    log:
        f"{LOGS}/check_events.log",
    resources:
        **cpu_needs(800, 10),


rule scan:
    """Candidate flux transfer events in the time range or folder of the `scan` setting."""
    localrule: True
    input:
        rules.report_scan.output,
