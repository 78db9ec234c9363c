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
from leakcheck.execution.threads import ahead, in_threads

THREADS = 2  # each holds a chunk, so more would outgrow the budget


class Spilling(Local):
    def __init__(self, chunk_bytes: int) -> None:
        super().__init__(chunk_bytes)
        self._folder: TemporaryDirectory[str] | None = None
        self._numbers = itertools.count()

    def run(self, tasks: Iterable[Task]) -> Iterator[Any]:
        return in_threads(_perform, tasks, THREADS)

    def exchange(self, tasks: Sequence[Task], resolve: Callable[[pl.DataFrame], Result]) -> Iterator[Result]:
        results = self.run(tasks)
        first = next(results)
        count = bucket_count(int(first.estimated_size()) * len(tasks), self.chunk_bytes)
        buckets = [_Bucket(self._new_path()) for _ in range(count)]
        for keyed in ahead(_gathered(itertools.chain([first], results), self.chunk_bytes)):
            for bucket, piece in zip(buckets, dealt(keyed, count), strict=True):
                if len(piece):
                    bucket.append(piece)
        return in_threads(lambda bucket: resolve(pl.concat([first.clear(), *bucket.drain()])), buckets, THREADS)

    def clear(self) -> None:
        if self._folder:
            self._folder.cleanup()
        self._folder = None

    def _store(self, frame: pl.DataFrame) -> Path:
        path = self._new_path()
        frame.write_ipc(path)
        return path

    def _new_path(self) -> Path:
        self._folder = self._folder or TemporaryDirectory(prefix="leakcheck-", ignore_cleanup_errors=True)
        return Path(self._folder.name, f"{next(self._numbers)}.arrow")


def _perform(task: Task) -> Any:
    """The chunk is mapped, so only the pages that the task touches are read."""
    import pyarrow

    with pyarrow.memory_map(str(task.chunk.handle)) as file:
        columns = pyarrow.ipc.open_file(file).read_all().select(list(task.columns))
    return task.function(pl.DataFrame(pl.from_arrow(columns, rechunk=False)), task.argument)


def _gathered(frames: Iterable[pl.DataFrame], size: int) -> Iterator[pl.DataFrame]:
    """Joined up to about this many bytes, or there would be a write for every chunk in every bucket."""
    waiting, held = [], 0
    for frame in frames:
        waiting.append(frame)
        if (held := held + int(frame.estimated_size())) >= size:
            yield pl.concat(waiting)
            waiting, held = [], 0
    if waiting:
        yield pl.concat(waiting)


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
