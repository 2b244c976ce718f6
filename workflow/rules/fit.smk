"""Every method on every data set. A trial's number is its seed, and a job has one thread."""

FITS = f"{OUT}/fits/{{dataset}}"


# The one fit of a user's file that gives its model, its page, and its first trial in Table 1.
use rule job as fit_file with:
    input:
        unpack(lambda w: {"examples": ancient(path) for path in own_examples(w)}),
        series=PREPARED["series"],
    output:
        model=f"{OUT}/clusters/{{dataset}}/model.dtc",
        explanation=f"{OUT}/maps/{{dataset}}/explanation.npz",
        fit=f"{FITS}/saved.npz",
    params:
        **step(
            "fit.file",
            # The verdict on any recipe's clusters comes from the multiscale views.
            loads=lambda w: sorted({*recipe(own_recipe(w.dataset)), *recipe("multiscale")}),
            reads=own_examples,
            estimator=lambda w: estimator(own_recipe(w.dataset)) | {"by": FILES[w.dataset].get("by", "auto")},
        ),
    log:
        f"{LOGS}/fit_file/{{dataset}}.log",
    resources:
        **device_needs(800, 3, mem_per_mb=8, minutes_per_mb=0.1),


# Pretrain the paper's autoencoder, once for all metrics.
use rule job as pretrain with:
    input:
        series=PREPARED["series"],
    output:
        weights=f"{OUT}/weights/{{dataset}}/{{trial}}.npz",
    params:
        **step(
            "fit.pretrain",
            pool=lambda w: None if w.dataset in FILES else POOLS.get(w.dataset),
            seed=seed,
            device=DEVICE,
            **config["paper"]["pretraining"],
        ),
    log:
        f"{LOGS}/pretrain/{{dataset}}/{{trial}}.log",
    resources:
        **device_needs(300, 2, mem_per_mb=5, minutes_per_mb=0.3),


# DTC under one metric, and the same start trained disjointly for the ablation.
use rule job as fit_paper with:
    input:
        unpack(task),
        weights=rules.pretrain.output.weights,
    output:
        joint=f"{FITS}/dtc-{{metric}}-{{trial}}.npz",
        disjoint=f"{FITS}/disjoint-{{metric}}-{{trial}}.npz",
    params:
        **step(
            "fit.paper",
            metric=lambda w: w.metric,
            seed=seed,
            schedule=config["paper"]["schedule"],
            device=DEVICE,
        ),
    log:
        f"{LOGS}/fit_paper/{{dataset}}/{{metric}}-{{trial}}.log",
    resources:
        **device_needs(800, 3, mem_per_mb=5, minutes_per_mb=3),


use rule job as fit_recipe with:
    input:
        unpack(task),
    output:
        fit=f"{FITS}/{{recipe}}-{{trial}}.npz",
    params:
        **step(
            "fit.recipe",
            loads=lambda w: recipe(w.recipe),
            estimator=lambda w: estimator(w.recipe, seed(w)),
        ),
    log:
        f"{LOGS}/fit_recipe/{{dataset}}/{{recipe}}-{{trial}}.log",
    resources:
        **device_needs(800, 2, mem_per_mb=8, minutes_per_mb=0.05),


# Complete linkage draws no random numbers, so it has no trials.
use rule job as fit_linkage with:
    input:
        unpack(task),
    output:
        fit=f"{FITS}/hierarchical-{{metric}}.npz",
    params:
        **step("fit.linkage", metric=lambda w: w.metric),
    log:
        f"{LOGS}/fit_linkage/{{dataset}}/{{metric}}.log",
    resources:
        **cpu_needs(1100, 2, mem_per_mb=10, minutes_per_mb=0.05),


use rule job as fit_kshape with:
    input:
        unpack(task),
    output:
        fit=f"{FITS}/kshape-{{trial}}.npz",
    params:
        **step("fit.kshape", seed=seed, **config["kshape"]),
    log:
        f"{LOGS}/fit_kshape/{{dataset}}/{{trial}}.log",
    resources:
        **needs(900, 10, mem_per_mb=10, minutes_per_mb=5),


use rule job as detect with:
    input:
        series=PREPARED["series"],
    output:
        fit=f"{FITS}/{{detector}}.npz",
    params:
        **step("fit.detector", detector=lambda w: w.detector),
    log:
        f"{LOGS}/detect/{{dataset}}/{{detector}}.log",
    resources:
        **needs(400, 2, mem_per_mb=8, minutes_per_mb=0.02),


# Train the paper's heatmap network on the first trial's clusters of the MMS windows, under CID
# (the paper's best metric there) or else under the first metric.
use rule job as map_paper with:
    input:
        series=rules.prepare_mms.output.series,
        fit=f"{OUT}/fits/MMS/dtc-{'CID' if 'CID' in config['metrics'] else config['metrics'][0]}-0.npz",
    output:
        maps=f"{OUT}/maps/paper.npz",
    params:
        **step("fit.map_paper", device=DEVICE),
    log:
        f"{LOGS}/map_paper.log",
    resources:
        **device_needs(300, 2, mem_per_mb=8, minutes_per_mb=0.1),


use rule job as map_transient with:
    input:
        series=rules.prepare_mms.output.series,
    output:
        maps=f"{OUT}/maps/transient.npz",
    params:
        **step("fit.map_transient", loads=recipe("transient"), estimator=estimator("transient")),
    log:
        f"{LOGS}/map_transient.log",
    resources:
        **device_needs(500, 2, mem_per_mb=8, minutes_per_mb=0.05),
