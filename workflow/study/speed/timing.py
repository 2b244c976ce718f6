"""Timed runs that can be stopped, even inside compiled code."""

import multiprocessing
import resource
import signal
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from dtc.errors import DTCError

ENOUGH_SECONDS = 1  # a run this long varies little, and is not worth repeating

Clusterer = Callable[[np.ndarray, int, int], np.ndarray]  # series, n_clusters, seed -> labels


class Run(NamedTuple):
    result: Any
    seconds: float  # CPU time, which other jobs disturb less than clock time
    peak_mb: float


def timed(call: Callable[[], Any], clock: Callable[[], float] = time.process_time) -> Run:
    start, result = clock(), call()
    return Run(result, clock() - start, peak_mb(resource.getrusage(resource.RUSAGE_SELF)))


def time_only(function: Callable[..., object], *arguments: object) -> Run:
    """For results that are too large to keep for every repeat."""
    return timed(partial(function, *arguments))._replace(result=None)


def peak_mb(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def warm_up(clusterer: Clusterer) -> None:
    """Pay for imports and compilation before any clock starts."""
    clusterer(np.random.default_rng(0).normal(size=(12, 1, 24)), 2, 0)


def capped_runs(
    clusterer: Clusterer,
    series: np.ndarray,
    n_clusters: int,
    seeds: Sequence[int],
    cap: float = 0,
    brief: bool = False,
) -> list[Run]:
    """One warm run per seed, in a process of its own. The list ends where a run passes `cap`.

    If `brief`, it also ends after the first long run.
    """

    def work() -> None:
        warm_up(clusterer)
        for seed in seeds:
            signal.setitimer(signal.ITIMER_PROF, cap)  # its signal ends the process; 0 is no cap
            run = timed(partial(clusterer, series, n_clusters, seed))
            signal.setitimer(signal.ITIMER_PROF, 0)
            sender.send(run)
            if brief and run.seconds > ENOUGH_SECONDS:
                return

    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    sender.close()
    runs = []
    with suppress(EOFError):
        while True:
            runs.append(receiver.recv())
    child.join()
    if child.exitcode not in (0, -signal.SIGPROF):
        raise DTCError(f"{clusterer.__name__} failed (exit status {child.exitcode})")
    return runs
