"""The user's own series, under the `files` setting."""

CLUSTERS = f"{OUT}/clusters/{{dataset}}"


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
    params:
        **step(
            "files.cluster",
            loads=recipe("multiscale"),  # which judges any recipe's clusters
            reads=lambda w: FILES[w.dataset]["examples"],
            estimator=lambda w: estimator(own_recipe(w.dataset)) | {"by": FILES[w.dataset]["by"]},
        ),
