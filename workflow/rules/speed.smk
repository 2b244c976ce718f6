"""Our time against each peer's, side by side. The parts run one at a time."""

# Each part writes a file of its own under speed/. This is its module in workflow/steps/speed.
# One more, speed/shards.csv, is made only when asked for: it writes 4 GB of temporary files.
PARTS = {"sets": "sets", "command": "command", "length": "recipe", "predict": "recipe", "scale": "recipe"}
PARTS |= {"folder": "reading", "reading": "reading", "states": "states", "layers": "paper", "fits": "paper"}
TIMED_SETS = {"sets": config["speed"]["datasets"], "fits": PAPER_SETS}
PART_OPTIONS = {
    "shards": {"count": config["speed"]["sharded"]},
    "sets": {"cap": config["speed"]["cap"]},
    "states": {"compared": in_mirror("states/TSSB.npz") if find_spec("claspy") else []},
    "fits": {"pools": [POOLS.get(name) for name in PAPER_SETS], "metrics": config["metrics"]},
}
# What the parts run in other processes.
PART_LOADS = {"command": ["dtc.__main__"], "fits": ["workflow.steps.fit.paper", "workflow.study.speed.plain"]}


use rule job as measure_speed with:
    """Take one part of the timings."""
    input:
        series=lambda w: prepared(TIMED_SETS.get(w.part, [])),
    output:
        rows=f"{OUT}/speed/{{part}}.csv",
    params:
        **step(
            lambda w: f"speed.{PARTS.get(w.part, w.part)}",
            loads=lambda w: PART_LOADS.get(w.part, []),
            estimator=estimator("multiscale", device="cpu"),
            repeats=config["speed"]["repeats"],
            options=lambda w: PART_OPTIONS.get(w.part, {}),
        ),
    resources:
        stopwatch=1,
        **needs(minutes=120, mem_mb=4500, forked=False),


use rule job as speed with:
    """Timings against peers, as one table and one figure."""
    input:
        parts=expand(rules.measure_speed.output.rows, part=PARTS),
    output:
        csv=shown("speed.csv", "speed", "Speed"),
        png=shown("speed.png", "speed", "Speed"),
    params:
        **step("speed.plot"),
