"""MLflow's file store: mlruns/<experiment>/<run>/."""

import os
from collections.abc import Iterator
from pathlib import Path

from leakcheck.logs.ledger import Ledger, Run
from leakcheck.logs.readers import mlflow
from leakcheck.logs.readers.reader import Reader, read_yaml
from leakcheck.logs.values import seconds

META = "meta.yaml"
RUNNING = "1"


def claims(path: Path) -> bool:
    if path.name != META:
        return False
    return (
        any((path.parent / part).is_dir() for part in ("metrics", "params")) and b"model_id:" not in path.read_bytes()
    )


def read(path: Path, ledger: Ledger) -> None:
    folder, meta = path.parent, read_yaml(path)
    experiment = folder.absolute().parent
    if "start_time" not in meta:
        ledger.cut_short(path)
    id = meta.get("run_id") or meta.get("run_uuid") or folder.name
    if id in ledger.by_id:
        return
    about = read_yaml(experiment / META) if (experiment / META).is_file() else {}
    run = ledger.add(Run(id, meta.get("run_name") or id, about.get("name", experiment.name), str(folder)))
    run.started, run.running = seconds(meta.get("start_time")), meta.get("status") == RUNNING
    run.deleted = "deleted" in (meta.get("lifecycle_stage"), about.get("lifecycle_stage"))
    run.params = dict(_texts(folder / "params"))
    for key, value in _texts(folder / "tags"):
        mlflow.tag(run, key, value)
    for metric, text in _texts(folder / "metrics"):
        if not _log_lines(run, metric, text):
            ledger.cut_short(folder / "metrics" / metric)
    for link in map(read_yaml, folder.glob(f"inputs/*/{META}")):
        source = experiment / "datasets" / Path(link.get("source_id", "")).name / META
        if source.is_file() and "digest" in (record := read_yaml(source)):
            run.datasets.append(mlflow.dataset(link.get("tags", {}).get(mlflow.CONTEXT), record))


def _texts(folder: Path, prefix: str = "") -> Iterator[tuple[str, str]]:
    """Each file's key and content. A key with a slash is a subfolder."""
    if not folder.is_dir():
        return
    for entry in sorted(os.scandir(folder), key=lambda each: each.name):
        if entry.is_dir(follow_symlinks=False):
            yield from _texts(Path(entry), f"{prefix}{entry.name}/")
        elif entry.is_file() and not entry.name.startswith("."):
            yield prefix + entry.name, Path(entry).read_bytes().decode(errors="replace")


def _log_lines(run: Run, metric: str, text: str) -> bool:
    """Log lines of `timestamp value [step]`, and say whether all were whole."""
    *lines, unfinished = text.split("\n")
    try:
        for line in filter(str.strip, lines):
            time, value, *step = line.split()
            run.log(metric, float(value), int(step[0]) if step else 0, int(time) / 1000)
    except ValueError:
        return False
    return not unfinished


READER = Reader(claims, read, owns_folder=True)
