"""What every reader provides, and what several need."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from leakcheck.logs.ledger import Ledger
from leakcheck.logs.params import REPEAT_IN_NAME

DATE_FOLDER = re.compile(r"\d{4}-?\d\d-?\d\d")


@dataclass(frozen=True)
class Reader:
    claims: Callable[[Path], bool]  # whether a file is in this format
    read: Callable[[Path, Ledger], None]
    owns_folder: bool = False  # nothing else in the file's folder is a log


def start_of(path: Path, size: int) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def name_and_experiment(location: Path) -> tuple[str, str]:
    """For a run that only its place describes: runs/wide/seed-1 is wide/seed-1 in runs."""
    location = location if location.name not in ("", "..") else location.resolve()
    name, above = location.name, location.parent
    if REPEAT_IN_NAME.fullmatch(name) and above.name:
        name, above = f"{above.name}/{name}", above.parent
    if DATE_FOLDER.fullmatch(above.name):
        name, above = f"{above.name}/{name}", above.parent
    return name, str(above)


def flattened(record: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """{"test": {"acc": 1}} becomes {"test.acc": 1}."""
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= flattened(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def json_lines(path: Path, ledger: Ledger) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each whole object, with its line."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for line, text in enumerate(file, 1):
            try:
                record = json.loads(text)
            except ValueError:
                if text.strip():
                    ledger.cut_short(path)
                continue
            if isinstance(record, dict):
                yield line, record


def read_yaml(path: Path) -> dict[str, Any]:
    """A mapping with every value as text. Python tags are never acted on."""
    import yaml  # slow to import

    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        loaded = yaml.load(path.read_bytes(), loader)
    except yaml.YAMLError:
        return {}
    return loaded if isinstance(loaded, dict) else {}
