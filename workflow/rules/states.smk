"""The states of long recordings: the user's own, and labelled ones if the mirror has them."""

RECORDINGS = config["recordings"]
# No archive serves these, so without a mirror that holds them they are skipped.
COLLECTIONS = {Path(path).stem: path for path in in_mirror("states/*.npz") + in_mirror("logs/*.npz")}
PUBLISHED_STATES = in_mirror("published/states.csv")


use rule job as find_states with:
    """Write what `dtc states` does, for one of the user's files."""
    input:
        file=lambda w: ancient(RECORDINGS[w.dataset]["path"]),
    output:
        segments=f"{OUT}/states/{{dataset}}/segments.csv",
        model=f"{OUT}/states/{{dataset}}/model.dtc",
        page=shown("states/{dataset}/report.html", "states", "Own data"),
    params:
        **step(
            "states.file",
            reads=lambda w: [RECORDINGS[w.dataset]["path"]],
            layout=lambda w: RECORDINGS[w.dataset]["layout"],
            settings=lambda w: RECORDINGS[w.dataset]["settings"],
        ),


use rule job as benchmark_states with:
    """Score `States` on one labelled collection of the mirror."""
    input:
        recordings=lambda w: ancient(COLLECTIONS[w.collection]),
    output:
        scores=f"{OUT}/benchmark/states/{{collection}}.csv",
    params:
        **step("states.benchmark", reads=lambda w: [COLLECTIONS[w.collection]], trials=config["trials"]),
    resources:
        **needs(minutes=5 + config["trials"]),


use rule job as compare_states with:
    """Set the scores of `States` beside those of other methods."""
    input:
        scores=expand(rules.benchmark_states.output.scores, collection=COLLECTIONS),
        published=ancient(PUBLISHED_STATES),
    output:
        csv=shown("benchmark/states.csv", "benchmark", "Benchmark"),
    params:
        **step("states.compare", reads=PUBLISHED_STATES, watch=list(COLLECTIONS)),


rule states:
    """The states of each file whose entry says `states: true`."""
    input:
        expand(rules.find_states.output, dataset=RECORDINGS),
