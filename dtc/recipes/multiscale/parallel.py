"""Use several cores without PyTorch's own threads.

Those spin while they wait for each other, so a fit made of many small operations slows a
hundredfold when another program wants the same cores. Threads that each take a whole piece of work
sleep instead, and the result does not depend on how many there are.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_WORKERS = 8  # each holds a batch's features, and more gain little under Python's lock

_current = threading.local()


@contextmanager
def own_threads() -> Iterator[None]:
    """Run PyTorch on one thread, and give the threads that it was allowed to `spread`."""
    allowed = torch.get_num_threads()
    if allowed == 1:
        yield
        return
    torch.set_num_threads(1)
    try:
        with ThreadPoolExecutor(
            min(allowed, MOST_WORKERS), initializer=torch.set_num_threads, initargs=(1,)
        ) as _current.pool:
            yield
    finally:
        _current.pool = None
        torch.set_num_threads(allowed)


def spread(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`function` of each item, side by side within `own_threads`, and without gradients."""
    pool = getattr(_current, "pool", None)
    return list((pool.map if pool else map)(torch.no_grad()(function), items))
