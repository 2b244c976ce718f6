"""Our time against each peer's, side by side. The parts run one at a time, each on one thread."""

SPEED = config["speed"]
TIMED = {"estimator": estimator("multiscale", device="cpu"), "repeats": SPEED["repeats"]}
# Each part is a module of workflow/steps/speed. These are its settings.
SPEED_PARTS = {
    "layers": {"repeats": SPEED["repeats"]},
    "fits": {
        "pools": [POOLS.get(name) for name in PAPER_SETS],
        "config": {key: config[key] for key in ("metrics", "trials")},
    },
    "sets": TIMED | {"cap": SPEED["cap"]},
    "command": {"repeats": SPEED["repeats"]},
    "scale": TIMED,
    "states": STATES_TIMED | {"repeats": SPEED["repeats"]},
    "reading": {"repeats": SPEED["repeats"]},
}
SPEED_INPUT = {"fits": {"series": prepared(PAPER_SETS)}, "sets": {"series": prepared(SPEED["datasets"])}}
# What the parts run by name, or in other processes.
SPEED_LOADS = {
    "layers": [],
    "states": [],
    "reading": [],
    "fits": ["workflow.steps.fit.pretrain", "workflow.steps.fit.paper", "workflow.study.speed.plain"],
    "command": ["dtc.__main__", *recipe("multiscale")],
}


use rule job as measure_speed with:
    input:
        RECORD_START,
        unpack(lambda w: SPEED_INPUT.get(w.part, {})),
    output:
        rows=f"{OUT}/speed/{{part}}.csv",
    params:
        **step(
            lambda w: f"speed.{w.part}",
            loads=lambda w: SPEED_LOADS.get(w.part, recipe("multiscale")),
            options=lambda w: SPEED_PARTS[w.part],
        ),
    log:
        f"{LOGS}/measure_speed/{{part}}.log",
    resources:
        stopwatch=1,
        **cpu_needs(3500, 240),


use rule job as plot_speed with:
    input:
        parts=expand(rules.measure_speed.output.rows, part=SPEED_PARTS),
    output:
        csv=shown("speed.csv", "speed", "Speed"),
        png=shown("speed.png", "speed", "Speed"),
    params:
        **step("speed.plot"),
    log:
        f"{LOGS}/plot_speed.log",


rule speed:
    """Timings against peers."""
    localrule: True
    input:
        rules.plot_speed.output,
