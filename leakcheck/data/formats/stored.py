"""The bytes of one table, whether they lie in a plain file, a compressed one or a zip archive."""

import bz2
import gzip
import io
import lzma
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from leakcheck.data.formats.limits import MEGABYTE, require_modest_expansion
from leakcheck.wording import is_url, without_secrets

SAMPLED_BYTES = 2**19  # of a packed file, to judge how far it expands


def _open_zstd(file: IO[bytes]) -> Any:
    import pyarrow

    return pyarrow.CompressedInputStream(file, "zstd")


UNPACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\x28\xb5\x2f\xfd": _open_zstd,
    b"\xfd7zXZ\0": lzma.open,
    **dict.fromkeys((b"BZh%d1AY&SY" % level for level in range(1, 10)), bz2.open),
}
PACKED_SUFFIXES = {".gz", ".gzip", ".zst", ".zstd", ".xz", ".bz2", ".zip"}


def unpacked_name(path: Path) -> Path:
    """train.csv for train.csv.gz."""
    return path.with_suffix("") if path.suffix.lower() in PACKED_SUFFIXES else path


def public(path: Path) -> Path:
    """A path whose name says what the file is: an address loses its signature."""
    return Path(without_secrets(str(path))) if is_url(path) else path


@dataclass(frozen=True)
class Stored:
    path: Path
    member: zipfile.ZipInfo | None = None
    is_alone: bool = True  # no other table shares the archive
    folder: Path = field(default_factory=Path.cwd)  # that `path` starts from; a worker may be elsewhere

    @property
    def name(self) -> str:
        path = without_secrets(str(self.path))
        return f"{path}/{self.member.filename}" if self.member and not self.is_alone else path

    @property
    def suffix(self) -> str:
        """That of the table itself."""
        return unpacked_name(Path(self.member.filename) if self.member else public(self.path)).suffix.lower()

    @property
    def is_packed(self) -> bool:
        return bool(self.member or self._unpacker)

    @property
    def is_seekable(self) -> bool:
        return not self.is_packed and not is_url(self.path)

    @cached_property
    def size(self) -> int:
        """The size once unpacked: for a compressed file, an estimate from its start."""
        if self.member:
            require_modest_expansion(self.name, self.member.compress_size, self.member.file_size)
            return self.member.file_size
        size = self._location.stat().st_size or self._counted_bytes()
        if not self._unpacker:
            return size
        with self._unpacked() as stream:
            while stream.packed < SAMPLED_BYTES and stream.read(MEGABYTE):
                pass
            return size * stream.unpacked // max(stream.packed, 1)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with ExitStack() as stack:
            if self.member:
                archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(self._location.open("rb"))))
                yield stack.enter_context(archive.open(self.member))
            elif self._unpacker:
                yield io.BufferedReader(stack.enter_context(self._unpacked()))
            else:
                yield stack.enter_context(self._location.open("rb"))

    def start(self, size: int) -> bytes:
        with self.open() as file:
            return file.read(size)

    def seekable(self) -> Path | IO[bytes]:
        """For formats that are not read from start to end. A copy has no name, so it cannot be left behind."""
        if self.is_seekable:
            return self._location
        copy = TemporaryFile()  # noqa: SIM115
        with self.open() as file:
            shutil.copyfileobj(file, copy)
        copy.seek(0)
        return copy

    def _counted_bytes(self) -> int:
        """For servers that do not state a length."""
        with self._location.open("rb") as file:
            return sum(map(len, iter(partial(file.read, MEGABYTE), b"")))

    @property
    def _location(self) -> Path:
        return self.path if is_url(self.path) else self.folder / self.path

    @cached_property
    def _unpacker(self) -> Callable[[IO[bytes]], Any] | None:
        with self._location.open("rb") as file:
            start = file.read(max(map(len, UNPACKERS)))
        return next((unpacker for mark, unpacker in UNPACKERS.items() if start.startswith(mark)), None)

    @contextmanager
    def _unpacked(self) -> Iterator["_Measured"]:
        assert self._unpacker
        with self._location.open("rb") as file, self._unpacker(file) as stream:
            yield _Measured(self.name, file, stream)


class _Measured(io.RawIOBase):
    """An unpacking stream that stops at the limit of expansion."""

    def __init__(self, name: str, file: IO[bytes], stream: IO[bytes]) -> None:
        self._name, self._file, self._stream = name, file, stream
        self.packed = self.unpacked = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read(min(len(buffer), MEGABYTE))
        buffer[: len(data)] = data
        self.packed, self.unpacked = self._file.tell(), self.unpacked + len(data)
        require_modest_expansion(self._name, self.packed, self.unpacked)
        return len(data)
