"""Find flux transfer events in continuous MMS data, a day per job."""


rule fetch_day:
    """The MMS files that cover one day."""
    localrule: True
    output:
        folder=directory(f"{OUT}/raw/days/{{day}}"),
    params:
        **step(
            "fetch_day",
            watch=lambda w: mirrored(MIRROR, w.day.replace("-", "")),
            probe=lambda w: scan_day(w).probe,
            start=lambda w: scan_day(w).fetch_start,
            end=lambda w: scan_day(w).fetch_end,
            mode=config["scan"]["mode"],
            **SOURCES,
        ),
    log:
        log_file("fetch_day/{day}"),
    benchmark:
        usage_file("fetch_day/{day}")
    threads: 1
    resources:
        downloads=1,
        **needs(300, 30),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule scan_day:
    """One day's candidates."""
    input:
        raw=scan_files,
    output:
        found=f"{OUT}/scan/days/{{day}}.npz",
    params:
        **step(
            "scan_day",
            probe=lambda w: scan_day(w).probe,
            start=lambda w: scan_day(w).start,
            end=lambda w: scan_day(w).end,
            **{key: value for key, value in config["scan"].items() if key.startswith("min_")},
        ),
    log:
        log_file("scan_day/{day}"),
    benchmark:
        usage_file("scan_day/{day}")
    threads: 1
    resources:
        **needs(1000, 3, mem_per_mb=2, minutes_per_mb=0.005),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule merge_scan:
    """All days' candidates, best first."""
    input:
        days=scanned_days,
    output:
        candidates=report(
            f"{OUT}/scan/candidates.csv",
            caption="../report/candidates.rst",
            category="Scan",
        ),
    params:
        **step("merge_scan"),
    log:
        log_file("merge_scan"),
    benchmark:
        usage_file("merge_scan")
    threads: 1
    resources:
        **needs(400, 2, mem_per_mb=1, minutes_per_mb=0.005),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule report_scan:
    """An overview, and the field around each top candidate."""
    input:
        days=scanned_days,
        candidates=rules.merge_scan.output.candidates,
    output:
        page=report(
            f"{OUT}/scan/report.html",
            caption="../report/candidates.rst",
            category="Scan",
        ),
    params:
        **step("report_scan", top=config["scan"]["top"]),
    log:
        log_file("report_scan"),
    benchmark:
        usage_file("report_scan")
    threads: 1
    resources:
        **needs(600, 5, mem_per_mb=1, minutes_per_mb=0.005),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule check_events:
    """The transient recipe's scores on injected pulses and, if `files` has THEMIS, on real events."""
    input:
        raw=rules.fetch_backgrounds.output.folder,
        **{"themis": FILES[name]["path"] for name in FILES if name == "THEMIS"},
    output:
        table=f"{OUT}/events.csv",
    params:
        **step("check_events", loads=recipe("transient")),
    log:
        log_file("check_events"),
    benchmark:
        usage_file("check_events")
    threads: 1
    resources:
        **needs(1200, 10),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule scan:
    """Candidate flux transfer events in the time range or folder of the `scan` setting."""
    localrule: True
    input:
        rules.report_scan.output,
