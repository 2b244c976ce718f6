"""The default recipe on labelled data: alone, and against other clusterers."""

BENCHMARK = f"{OUT}/benchmark"
RUNS = f"{BENCHMARK}/runs/{{dataset}}"
PUBLISHED_ARI, GROUPS = RESOURCES / "ucr_ari.csv", RESOURCES / "ucr_groups.tsv"
UEA = {Path(path).stem: path for path in in_mirror("uea/*.npz")}  # sets with several channels
FIELD = [Path(path).parent for path in in_mirror("field/jobs.tsv")]
# Timings are taken on the CPU.
OURS = {"estimator": estimator("multiscale", device="cpu"), "trials": config["trials"]}


use rule job as trials with:
    """A template for the jobs that run all trials, since a job each would cost more than they do."""
    resources:
        **needs(minutes=5 + config["trials"] * config["benchmark"]["cap"] / 20),


use rule trials as benchmark_ours with:
    """Time and score the default recipe on one UCR set."""
    input:
        **PREPARED,
    output:
        scores=f"{RUNS}/ours.csv",
        measures=f"{RUNS}/measures.csv",
    params:
        **step("benchmark.ours", **OURS),


use rule trials as benchmark_uea with:
    """Score the default recipe on one UEA set of the mirror."""
    input:
        file=lambda w: ancient(UEA[w.dataset]),
    output:
        measures=f"{BENCHMARK}/uea/{{dataset}}.csv",
    params:
        **step("benchmark.uea", reads=lambda w: [UEA[w.dataset]], **OURS),


use rule trials as benchmark_simulated with:
    """Run the default recipe on simulated noise, and on simulated small groups."""
    output:
        measures=f"{BENCHMARK}/simulated.csv",
    params:
        **step("benchmark.simulated", **OURS),


use rule job as tabulate_trust with:
    """Tabulate the default recipe's accuracy, repeatability, choice of k and verdicts."""
    input:
        ucr=expand(rules.benchmark_ours.output.measures, dataset=UCR_SETS),
        uea=expand(rules.benchmark_uea.output.measures, dataset=UEA),
        simulated=rules.benchmark_simulated.output.measures,
        groups=ancient(GROUPS),
    output:
        csv=f"{BENCHMARK}/trust.csv",
        md=shown("benchmark/trust.md", "trust", "Benchmark"),
    params:
        **step("benchmark.trust", reads=[GROUPS], watch=[*UCR_SETS, *UEA]),


use rule trials as benchmark_guided with:
    """Score rounds of examples on one UCR set, with its true labels as the answers."""
    input:
        **PREPARED,
    output:
        scores=f"{RUNS}/guided.csv",
    params:
        **step("benchmark.guided", peer=bool(find_spec("cobras_ts") and find_spec("dtaidistance")), **OURS),


use rule job as tabulate_guided with:
    """Tabulate the scores after each round of examples."""
    input:
        scores=expand(rules.benchmark_guided.output.scores, dataset=UCR_SETS),
        groups=ancient(GROUPS),
    output:
        csv=f"{BENCHMARK}/guided.csv",
        md=f"{BENCHMARK}/guided.md",
    params:
        **step("benchmark.tabulate_guided", reads=[GROUPS], watch=UCR_SETS),


use rule trials as benchmark_field with:
    """Score the default recipe and k-means on the mirror's real jobs."""
    input:
        jobs=ancient(FIELD),
    output:
        csv=f"{BENCHMARK}/field.csv",
        md=shown("benchmark/field.md", "field", "Benchmark"),
    params:
        **step("benchmark.field", reads=FIELD, **OURS),


use rule job as ablation with:
    """Score the default recipe with each of its parts removed in turn."""
    input:
        series=expand(PREPARED["series"], dataset=UCR_SETS),
        truths=expand(PREPARED["truth"], dataset=UCR_SETS),
        uea=ancient([*UEA.values()]),
        field=ancient(FIELD),
        groups=ancient(GROUPS),
    output:
        csv=f"{BENCHMARK}/ablation.csv",
        md=f"{BENCHMARK}/ablation.md",
    params:
        **step("benchmark.ablation", reads=[*UEA.values(), *FIELD, GROUPS], watch=UCR_SETS),
    resources:
        **needs(minutes=30),


use rule trials as benchmark_peers with:
    """Time and score k-Shape, KASBA and k-means on one UCR set."""
    input:
        **PREPARED,
    output:
        scores=f"{RUNS}/peers.csv",
    params:
        **step("benchmark.peers", trials=config["trials"], cap=config["benchmark"]["cap"]),


use rule job as compare with:
    """Set the scores beside the published ones, test them in pairs, and draw their ranks."""
    input:
        scores=expand(f"{RUNS}/{{who}}.csv", dataset=UCR_SETS, who=["ours", "peers"]),
        published=ancient(PUBLISHED_ARI),
        groups=ancient(GROUPS),
    output:
        csv=shown("benchmark/scores.csv", "benchmark", "Benchmark"),
        md=f"{BENCHMARK}/ari.md",
        tests=shown("benchmark/tests.csv", "benchmark", "Benchmark"),
        ranks=shown("benchmark/critical_difference.png", "benchmark", "Benchmark"),
        times=shown("benchmark/accuracy_time.png", "benchmark", "Benchmark"),
    params:
        **step("benchmark.compare", reads=[PUBLISHED_ARI, GROUPS], watch=UCR_SETS),


rule trust:
    """The default recipe's accuracy, repeatability, choice of k and doubt. It runs no peer."""
    input:
        rules.tabulate_trust.output,


rule guided:
    """Accuracy after a few rounds of examples, apart from the label-free scores."""
    input:
        rules.tabulate_guided.output,


rule benchmark:
    """Every score of the default recipe and of `States`, beside those of other methods."""
    input:
        rules.trust.input,
        rules.guided.input,
        rules.compare.output,
        rules.benchmark_field.output if FIELD else [],
        rules.compare_states.output if COLLECTIONS else [],
