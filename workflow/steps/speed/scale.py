"""How the default recipe grows with the number of series and with their length."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from dtc.estimator import DTC
from workflow.study.speed.ours import our_clusterer
from workflow.study.speed.rows import Row, row, writes_rows
from workflow.study.speed.simulated import three_shapes
from workflow.study.speed.timing import capped_runs, timed, warm_up

SHAPES = ((10_000, 128), (100_000, 128), (1000, 2000), (1000, 20_000))


@writes_rows
def run(estimator: dict[str, Any], repeats: int) -> Iterator[Row]:
    multiscale = our_clusterer(estimator)
    warm_up(multiscale)
    series = three_shapes(1000, 500)
    predict = partial(DTC(3, **estimator).fit(series).predict, series[:1])
    yield row(
        "default recipe: label one series of 500", [timed(predict) for _ in range(10 * repeats)]
    )
    for count, length in SHAPES:
        runs = capped_runs(multiscale, three_shapes(count, length)[:, None], 3, range(repeats))
        yield row(f"default recipe: simulated {count:,} × {length:,}", runs)
