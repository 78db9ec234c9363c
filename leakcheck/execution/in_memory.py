"""The executor for data that fits in memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import polars as pl

from leakcheck.execution.executor import Result, Task
from leakcheck.execution.local import Local
from leakcheck.execution.threads import in_threads


class InMemory(Local):
    def run(self, tasks: Iterable[Task]) -> Iterator[Any]:
        return in_threads(
            lambda task: task.function(task.chunk.handle[list(task.columns)], task.argument),
            tasks,
            pl.thread_pool_size(),
        )

    def exchange(self, tasks: Sequence[Task], resolve: Callable[[pl.DataFrame], Result]) -> Iterator[Result]:
        yield resolve(pl.concat(self.run(tasks)))

    def clear(self) -> None:
        """The table holds the only references to its chunks."""

    def _store(self, frame: pl.DataFrame) -> pl.DataFrame:
        return frame
