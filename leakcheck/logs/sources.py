"""Finds the logs in files, folders and addresses, and hands each to its reader."""

import glob
import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from leakcheck.discovery import instances_in
from leakcheck.errors import InputError, unknown
from leakcheck.logs.ledger import Ledger
from leakcheck.logs.readers import mlflow_server, tables
from leakcheck.logs.readers.reader import Reader
from leakcheck.paths import MLFLOW_TRASH
from leakcheck.progress import announce
from leakcheck.wording import counted, is_url, listed

FORMATS = "MLflow, Optuna, TensorBoard, Weights & Biases, Hugging Face Trainer, Lightning, CSV and JSON Lines"
NEVER_LOGS = ("node_modules", "site-packages", "__pycache__", "mlartifacts")
LOG_FOLDERS = {"mlruns", "wandb", "lightning_logs", "runs", "logs", "tb_logs", "tensorboard"}


def read_logs(sources: Sequence[str], named: Sequence[str]) -> Ledger:
    ledger = Ledger(named)
    paths = [path for source in sources if not mlflow_server.claims(source) for path in _paths(source)]
    for address in filter(mlflow_server.claims, sources):
        mlflow_server.read(address, ledger)
    found: dict[Path, tuple[Path, Reader | None]] = {}
    for path in paths:
        logs = list(_search(path, ledger)) if path.is_dir() else [(path, reader_of(path))]
        if not logs:
            raise InputError(f"no experiment log in {path}. leakcheck reads {FORMATS}; name a table to have it read.")
        for log, reader in logs:
            found.setdefault(log.resolve(), (log, reader))
    # Stores come first, since an export repeats only part of one.
    for path, reader in sorted(found.values(), key=lambda each: each[1] is None):
        announce(f"Reading {path}")
        ledger.files.append(path)
        (reader.read if reader else tables.read)(path, ledger)
    if not ledger.runs:
        cause = "nothing whole could be read from" if ledger.damaged else "there are no runs in"
        raise InputError(f"{cause} {listed(sources)}. leakcheck reads {FORMATS}.")
    return ledger


def _paths(source: str) -> list[Path]:
    """A path may be a pattern, or be written as a tracking URI."""
    if source.startswith("file:"):
        source = url2pathname(urlsplit(source).path)
    elif is_url(source) and not source.startswith("sqlite:///"):
        raise InputError(
            f"cannot read a {source.partition(':')[0]} address. Give a path, or an MLflow server's http(s) address."
        )
    path = Path(source.removeprefix("sqlite:///")).expanduser()
    paths = [path] if source and path.exists() else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    if not source or not paths:
        raise unknown("file or folder", source, sorted(map(str, path.parent.glob("[!.]*"))))
    for each in paths:
        if not each.is_dir() and not each.is_file():
            raise InputError(f"{each} is not a regular file. Save the log to a file first.")
    return paths


@cache
def _readers() -> list[Reader]:
    return list(instances_in("leakcheck.logs.readers", Reader))


def reader_of(path: Path) -> Reader | None:
    return next((reader for reader in _readers() if reader.claims(path)), None)


def _search(root: Path, ledger: Ledger) -> Iterator[tuple[Path, Reader | None]]:
    """Each log below a folder, with its reader, or None for a plain table."""
    passed_over, links = [], []
    visited: set[Path] = set()
    for above, folders, names in os.walk(root, onerror=_raise, followlinks=True):
        folder = Path(above)
        visited.add(folder.resolve())
        files = [path for name in sorted(names) if not name.startswith(".") and (path := folder / name).is_file()]
        readers = {path: reader_of(path) for path in files}
        if owners := [(path, reader) for path, reader in readers.items() if reader and reader.owns_folder]:
            folders.clear()
            yield from owners
            continue
        below = [folder / name for name in sorted(folders) if _may_hold_logs(folder / name)]
        # Most links lead to datasets, which are slow to search and not always readable.
        outward = [each for each in below if _leads_out(each, root, visited)]
        links += [str(each) for each in outward if each.name not in LOG_FOLDERS]
        folders[:] = [
            each.name for each in below if not each.is_symlink() or (each in outward and each.name in LOG_FOLDERS)
        ]
        for path, reader in readers.items():
            is_table = path.suffix.lower() in tables.SUFFIXES
            if reader or (is_table and tables.looks_like_log(path, ledger)):
                yield path, reader
            elif is_table and path.suffix.lower() != ".json":
                passed_over.append(str(path))
    if passed_over:
        ledger.remark(
            f"Passed over {counted(len(passed_over), 'table')} with no recognised score: {listed(passed_over)}."
        )
    if links:
        ledger.remark(f"Links to other folders were not followed: {listed(links)}. Name those that hold logs.")


def _leads_out(folder: Path, root: Path, visited: set[Path]) -> bool:
    """Whether it is a link to a folder that the search would not otherwise reach."""
    return (
        folder.is_symlink() and folder.resolve() not in visited and not folder.resolve().is_relative_to(root.resolve())
    )


def _may_hold_logs(folder: Path) -> bool:
    is_hidden = folder.name.startswith(".") and folder.name != MLFLOW_TRASH
    is_artifacts = folder.name == "artifacts" and "mlruns" in folder.parts
    return not (is_hidden or is_artifacts or folder.name in NEVER_LOGS or (folder / "pyvenv.cfg").exists())


def _raise(error: OSError) -> None:
    raise error
