"""The baseline on disk. Every later release must read format 1: add keys, and never change one."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from leakcheck.baseline.fingerprints import SIZE, Fingerprints
from leakcheck.errors import InputError
from leakcheck.files import write_text
from leakcheck.results.finding import Severity

FORMAT_KEY, FORMAT = "leakcheck-baseline", 1


@dataclass(frozen=True, eq=False)
class Entry:
    """One known finding."""

    check: str
    rule: str
    severity: Severity
    splits: tuple[str, ...]
    columns: tuple[str, ...]
    rows: int | None
    hashed: tuple[str, ...]  # the columns that the fingerprints were taken from
    fingerprints: Fingerprints | None  # one for each row, where the finding lists rows


def read(path: Path) -> list[Entry]:
    if not path.exists():
        raise InputError(f"no baseline {path}. Add --update-baseline once to write it.")
    try:
        content = json.loads(path.read_bytes())
        if content[FORMAT_KEY] > FORMAT:
            raise InputError(
                f"{path} is a baseline of format {content[FORMAT_KEY]}, and this leakcheck reads format {FORMAT}. "
                "Upgrade leakcheck."
            )
        return [_entry(each) for each in content["findings"]]
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{path} is not a leakcheck baseline, or is damaged, as by a merge conflict. "
            "Restore it, or write a new file with --update-baseline."
        ) from error


def _entry(stored: dict[str, Any]) -> Entry:
    listed = stored.get("fingerprints")
    fingerprints = None if listed is None else np.frombuffer(bytes.fromhex("".join(listed)), ">u8").astype(np.uint64)
    return Entry(
        stored["check"],
        stored["rule"],
        Severity(stored["severity"]),
        tuple(stored["splits"]),
        tuple(stored["columns"]),
        None if stored["rows"] is None else int(stored["rows"]),
        tuple(stored.get("hashed", ())),
        fingerprints,
    )


def write(path: Path, entries: Iterable[Entry]) -> None:
    """Sorted, and with one fingerprint a line, so that a diff shows what was accepted."""
    ordered = sorted(entries, key=lambda each: (each.check, each.rule, each.splits, each.columns))
    content = {FORMAT_KEY: FORMAT, "findings": list(map(_stored, ordered))}
    write_text(path, json.dumps(content, indent=1) + "\n")


def _stored(entry: Entry) -> dict[str, Any]:
    stored = {key: getattr(entry, key) for key in ("check", "rule", "severity", "splits", "columns", "rows")}
    if entry.fingerprints is None:
        return stored
    words = np.sort(entry.fingerprints).astype(">u8").tobytes().hex(" ", SIZE).split()
    return stored | {"hashed": entry.hashed, "fingerprints": words}
