"""Writes files whole or not at all, and never over an input."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from leakcheck.errors import InputError
from leakcheck.wording import is_url


def local_path(given: str | os.PathLike[str]) -> Path:
    """A path that the user gave. Path alone would make folders of `s3://bucket/` and of `~/`."""
    if is_url(given):
        raise InputError(f"{given} is an address, and only data and logs can be at one. Give a local path.")
    return Path(given).expanduser()


@contextmanager
def atomically(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path, which becomes `path` if the block succeeds."""
    final = local_path(path)
    if final.exists() and not final.is_file() and not final.is_dir():
        yield final  # a pipe or a device cannot be replaced
        return
    final = final.resolve()
    scratch = final.with_name(f".{final.name}.{os.getpid()}.tmp")
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            if final.is_file():
                shutil.copymode(final, scratch)
            scratch.replace(final)
        finally:
            scratch.unlink(missing_ok=True)
    except Exception as error:
        number = system_error(error)
        if isinstance(error, InputError) or not (number or isinstance(error, OSError)):
            raise
        raise InputError(f"cannot write {path}: {os.strerror(number) if number else error}") from error


def system_error(error: Exception) -> int | None:
    """The operating system's number for an error. Polars gives it only in its message."""
    if isinstance(error, OSError) and error.errno:
        return error.errno
    return int(match[1]) if (match := re.search(r"\(os error (\d+)\)", str(error))) else None


def write_text(path: str | os.PathLike[str], text: str, inputs: Iterable[Path] = ()) -> None:
    protect(path, inputs)
    with atomically(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="replace", newline="\n")


def protect(path: str | os.PathLike[str], inputs: Iterable[Path]) -> None:
    """Refuse to write to a file that was read, under whatever name."""
    output = local_path(path)
    if output.exists() and any(each.exists() and each.samefile(output) for each in inputs if not is_url(each)):
        raise InputError(f"{path} is an input, and inputs are never written to. Choose another name.")
