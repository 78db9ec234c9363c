"""Paths as users write them: perhaps a pattern or a folder, and perhaps after a split's name."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from leakcheck.wording import is_url, without_secrets

PREFIX = re.compile(r"[\w-]+=(?=.)|sqlite:///|file:(?!//)")
MLFLOW_TRASH = ".trash"


def parted(argument: str, folder: Path = Path()) -> tuple[str, str]:
    """`train=a.csv` as its prefix and its path, unless a file in `folder` has just that name."""
    match = None if os.path.lexists(folder / argument) else PREFIX.match(argument)
    return (match[0], argument[match.end() :]) if match else ("", argument)


def is_address(argument: str) -> bool:
    return is_url(parted(argument)[1])


def title_of(arguments: Iterable[str]) -> str:
    """The arguments on one line, less the password that an address may hold."""
    return " ".join(map(without_secrets, arguments))


def moved(argument: str, source: Path, target: Path) -> str:
    """An argument that holds in the folder `source`, as it is written in the folder `target`.

    An address stays as it is, less any password.
    """
    prefix, path = parted(argument, source)
    if is_url(path):
        return title_of([argument])
    return prefix + relative(source / Path(path).expanduser(), target)


def relative(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path, folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return path.absolute().as_posix()


def matches_of(argument: str) -> list[Path]:
    """The files and folders that an argument names."""
    path = Path(parted(argument)[1]).expanduser()
    return [path] if path.exists() else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207


def files_in(path: Path) -> Iterator[Path]:
    """A file, or the files below a folder. No reader looks into hidden folders, except MLflow's bin."""
    if not path.is_dir():
        yield path
    for above, folders, names in os.walk(path, followlinks=True):
        folders[:] = sorted(name for name in folders if not name.startswith(".") or name == MLFLOW_TRASH)
        yield from (Path(above, name) for name in sorted(names))


def repository_root() -> Path:
    """The top of the git checkout that leakcheck runs in, or else the working folder."""
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
