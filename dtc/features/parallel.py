"""Use several cores without the linear algebra library's own threads.

Those spin while they wait for each other, so a fit made of many small operations slows a
hundredfold when another program wants the same cores. Threads that each take a whole piece of work
sleep instead, and the result does not depend on how many there are.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_WORKERS = 8  # each holds a batch's features, and more gain little under Python's lock

_current = threading.local()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def own_threads() -> Iterator[None]:
    """Run BLAS on one thread, and give the threads that it was allowed to `in_parallel`."""
    allowed = min((library["num_threads"] for library in _blas().info()), default=1)
    if allowed == 1:
        yield
        return
    try:
        with _blas().limit(limits=1), ThreadPoolExecutor(min(allowed, MOST_WORKERS)) as pool:
            _current.pool = pool
            yield
    finally:
        _current.pool = None


def in_parallel(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`function` of each item, side by side within `own_threads`."""
    pool = getattr(_current, "pool", None)
    return list((pool.map if pool else map)(function, items))
