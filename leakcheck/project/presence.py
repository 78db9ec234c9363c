"""Explains data that a checkout does not hold: absent, or only a pointer of Git LFS or DVC."""

import glob
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path

from leakcheck.data.splits.names import split_of_path
from leakcheck.errors import InputError
from leakcheck.paths import files_in, is_address, matches_of, parted, relative
from leakcheck.project.check import DATASET, Check

LFS_START, LFS_MOST_BYTES = b"version https://git-lfs.github.com/spec/", 1024
DVC_SUFFIX = ".dvc"


class AbsentData(InputError):
    """The data exists somewhere, but not here."""


def require_present(check: Check) -> None:
    """A pointer could be read as a tiny table, and a folder that lacks its test file could pass."""
    for argument in _local(check):
        path = Path(parted(argument)[1]).expanduser()
        found = matches_of(argument)
        for each in [*found, *matches_of(f"{path}{DVC_SUFFIX}")]:
            _refuse_pointer(each, is_named=each == path)
        for folder in filter(Path.is_dir, found) if check.kind.key == DATASET.key else ():
            for file in files_in(folder):
                if split_of_path(file, folder):
                    _refuse_pointer(file)
        if not found and (cause := _why_absent(path)):
            raise AbsentData(f"{path} is absent. {cause}")


def explain_failure(check: Check) -> None:
    """After a reader has failed: raise the likelier cause, if any file is only a pointer."""
    for path in (path for argument in _local(check) for path in matches_of(argument)):
        for file in files_in(path):
            _refuse_pointer(file)


def _local(check: Check) -> Iterator[str]:
    return (each for each in (*check.paths, *check.side_files) if not is_address(each))


def _refuse_pointer(path: Path, is_named: bool = False) -> None:
    if path.suffix == DVC_SUFFIX:
        data = path.with_suffix("")
        if not data.exists():
            raise AbsentData(
                f"{data} is absent: only its DVC pointer is here. Run `dvc pull {shlex.quote(str(path))}`."
            )
        if is_named:
            raise InputError(f"{path} is a DVC pointer. Name the data itself, {data}.")
    elif path.is_file() and path.stat().st_size < LFS_MOST_BYTES and path.read_bytes().startswith(LFS_START):
        raise AbsentData(f"{path} is a Git LFS pointer, not the data. Run `git lfs pull`.")


def _why_absent(path: Path) -> str | None:
    """Nothing for what may be a typo: the reader then suggests a name."""
    whole = path.absolute()
    for each in (whole, *whole.parents):
        if each.name and not glob.has_magic(each.name) and _is_dvc_output(each):
            return "DVC manages it: run `dvc pull`."
    if _is_ignored(path):
        return "Git ignores it, so a fresh clone lacks it: download or generate it first."
    return None


def _is_dvc_output(path: Path) -> bool:
    """By a pointer beside it, or as the output of a stage in a pipeline above it."""
    if Path(f"{path}{DVC_SUFFIX}").is_file():
        return True
    locks = (lock for folder in path.parents if (lock := folder / "dvc.lock").is_file())
    return any(f" path: {relative(path, lock.parent)}\n" in lock.read_text("utf-8", "replace") for lock in locks)


def _is_ignored(path: Path) -> bool:
    try:
        return subprocess.run(["git", "check-ignore", "--quiet", "--", path], capture_output=True).returncode == 0
    except OSError:  # git is not installed
        return False
