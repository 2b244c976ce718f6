"""`dtc cluster`. The file is read before torch loads, so that a bad one fails early."""

import argparse
import logging
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from dtc.cli.options import (
    FILE_HELP,
    add_device,
    add_layout,
    add_output,
    add_times,
    positive,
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
from dtc.recipes import METRIC_NAMES, RECIPES

log = logging.getLogger(__name__)


def add_parser(commands: Any) -> None:
    command = commands.add_parser(
        "cluster",
        help="cluster the series in a file, and show why",
        description="Cluster the series in FILE. Writes labels.csv, unusual.csv, model.dtc and "
        "report.html.",
        usage="dtc cluster FILE... [-k K] --out DIR [options]",
    )
    add = command.add_argument
    add("files", type=Path, nargs="+", metavar="FILE", help=FILE_HELP)
    add(
        "-k",
        "--n-clusters",
        type=_clusters,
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


def run(files: list[Path], out: Path, **parameters: Any) -> None:
    """`parameters` are those of `Layout` and of `DTC`."""
    from dtc.data.alignment import comparable
    from dtc.report.clusters import write_labels, write_report, write_unusual

    layout = take_layout(parameters)
    if parameters["recipe"] != "paper" and parameters.keys() & {"metric", "pool"}:
        print("dtc: warning: --metric and --pool affect --recipe paper only", file=sys.stderr)
    targets = output_paths(out, (LABELS, UNUSUAL, MODEL, REPORT), *files)
    given = read(files, layout, fitting=True)
    with naming(given.source):
        if len(given) == 1 and not given.window:
            raise InputError(
                "one series cannot be clustered: cut it into many, as with --window 1d or "
                "--window 100, or find its regimes with dtc states"
            )
        dataset = comparable(given).dataset
        say_what_changed(given, dataset)
        with stage(f"Clustering with the {parameters['recipe']} recipe"):
            from dtc.estimator import DTC
            from dtc.report.explain import explain

            model = DTC(**parameters)
            latents = model.fit_transform(dataset)
        with stage("Checking stability and drawing the report"):
            explanation = explain(model, dataset, latents)

    with ExitStack() as together:  # no older output is replaced until all four are written
        labels, unusual, saved, report = (together.enter_context(atomic(path)) for path in targets)
        write_labels(labels, dataset.ids, explanation.probabilities)
        write_unusual(unusual, dataset.ids, model.scores_)
        model.save(saved)
        write_report(report, dataset, explanation)
    summarise(dataset, explanation.probabilities)
    log.info("Stability %.2f. %s", explanation.facts["stability"], explanation.facts["verdict"])
    if model.stability_ and len({*model.stability_.cluster_verdicts}) > 1:
        log.info("%s", _by_verdict(model.stability_.cluster_verdicts))
    log.info("Wrote %s, %s, %s and %s", *targets)


def _by_verdict(verdicts: tuple[str, ...]) -> str:
    """As in "By cluster: 0, 2 stable; 1 weak"."""
    numbers: dict[str, list[str]] = {}
    for cluster, verdict in enumerate(verdicts):
        numbers.setdefault(verdict, []).append(str(cluster))
    return "By cluster: " + "; ".join(f"{', '.join(own)} {key}" for key, own in numbers.items())


def _clusters(text: str) -> int | str:
    return "auto" if text.lower() == "auto" else positive(text)
