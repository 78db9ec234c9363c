"""The executor for data that does not fit in memory: chunks and keys wait in a temporary folder."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from leakcheck.execution.buckets import bucket_count, dealt
from leakcheck.execution.executor import Result, Task
from leakcheck.execution.local import Local
from leakcheck.execution.threads import in_threads

THREADS = 2  # each holds a chunk, so more would outgrow the budget


class Spilling(Local):
    def __init__(self, chunk_bytes: int) -> None:
        super().__init__(chunk_bytes)
        self._folder: TemporaryDirectory[str] | None = None
        self._numbers = itertools.count()

    def run(self, tasks: Iterable[Task]) -> Iterator[Any]:
        return in_threads(
            lambda task: task.function(pl.read_ipc(task.chunk.handle, columns=list(task.columns))), tasks, THREADS
        )

    def exchange(self, tasks: Sequence[Task], resolve: Callable[[pl.DataFrame], Result]) -> Iterator[Result]:
        buckets: list[_Bucket] = []
        for keyed in self.run(tasks):
            if not buckets:
                empty = keyed.clear()
                count = bucket_count(int(keyed.estimated_size()) * len(tasks), self.chunk_bytes)
                buckets = [_Bucket(self._new_path()) for _ in range(count)]
            for bucket, piece in zip(buckets, dealt(keyed, len(buckets)), strict=True):
                if len(piece):
                    bucket.append(piece)
        for bucket in buckets:
            yield resolve(pl.concat([empty, *bucket.drain()]))

    def clear(self) -> None:
        if self._folder:
            self._folder.cleanup()
        self._folder = None

    def _store(self, frame: pl.DataFrame) -> Path:
        path = self._new_path()
        frame.write_ipc(path)
        return path

    def _new_path(self) -> Path:
        self._folder = self._folder or TemporaryDirectory(prefix="leakcheck-")
        return Path(self._folder.name, f"{next(self._numbers)}.arrow")


class _Bucket:
    """Frames laid end to end in one file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lengths: list[int] = []
        path.touch()

    def append(self, piece: pl.DataFrame) -> None:
        with self._path.open("ab") as file:
            self._lengths.append(file.write(piece.write_ipc(None).getbuffer()))

    def drain(self) -> list[pl.DataFrame]:
        with self._path.open("rb") as file:
            pieces = [pl.read_ipc(file.read(length)) for length in self._lengths]
        self._path.unlink()
        return pieces
