"""How the default recipe's time grows with the size of the data, and how fast it labels."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any

from threadpoolctl import threadpool_limits

from dtc.estimator import DTC
from workflow.study.speed.rows import Row, row, writes_rows
from workflow.study.speed.simulated import three_shapes
from workflow.study.speed.timing import Run, capped_runs, timed

SHAPES = ((10_000, 128), (100_000, 128), (1000, 2000), (1000, 20_000))
LABELLED = 100_000


def scale(estimator: dict[str, Any], repeats: int, **_: Any) -> Iterator[Row]:
    for count, steps in SHAPES:
        yield _fit(count, steps, estimator, repeats)


def length(estimator: dict[str, Any], repeats: int, **_: Any) -> Iterator[Row]:
    short, long = (_fit(20, steps, estimator, repeats) for steps in (100_000, 1_000_000))
    yield short
    yield long | {"case": f"{long['case']} ({long['ours_s'] / short['ours_s']:.1f}× the time)"}


def predict(estimator: dict[str, Any], repeats: int, **_: Any) -> Iterator[Row]:
    series = three_shapes(1000, 500)
    one = partial(DTC(3, **estimator).fit(series).predict, series[:1])
    yield row("predict: one series of 500", [timed(one) for _ in range(10 * repeats)])
    series = three_shapes(LABELLED, 96)
    many = partial(DTC(3, **estimator).fit(series[:5000]).predict, series)
    with threadpool_limits(2):
        runs: list[Run] = [timed(many, time.perf_counter) for _ in range(repeats)]
    rate = LABELLED / row("", runs)["ours_s"]
    yield row(f"predict: simulated {LABELLED:,} × 96, two threads ({rate:,.0f} a second)", runs)


def _fit(count: int, steps: int, estimator: dict[str, Any], repeats: int) -> Row:
    series, model = three_shapes(count, steps), DTC(3, **estimator)
    runs = capped_runs(lambda x, *_: model.fit(x).labels_, series, 3, range(repeats), brief=True)
    return row(f"default recipe: simulated {count:,} × {steps:,}", runs)


run = writes_rows(scale, length, predict)
