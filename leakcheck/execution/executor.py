"""The seam between what is computed and where."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import polars as pl

Item = TypeVar("Item")
Result = TypeVar("Result")
Shared = TypeVar("Shared")
Keep = Callable[[pl.DataFrame], None]
KEY = "__key__"
ROW = "__row__"  # every chunk has this column: the row's position in the whole table


@dataclass(frozen=True)
class Chunk:
    """The rows from `start` up to `end`, wherever the executor keeps them."""

    handle: Any
    start: int
    end: int


@dataclass(frozen=True)
class Task:
    """One kept chunk, the columns to read from it, and what to do with them. Many tasks share one function."""

    chunk: Chunk
    columns: Sequence[str]
    function: Callable[[pl.DataFrame, Any], Any]
    argument: Any


class Executor(ABC):
    piece_bytes: int | None = None  # how much input to give each reader, where several can read at once

    def __init__(self, chunk_bytes: int) -> None:
        self.chunk_bytes = chunk_bytes

    @abstractmethod
    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Like `map`, where the data is read."""

    @abstractmethod
    def load(
        self, read: Callable[[Shared, Item, Keep], Result], shared: Shared, shares: Sequence[Item]
    ) -> tuple[list[Chunk], list[Result]]:
        """Call `read` on each share of the input. The frames that it keeps become chunks, with their rows numbered."""

    @abstractmethod
    def run(self, tasks: Iterable[Task]) -> Iterator[Any]:
        """The tasks' results, in order."""

    @abstractmethod
    def exchange(self, tasks: Sequence[Task], resolve: Callable[[pl.DataFrame], Result]) -> Iterator[Result]:
        """Each task yields a frame with a KEY column. Resolve buckets that hold all entries of a key, in task order."""

    @abstractmethod
    def clear(self) -> None:
        """Forget every chunk."""
