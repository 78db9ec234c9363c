"""Polars and NumPy release the interpreter lock, so threads use every core."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_threads(function: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """Like `map`, with at most `threads` items in hand at a time."""
    with ThreadPoolExecutor(threads) as pool:
        yield from map(Future.result, started_early((pool.submit(function, item) for item in items), threads))


def started_early(futures: Iterable[Item], count: int) -> Iterator[Item]:
    """The same futures, with this many under way at a time, so that results do not pile up."""
    running: deque[Item] = deque()
    for future in futures:
        running.append(future)
        if len(running) >= count:
            yield running.popleft()
    while running:
        yield running.popleft()


def ahead(items: Iterator[Item]) -> Iterator[Item]:
    """The same items, each made in another thread while the one before it is used."""
    with ThreadPoolExecutor(1) as pool:
        context = copy_context()  # so that progress is still heard

        def take_one() -> list[Item]:
            return context.run(lambda: list(islice(items, 1)))

        coming = pool.submit(take_one)
        while made := coming.result():
            coming = pool.submit(take_one)
            yield made.pop()
