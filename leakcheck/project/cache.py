"""Remembers which checks passed, so that the hook skips them until something changes."""

import sys
from contextlib import suppress
from hashlib import file_digest, sha256
from pathlib import Path

from leakcheck.paths import files_in, is_address, matches_of
from leakcheck.project.check import LOG, Check
from leakcheck.version import __version__

FOLDER = ".leakcheck_cache"
MOST_HASHED_BYTES = 64 * 2**20


class PassRecord:
    """The record that one check passed on its files as they are now."""

    def __init__(self, check: Check, project: Path) -> None:
        self._check = check
        self._path = project / FOLDER / _digest([check.kind.key, check.title, check.paths])
        self._state = _state(check)

    def is_recorded(self) -> bool:
        try:
            return self._path.read_bytes().decode("ascii", "replace") == self._state
        except OSError:
            return False

    def record(self) -> None:
        """Not if a file changed during the audit. A cache that cannot be written only costs time."""
        if self._state is not None and self._state == _state(self._check):
            with suppress(OSError):
                self._path.parent.mkdir(exist_ok=True)
                (self._path.parent / ".gitignore").write_text("*\n")
                self._path.write_text(self._state)


def _state(check: Check) -> str | None:
    """A digest of all that the result depends on. None where that is more than files: a server, or listed images."""
    arguments = list(filter(None, [*check.paths, *check.side_files, check.options.get("baseline")]))
    if any(map(is_address, arguments)) or "image" in check.options or "update_baseline" in check.options:
        return None
    named = [path for each in arguments for path in matches_of(each)]
    beside = [each for path in named for each in _read_with_log(path)] if check.kind is LOG else []
    try:
        stamps = _stamps([file for path in (*named, *beside) for file in files_in(path) if file.is_file()])
    except OSError:
        return None
    # pre-commit makes a new environment for each revision of the hook, and for each rule plugin.
    return _digest([__version__, sys.prefix, sorted(check.options.items()), stamps])


def _read_with_log(path: Path) -> list[Path]:
    """What a reader may open beside a log file: SQLite's latest writes, and a run's settings and results."""
    if path.is_dir():
        return []
    return [Path(f"{path}-wal"), *sorted(path.parent.glob("*.yaml")), *sorted(path.parent.glob("*.json"))]


def _stamps(files: list[Path]) -> list[object]:
    """The files' hashes if they are quick to read, or else their sizes and times. Copying tools cannot fake ctime."""
    stats = [file.stat() for file in files]
    if sum(stat.st_size for stat in stats) <= MOST_HASHED_BYTES:
        return [(str(file), _content(file)) for file in files]
    return [
        (str(file), each.st_size, each.st_mtime_ns, each.st_ctime_ns) for file, each in zip(files, stats, strict=True)
    ]


def _content(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def _digest(value: object) -> str:
    return sha256(ascii(value).encode()).hexdigest()
