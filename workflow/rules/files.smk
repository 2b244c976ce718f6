"""The user's own series, under the `files` setting."""

CLUSTERS = f"{OUT}/clusters/{{dataset}}"
SHARD = f"{OUT}/shards/{{dataset}}/{{shard}}"
STREAMING = {"mem_per_mb": 0, "forked": False}  # memory does not grow with the input


use rule job as prepare_file with:
    """Read one of the user's files as a data set."""
    input:
        file=lambda w: ancient(FILES[w.dataset]["path"]),
    output:
        **PREPARED,
    wildcard_constraints:
        dataset=one_of(FILES),
    params:
        **step(
            "prepare.file",
            reads=lambda w: [FILES[w.dataset]["path"]],
            name=lambda w: w.dataset,
            layout=lambda w: FILES[w.dataset]["layout"],
            n_clusters=lambda w: FILES[w.dataset].get("n_clusters"),
        ),


use rule training as cluster_file with:
    """Write what `dtc cluster` does, for one of the user's files."""
    input:
        **PREPARED,
        examples=lambda w: ancient(FILES[w.dataset]["examples"]),
    output:
        [f"{CLUSTERS}/{name}" for name in ("labels.csv", "unusual.csv", "groupings.csv", "model.dtc")],
        touch(f"{CLUSTERS}/suggestions.csv"),  # the transient recipe has none
        page=shown("clusters/{dataset}/report.html", "clusters", "Own data"),
    wildcard_constraints:
        dataset=one_of(FILES),
    params:
        **step(
            "files.cluster",
            loads=recipe("multiscale"),  # which judges any recipe's clusters
            reads=lambda w: FILES[w.dataset]["examples"],
            estimator=lambda w: estimator(own_recipe(w.dataset)) | {"by": FILES[w.dataset]["by"]},
        ),


# The shards are no input of this rule, so that a new one changes neither the model nor old labels.
use rule training as fit_shards with:
    """Fit one model to an even sample of all the shards of an entry."""
    output:
        model=f"{CLUSTERS}/model.dtc",
    wildcard_constraints:
        dataset=one_of(SHARDED),
    params:
        **step(
            "shards.fit",
            watch=lambda w: SHARDED[w.dataset].get("refit"),
            shards=lambda w: SHARDED[w.dataset]["shards"],
            layout=lambda w: SHARDED[w.dataset]["layout"],
            estimator=lambda w: estimator("multiscale") | SHARDED[w.dataset]["settings"],
        ),
    resources:
        **needs(minutes=120, gpu=config["gpu"], **STREAMING),


use rule job as label_shard with:
    """Label the series of one shard."""
    input:
        lambda w: ancient(shard_path(w)),
        model=rules.fit_shards.output.model,
    output:
        labels=f"{SHARD}.csv",
        sample=f"{SHARD}.npz",
    params:
        **step(
            "shards.label",
            loads=recipe("multiscale"),
            watch=lambda w: stamp(shard_path(w)),
            file=shard_path,
            name=lambda w: w.shard,
            layout=lambda w: SHARDED[w.dataset]["layout"],
        ),
    resources:
        **needs(minutes_per_mb=0.05, **STREAMING),


use rule job as gather_shards with:
    """Gather all shards' labels and most unusual series, and write their page."""
    input:
        model=rules.fit_shards.output.model,
        parts=of_each_shard(rules.label_shard.output.labels),
        samples=of_each_shard(rules.label_shard.output.sample),
    output:
        [f"{CLUSTERS}/{name}" for name in ("labels.csv", "unusual.csv")],
        page=shown("clusters/{dataset}/report.html", "clusters", "Own data"),
    wildcard_constraints:
        dataset=one_of(SHARDED),
    params:
        **step("shards.gather", loads=recipe("multiscale"), name=lambda w: w.dataset),
    resources:
        **needs(minutes_per_mb=0.005, **STREAMING),
