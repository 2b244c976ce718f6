"""`dtc cluster`. Heavy modules load late, so that `--help` and a bad file answer at once."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dtc.cli.options import (
    FILE_HELP,
    add_count,
    add_device,
    add_layout,
    add_output,
    add_seed,
    add_times,
    positive,
    take_layout,
)
from dtc.cli.running import finish, read, say_what_changed, stage
from dtc.errors import InputError, naming
from dtc.folders import SUGGESTIONS, Run, check_folder
from dtc.recipes import LIKENESSES, METRIC_NAMES, RECIPES

RECIPE_HELP = "multiscale in general (default), paper for DTC as published, transient for events"
BY_HELP = "what alike means (default: noticed from the data); groupings.csv names others to try"


def add_parser(commands: Any) -> None:
    command = commands.add_parser(
        "cluster",
        help="cluster the series in a file, and show why",
        description="Cluster the series in FILE. Writes labels.csv, groupings.csv, unusual.csv, "
        "suggestions.csv, model.dtc and report.html.",
        usage="dtc cluster FILE... [-k K] --out DIR [options]",
    )
    add = command.add_argument
    add("files", type=Path, nargs="+", metavar="FILE", help=FILE_HELP)
    add_count(command, "clusters")
    add("--recipe", type=str.lower, choices=RECIPES, default="multiscale", help=RECIPE_HELP)
    add("--by", type=str.lower, choices=LIKENESSES, default="auto", help=BY_HELP)
    add("--examples", type=Path, metavar="FILE", help=f"id,name rows to follow: see {SUGGESTIONS}")
    add("--normalize", action="store_true", help="ignore each series' level and amplitude")
    add_seed(command)
    add = command.add_argument_group(
        "paper recipe", argument_default=argparse.SUPPRESS
    ).add_argument
    add("--metric", type=str.upper, choices=METRIC_NAMES, help="the distance (default: CID)")
    add("--pool", type=positive, metavar="P", help="the pool size")
    add_output(command)
    add_device(command)
    add_times(command)
    add_layout(command)
    command.set_defaults(run=run)


def run(
    files: list[Path], out: Path, examples: Path | None, words: Sequence[str], **parameters: Any
) -> None:
    """`words` are the arguments as typed, and `parameters` those of `Layout` and of `DTC`."""
    from dtc.data.alignment import comparable
    from dtc.data.tables.answers import read_examples

    layout = take_layout(parameters)
    if parameters["recipe"] != "paper" and parameters.keys() & {"metric", "pool"}:
        raise InputError("--metric and --pool need --recipe paper")
    if parameters["recipe"] != "multiscale" and (examples or parameters["by"] != "auto"):
        raise InputError("--by and --examples need --recipe multiscale")
    # The suggestions are meant to be filled in and passed back, and their answers are kept.
    others = [examples] if examples and examples.name != SUGGESTIONS else []
    check_folder(out, Run.CLUSTERS, [*files, *others])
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
    with naming(given.source), stage(f"Clustering with the {parameters['recipe']} recipe"):
        from dtc.clusterer import Clusterer
        from dtc.report.clusters_result import ClustersResult
        from dtc.report.explanation import Explanation

        model = Clusterer(**parameters)
        found = Explanation(model, dataset, model.fit_encode(dataset, answers))
    finish(ClustersResult(found, without_guidance(words)), out)


def without_guidance(words: Sequence[str]) -> list[str]:
    """The command, to which the page adds a `--by` or `--examples` of the reader's choice."""
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--by")
    parser.add_argument("--examples")
    return ["dtc", *parser.parse_known_args(words)[1]]
