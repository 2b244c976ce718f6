"""The states of long recordings: the user's own, and labelled ones if the mirror has them."""

from importlib.util import find_spec
from pathlib import Path

RECORDINGS = config.get("recordings", {})
# No archive serves these, so without a mirror that holds them they are skipped.
COLLECTIONS = {
    name: str(path)
    for name in ("TSSB", "SKAB", "MoCap")
    if MIRROR and (path := Path(MIRROR, "states", f"{name}.npz").expanduser()).is_file()
}
PUBLISHED_STATES = list(map(str, Path(MIRROR).expanduser().glob("published/states.csv"))) if MIRROR else []
STATES_TIMED = {"collections": COLLECTIONS, "with_peer": bool(find_spec("claspy"))}


# What `dtc states` gives, for one of the user's files.
use rule job as find_states with:
    input:
        RECORD_START,
        file=lambda w: ancient(RECORDINGS[w.dataset]["path"]),
    output:
        segments=f"{OUT}/states/{{dataset}}/segments.csv",
        model=f"{OUT}/states/{{dataset}}/model.dtc",
        page=shown("states/{dataset}/report.html", "states", "Own data"),
    params:
        **step(
            "states.file",
            reads=lambda w: [RECORDINGS[w.dataset]["path"]],
            entry=lambda w: {key: value for key, value in RECORDINGS[w.dataset].items() if key != "path"},
        ),
    log:
        f"{LOGS}/find_states/{{dataset}}.log",
    resources:
        **cpu_needs(1000, 3, mem_per_mb=10, minutes_per_mb=0.02),


use rule job as benchmark_states with:
    input:
        RECORD_START,
        recordings=lambda w: ancient(COLLECTIONS[w.collection]),
    output:
        scores=f"{OUT}/benchmark/states/{{collection}}.csv",
    params:
        **step("states.benchmark", reads=lambda w: [COLLECTIONS[w.collection]], trials=config["trials"]),
    log:
        f"{LOGS}/benchmark_states/{{collection}}.log",
    resources:
        **cpu_needs(600, 2 + config["trials"]),


use rule job as compare_states with:
    input:
        scores=expand(rules.benchmark_states.output.scores, collection=COLLECTIONS),
        published=[ancient(path) for path in PUBLISHED_STATES],
    output:
        csv=shown("benchmark/states.csv", "benchmark", "Benchmark"),
    params:
        **step("states.compare", reads=PUBLISHED_STATES, watch=list(COLLECTIONS)),
    log:
        f"{LOGS}/compare_states.log",


rule states:
    """The states of each file whose entry says `states: true`."""
    localrule: True
    input:
        expand(rules.find_states.output, dataset=RECORDINGS),
