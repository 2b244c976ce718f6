"""Every method on every data set. A trial's number is its seed, and a job has one thread."""


use rule training as pretrain with:
    """Pretrain the paper's autoencoder, once for all metrics."""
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


use rule training as fit_paper with:
    """Fit DTC under one metric, and the same start disjointly for the ablation."""
    input:
        unpack(task),
        weights=rules.pretrain.output.weights,
    output:
        joint=f"{FITS}/dtc-{{metric}}-{{trial}}.npz",
        disjoint=f"{FITS}/disjoint-{{metric}}-{{trial}}.npz",
    params:
        **step("fit.paper", metric=lambda w: w.metric, seed=seed, device=DEVICE, **config["paper"]["schedule"]),


use rule training as fit_recipe with:
    """Fit the multiscale or the transient recipe."""
    input:
        unpack(task),
    output:
        fit=f"{FITS}/{{recipe}}-{{trial}}.npz",
    params:
        **step("fit.recipe", estimator=lambda w: estimator(w.recipe, seed(w))),


use rule job as fit_linkage with:
    """Fit complete linkage. It draws no random numbers, so it has no trials."""
    input:
        unpack(task),
    output:
        fit=f"{FITS}/hierarchical-{{metric}}.npz",
    params:
        **step("fit.linkage", metric=lambda w: w.metric),


use rule job as fit_kshape with:
    """Fit k-Shape from one random start."""
    input:
        unpack(task),
    output:
        fit=f"{FITS}/kshape-{{trial}}.npz",
    params:
        **step("fit.kshape", seed=seed, **config["kshape"]),
    resources:
        **needs(minutes=10, minutes_per_mb=5),


use rule job as detect with:
    """Score each window with a simple event detector."""
    input:
        series=PREPARED["series"],
    output:
        fit=f"{FITS}/{{detector}}.npz",
    params:
        **step("fit.detector", detector=lambda w: w.detector),


# Under CID, the paper's best metric there, or else under the first metric.
use rule training as map_paper with:
    """Train the paper's heatmap network on the first trial's clusters of the MMS windows."""
    input:
        series=rules.prepare_mms.output.series,
        fit=f"{OUT}/fits/MMS/dtc-{'CID' if 'CID' in config['metrics'] else config['metrics'][0]}-0.npz",
    output:
        maps=f"{OUT}/maps/paper.npz",
    params:
        **step("fit.map_paper", device=DEVICE),


use rule training as map_transient with:
    """Make the transient recipe's heatmaps of the MMS windows."""
    input:
        series=rules.prepare_mms.output.series,
    output:
        maps=f"{OUT}/maps/transient.npz",
    params:
        **step("fit.map_transient", estimator=estimator("transient")),
