"""`dtc cluster`. The file is read before torch loads, so that a bad one fails early."""

import argparse
import logging
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from dtc.cli.options import (
    FILE_HELP,
    add_device,
    add_layout,
    add_output,
    add_times,
    positive,
    positive_or_auto,
    seed,
    take_layout,
)
from dtc.cli.running import (
    LABELS,
    MODEL,
    REPORT,
    UNUSUAL,
    output_paths,
    read,
    say_what_changed,
    stage,
    summarise,
)
from dtc.errors import InputError, naming
from dtc.files import atomic
from dtc.recipes import LIKENESSES, METRIC_NAMES, RECIPES

SUGGESTIONS = "suggestions.csv"

log = logging.getLogger(__name__)


def add_parser(commands: Any) -> None:
    command = commands.add_parser(
        "cluster",
        help="cluster the series in a file, and show why",
        description="Cluster the series in FILE. Writes labels.csv, unusual.csv, suggestions.csv, "
        "model.dtc and report.html.",
        usage="dtc cluster FILE... [-k K] --out DIR [options]",
    )
    add = command.add_argument
    add("files", type=Path, nargs="+", metavar="FILE", help=FILE_HELP)
    add(
        "-k",
        "--n-clusters",
        type=positive_or_auto,
        default="auto",
        metavar="K",
        help="the number of clusters (default: chosen from the data)",
    )
    add(
        "--recipe",
        type=str.lower,
        choices=RECIPES,
        default="multiscale",
        help="multiscale for series in general (default), paper for DTC as published, "
        "transient for short events",
    )
    add(
        "--by",
        type=str.lower,
        choices=LIKENESSES,
        default="auto",
        help="what alike means: the same rises and falls at the same times (curve), the same "
        "shapes anywhere (pattern), the same mean (level), or the same moves (changes)",
    )
    add("--examples", type=Path, metavar="FILE", help=f"id,name rows to follow: see {SUGGESTIONS}")
    paper: dict[str, Any] = {"default": argparse.SUPPRESS}
    add(
        "--metric",
        type=str.upper,
        choices=METRIC_NAMES,
        help="paper recipe (default: CID)",
        **paper,
    )
    add("--pool", type=positive, metavar="P", help="paper recipe: the pool size", **paper)
    add("--normalize", action="store_true", help="ignore each series' level and amplitude")
    add(
        "--seed",
        type=seed,
        default=0,
        dest="random_state",
        metavar="N",
        help="paper and transient recipes (default: 0)",
    )
    add_output(command)
    add_device(command)
    add_times(command)
    add_layout(command)
    command.set_defaults(run=run)


def run(files: list[Path], out: Path, examples: Path | None, **parameters: Any) -> None:
    """`parameters` are those of `Layout` and of `DTC`."""
    from dtc.data.alignment import comparable
    from dtc.data.tables.answers import read_examples
    from dtc.report.clusters import write_report
    from dtc.report.tables import write_labels, write_suggestions, write_unusual

    layout = take_layout(parameters)
    if parameters["recipe"] != "paper" and parameters.keys() & {"metric", "pool"}:
        print("dtc: warning: --metric and --pool affect --recipe paper only", file=sys.stderr)
    guidable = parameters["recipe"] == "multiscale"
    if not guidable and (examples or parameters["by"] != "auto"):
        raise InputError("--by and --examples need --recipe multiscale")
    targets = output_paths(out, (LABELS, UNUSUAL, MODEL, REPORT), *files, *filter(None, [examples]))
    (suggestions,) = output_paths(out, (SUGGESTIONS,), *files)
    given = read(files, layout, fitting=True)
    with naming(given.source):
        if len(given) == 1 and not given.window:
            raise InputError(
                "one series cannot be clustered: cut it into many, as with --window 1d or "
                "--window 100, or find its regimes with dtc states"
            )
        dataset = comparable(given).dataset
        say_what_changed(given, dataset)
    answers = read_examples(examples, dataset) if examples else {}
    if examples and not answers:
        raise InputError(f"{examples}: no series has a name yet: fill in the name column")
    with naming(given.source):
        with stage(f"Clustering with the {parameters['recipe']} recipe"):
            from dtc.clusterer import Clusterer
            from dtc.report.explain import explain

            model = Clusterer(**parameters)
            latents = model.fit_transform(dataset, examples=answers)
        with stage("Checking stability and drawing the report"):
            explanation = explain(model, dataset, latents)
            suggested = model.suggest(dataset, latents=latents).tolist() if guidable else []

    with ExitStack() as together:  # no older output is replaced until all are written
        labels, unusual, saved, report = (together.enter_context(atomic(path)) for path in targets)
        write_labels(labels, dataset.ids, explanation.probabilities, model.cluster_names_)
        write_unusual(unusual, dataset.ids, model.scores_)
        model.save(saved)
        write_report(report, dataset, explanation)
        if guidable and _replaceable(suggestions, examples):
            partial = together.enter_context(atomic(suggestions))
            write_suggestions(partial, dataset.ids, answers, suggested)
            targets.append(suggestions)
    summarise(dataset, explanation.probabilities, model.cluster_names_)
    log.info("Stability %.2f. %s", explanation.facts["stability"], explanation.facts["verdict"])
    if model.stability_ and len({*model.stability_.cluster_verdicts}) > 1:
        log.info("%s", _by_verdict(model.stability_.cluster_verdicts, model.cluster_names_))
    log.info("Wrote %s and %s", ", ".join(map(str, targets[:-1])), targets[-1])


def _replaceable(suggestions: Path, examples: Path | None) -> bool:
    """Not if it holds answers that this run was not given, and so would not write back."""
    from dtc.data.tables.answers import read_answers

    with suppress(InputError):
        given = read_answers(examples) if examples else {}
        if not suggestions.exists() or read_answers(suggestions).items() <= given.items():
            return True
    print(f"dtc: warning: {suggestions} has been edited, so it is kept as it is", file=sys.stderr)
    return False


def _by_verdict(verdicts: tuple[str, ...], names: list[str] | None) -> str:
    """As in "By cluster: 0, 2 stable; 1 weak"."""
    numbers: dict[str, list[str]] = {}
    for cluster, verdict in enumerate(verdicts):
        numbers.setdefault(verdict, []).append(names[cluster] if names else str(cluster))
    return "By cluster: " + "; ".join(f"{', '.join(own)} {key}" for key, own in numbers.items())
