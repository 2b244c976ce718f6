"""Find flux transfer events in continuous MMS data, a day per job."""

LISTED = [str(Path(config["scan"]["listed"]).expanduser())] if config["scan"].get("listed") else []
THEMIS_SERIES = in_mirror("themis_series/*.csv")
THEMIS_WINDOWS = [FILES["THEMIS"]["path"]] if "THEMIS" in FILES else in_mirror("themis_fte/windows.csv")


use rule fetch as fetch_day with:
    """Fetch one probe's MMS files of one day."""
    localrule: True
    output:
        folder=directory(f"{OUT}/raw/days/{{day}}"),
    params:
        **step(
            "fetch.day",
            watch=lambda w: mirrored(MIRROR, w.day[:10].replace("-", "")),
            probe=lambda w: scan_day(w).probe,
            mode=config["scan"]["mode"],
            span=lambda w: scan_day(w).padded,
            **SOURCES,
        ),


use rule job as scan_day with:
    """Search one probe's day for flux ropes."""
    input:
        **{"listed": ancient(path) for path in LISTED},
        raw=scan_files,
    output:
        found=f"{OUT}/scan/days/{{day}}.npz",
    params:
        **step(
            "scan.day",
            reads=LISTED,
            watch=lambda w: [path.stat().st_size for path in scan_day(w).files or []],
            probe=lambda w: scan_day(w).probe,
            span=lambda w: scan_day(w).span,
            several_probes=lambda w: "_" in w.day,
            **limits_of(config["scan"]),
        ),


use rule job as merge_scan with:
    """Rank all days' candidates, and write their page."""
    input:
        **{"listed": ancient(path) for path in LISTED},
        days=lambda w: expand(rules.scan_day.output.found, day=scan_days()),
    output:
        **{"outcome": f"{OUT}/scan/listed.csv" for _ in LISTED},
        candidates=shown("scan/candidates.csv", "candidates", "Scan"),
        page=shown("scan/report.html", "candidates", "Scan"),
    params:
        **step("scan.merge", reads=LISTED, top=config["scan"]["top"]),


use rule job as check_recipe with:
    """Score the transient recipe on injected pulses and on any THEMIS windows."""
    input:
        **{"themis": ancient(path) for path in THEMIS_WINDOWS},
        raw=rules.fetch_backgrounds.output.folder,
    output:
        table=f"{OUT}/events.csv",
    params:
        **step(
            "score.events",
            reads=THEMIS_WINDOWS,
            estimator=estimator("transient", device="cpu"),
            layout=FILES.get("THEMIS", {}).get("layout", {}),
        ),


use rule job as check_scan with:
    """Score the scan on simulated turbulence and on any THEMIS series."""
    input:
        **({"series": ancient(THEMIS_SERIES)} if THEMIS_SERIES else {}),
        raw=rules.fetch_backgrounds.output.folder,
    output:
        table=f"{OUT}/events_scan.csv",
    params:
        **step("score.scans", reads=THEMIS_SERIES),


use rule job as time_events with:
    """Time the scan of a survey day, and the transient recipe."""
    input:
        raw=rules.fetch_backgrounds.output.folder,
    output:
        rows=f"{OUT}/events_speed.csv",
    params:
        **step("speed.events", loads=["dtc.cli.scan"], estimator=estimator("transient", device="cpu"), repeats=3),
    resources:
        **needs(minutes=10, mem_mb=3000, forked=False),


rule check_events:
    """Every figure of docs/mms.md. Those on THEMIS need its files in the mirror."""
    input:
        rules.check_recipe.output,
        rules.check_scan.output,
        rules.time_events.output,


rule scan:
    """Candidate flux transfer events in the time range or folder of the `scan` setting."""
    input:
        rules.merge_scan.output,
