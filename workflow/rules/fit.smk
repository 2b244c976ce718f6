"""Every method on every data set. A trial's number is its seed, and a job has one thread."""


rule pretrain:
    """Pretrain the paper's autoencoder, once for all metrics."""
    input:
        series=series,
    output:
        weights=f"{OUT}/weights/{{dataset}}/{{trial}}.npz",
    params:
        **step(
            "pretrain",
            pool=lambda w: None if w.dataset in FILES else POOLS.get(w.dataset),
            seed=seed,
            device=DEVICE,
            **config["paper"]["pretraining"],
        ),
    log:
        log_file("pretrain/{dataset}/{trial}"),
    benchmark:
        usage_file("pretrain/{dataset}/{trial}")
    threads: 1
    resources:
        **needs(700, 2, mem_per_mb=5, minutes_per_mb=0.3),
        **GPU,
    conda:
        ENVIRONMENT
    shell:
        RUN


rule fit_paper:
    """DTC under one metric, and its disjoint twin for the ablation."""
    input:
        series=series,
        weights=rules.pretrain.output.weights,
    output:
        joint=f"{OUT}/fits/{{dataset}}/dtc-{{metric}}-{{trial}}.npz",
        disjoint=f"{OUT}/fits/{{dataset}}/disjoint-{{metric}}-{{trial}}.npz",
    params:
        **step(
            "fit_paper",
            metric=lambda w: w.metric,
            seed=seed,
            schedule=config["paper"]["schedule"],
            device=DEVICE,
        ),
    log:
        log_file("fit_paper/{dataset}/{metric}-{trial}"),
    benchmark:
        usage_file("fit_paper/{dataset}/{metric}-{trial}")
    threads: 1
    resources:
        **needs(1200, 3, mem_per_mb=5, minutes_per_mb=3),
        **GPU,
    conda:
        ENVIRONMENT
    shell:
        RUN


rule fit_recipe:
    """One of our own recipes."""
    input:
        series=series,
    output:
        fit=f"{OUT}/fits/{{dataset}}/{{recipe}}-{{trial}}.npz",
    params:
        **step(
            "fit_recipe",
            loads=lambda w: recipe(w.recipe),
            estimator=lambda w: estimator(w.recipe, seed(w)),
        ),
    log:
        log_file("fit_recipe/{dataset}/{recipe}-{trial}"),
    benchmark:
        usage_file("fit_recipe/{dataset}/{recipe}-{trial}")
    threads: 1
    resources:
        **needs(1200, 2, mem_per_mb=8, minutes_per_mb=0.05),
        **GPU,
    conda:
        ENVIRONMENT
    shell:
        RUN


rule save_model:
    """A model of the user's file, for its page and for `dtc predict`."""
    input:
        series=series,
    output:
        model=f"{OUT}/clusters/{{dataset}}/model.dtc",
    params:
        **step(
            "save_model",
            loads=lambda w: recipe(own_recipe(w)),
            estimator=lambda w: estimator(own_recipe(w)),
        ),
    log:
        log_file("save_model/{dataset}"),
    benchmark:
        usage_file("save_model/{dataset}")
    threads: 1
    resources:
        **needs(1200, 2, mem_per_mb=8, minutes_per_mb=0.05),
        **GPU,
    conda:
        ENVIRONMENT
    shell:
        RUN


rule explain_clusters:
    """Heatmaps, a map and the stability of that model's clusters."""
    input:
        series=series,
        model=rules.save_model.output.model,
    output:
        explanation=f"{OUT}/maps/{{dataset}}/explanation.npz",
    params:
        **step("explain_clusters", loads=lambda w: recipe(own_recipe(w))),
    log:
        log_file("explain_clusters/{dataset}"),
    benchmark:
        usage_file("explain_clusters/{dataset}")
    threads: 1
    resources:
        **needs(1200, 3, mem_per_mb=8, minutes_per_mb=0.1),
        **GPU,
    conda:
        ENVIRONMENT
    shell:
        RUN


rule map_paper:
    """Train the paper's heatmap network on DTC's clusters of the MMS windows."""
    input:
        series=rules.prepare_mms.output.series,
        fit=figure3_fit,
    output:
        maps=f"{OUT}/maps/paper.npz",
    params:
        **step("map_paper", device=DEVICE),
    log:
        log_file("map_paper"),
    benchmark:
        usage_file("map_paper")
    threads: 1
    resources:
        **needs(700, 2, mem_per_mb=8, minutes_per_mb=0.1),
        **GPU,
    conda:
        ENVIRONMENT
    shell:
        RUN


rule map_transient:
    """The transient recipe's heatmaps of the MMS windows."""
    input:
        series=rules.prepare_mms.output.series,
    output:
        maps=f"{OUT}/maps/transient.npz",
    params:
        **step("map_transient", loads=recipe("transient"), estimator=estimator("transient")),
    log:
        log_file("map_transient"),
    benchmark:
        usage_file("map_transient")
    threads: 1
    resources:
        **needs(900, 2, mem_per_mb=8, minutes_per_mb=0.05),
        **GPU,
    conda:
        ENVIRONMENT
    shell:
        RUN


rule fit_linkage:
    """Complete linkage under one metric. It draws no random numbers, so it has no trials."""
    input:
        series=series,
    output:
        fit=f"{OUT}/fits/{{dataset}}/hierarchical-{{metric}}.npz",
    params:
        **step("fit_linkage", metric=lambda w: w.metric),
    log:
        log_file("fit_linkage/{dataset}/{metric}"),
    benchmark:
        usage_file("fit_linkage/{dataset}/{metric}")
    threads: 1
    resources:
        **needs(1500, 2, mem_per_mb=10, minutes_per_mb=0.05),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule fit_kshape:
    """k-Shape."""
    input:
        series=series,
    output:
        fit=f"{OUT}/fits/{{dataset}}/kshape-{{trial}}.npz",
    params:
        **step("fit_kshape", seed=seed, **config["kshape"]),
    log:
        log_file("fit_kshape/{dataset}/{trial}"),
    benchmark:
        usage_file("fit_kshape/{dataset}/{trial}")
    threads: 1
    resources:
        **needs(900, 10, mem_per_mb=10, minutes_per_mb=5),
    conda:
        ENVIRONMENT
    shell:
        RUN


rule detect:
    """A simple event detector."""
    input:
        series=series,
    output:
        fit=f"{OUT}/fits/{{dataset}}/{{detector}}.npz",
    params:
        **step("detect", detector=lambda w: w.detector),
    log:
        log_file("detect/{dataset}/{detector}"),
    benchmark:
        usage_file("detect/{dataset}/{detector}")
    threads: 1
    resources:
        **needs(400, 2, mem_per_mb=8, minutes_per_mb=0.02),
    conda:
        ENVIRONMENT
    shell:
        RUN
