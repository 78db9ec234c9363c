"""The seam between what is computed and where."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import polars as pl

Result = TypeVar("Result")
KEY = "__key__"


@dataclass(frozen=True)
class Task:
    """One kept chunk, the columns to read from it, and what to do with them."""

    chunk: Any
    columns: Sequence[str]
    function: Callable[[pl.DataFrame], Any]


class Executor(ABC):
    def __init__(self, chunk_bytes: int) -> None:
        self.chunk_bytes = chunk_bytes

    @abstractmethod
    def keep(self, chunk: pl.DataFrame) -> Any:
        """Store a chunk, and return the handle by which tasks name it."""

    @abstractmethod
    def run(self, tasks: Iterable[Task]) -> Iterator[Any]:
        """The tasks' results, in order."""

    @abstractmethod
    def exchange(self, tasks: Sequence[Task], resolve: Callable[[pl.DataFrame], Result]) -> Iterator[Result]:
        """Each task yields a frame with a KEY column. Resolve buckets that hold all entries of a key, in task order."""

    @abstractmethod
    def clear(self) -> None:
        """Forget every chunk."""
