"""The executor for data that fits in memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import polars as pl

from leakcheck.execution.executor import Result, Task
from leakcheck.execution.local import Local
from leakcheck.execution.threads import in_threads

FEW_CHUNKS, SLIGHT_BYTES = 4, 2**22  # for less, threads cost more than they save


class InMemory(Local):
    def run(self, tasks: Iterable[Task]) -> Iterator[Any]:
        due = list(tasks)
        is_slight = len(due) <= FEW_CHUNKS and sum(each.chunk.handle.estimated_size() for each in due) < SLIGHT_BYTES
        return map(_perform, due) if is_slight else in_threads(_perform, due, pl.thread_pool_size())

    def exchange(self, tasks: Sequence[Task], resolve: Callable[[pl.DataFrame], Result]) -> Iterator[Result]:
        yield resolve(pl.concat(self.run(tasks)))

    def clear(self) -> None:
        """The table holds the only references to its chunks."""

    def _store(self, frame: pl.DataFrame) -> pl.DataFrame:
        return frame


def _perform(task: Task) -> Any:
    return task.function(task.chunk.handle[list(task.columns)], task.argument)
