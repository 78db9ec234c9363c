"""Weights & Biases runs on disk: a .wandb file is a sequence of records, cut into blocks."""

import json
import struct
import zlib
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError

from leakcheck.logs.ledger import Ledger, Run
from leakcheck.logs.readers.columns import Record
from leakcheck.logs.readers.messages import message_classes
from leakcheck.logs.readers.reader import Reader, flattened
from leakcheck.logs.readers.records import enter_run
from leakcheck.logs.values import number
from leakcheck.logs.words import is_named

MESSAGES = {
    "Record": {
        2: "Items history",
        3: "Items summary",
        5: "Items config",
        12: "Metric metric",
        17: "Start run",
        18: "bytes exit",
    },
    "Items": {1: "repeated Item items"},
    "Item": {1: "string key", 2: "repeated string nested_key", 16: "string value_json"},
    "Metric": {1: "string name", 2: "string glob", 7: "Aggregates summary"},
    "Aggregates": {1: "bool min", 2: "bool max"},
    "Start": {
        1: "string id",
        3: "string project",
        4: "Items config",
        7: "string job_type",
        8: "string name",
        9: "string notes",
        10: "repeated string tags",
        17: "Time started",
    },
    "Time": {1: "int64 seconds", 2: "int32 nanos"},
}
HEADER = b":W&B\xe1\xbe\x00"
BLOCK_BYTES = 32_768
CHUNK = struct.Struct("<IHB")  # checksum, length and type
WHOLE, LAST = 1, 4


@cache
def _record_class() -> Any:
    return message_classes("wandb", MESSAGES)["Record"]


def read(path: Path, ledger: Ledger) -> None:
    run = Run(f"wandb:{path.stem}", path.stem, "", str(path), running=True)
    history: list[Record] = []
    summaries, aggregates = [], []
    try:
        for record in map(_record_class().FromString, _records(path)):
            if record.HasField("history"):
                history.append((None, _values(record.history.items)))
            elif record.HasField("summary"):
                summaries.append(record.summary)
            elif record.HasField("config"):
                run.params |= _values(record.config.items)
            elif record.HasField("metric"):
                aggregates.append(record.metric)
            elif record.HasField("run"):
                _describe(run, record.run)
            elif record.HasField("exit"):
                run.running = False
    except (DecodeError, EOFError, ValueError):
        ledger.cut_short(path)
    parts = enter_run(run, history, ledger, may_search=True)
    _summarise(parts[-1], summaries, {key for _, values in history for key in values})
    for part in parts:
        _aggregate(part, aggregates)


def _records(path: Path) -> Iterator[bytes]:
    record = b""
    with path.open("rb") as file:
        if file.read(len(HEADER))[:-1] != HEADER[:-1]:
            raise EOFError
        while block := file.read(BLOCK_BYTES - file.tell() % BLOCK_BYTES):
            at = 0
            while at + CHUNK.size <= len(block):
                checksum, length, kind = CHUNK.unpack_from(block, at)
                at += CHUNK.size + length
                if not (checksum or length or kind):
                    break  # padding
                if at > len(block) or zlib.crc32(block[at - length - 1 : at]) != checksum:
                    raise EOFError
                record += block[at - length : at]
                if kind in (WHOLE, LAST):
                    yield record
                    record = b""
    if record:
        raise EOFError


def _values(items: Iterable[Any]) -> dict[str, Any]:
    return flattened({item.key or ".".join(item.nested_key): json.loads(item.value_json or "null") for item in items})


def _describe(run: Run, start: Any) -> None:
    run.name, run.experiment = start.name or start.id, start.project
    run.started = start.started.seconds + start.started.nanos / 1e9
    run.params |= _values(start.config.items)
    run.labels |= {"tags": " ".join(start.tags), "notes": start.notes, "stage": start.job_type}


def _summarise(run: Run, summaries: Iterable[Any], logged: set[str]) -> None:
    """Most of a summary repeats the history. The rest was set by the script."""
    latest = {item.key or ".".join(item.nested_key): item for summary in summaries for item in summary.items}
    own = [item for key, item in latest.items() if not {key, key.rpartition(".")[0]} & logged and key[:1] != "_"]
    for key, value in _values(own).items():
        if (score := number(value)) is None:
            run.labels[key] = value
        elif key not in logged:
            run.log(key, score, None, run.started)


def _aggregate(run: Run, definitions: Iterable[Any]) -> None:
    """define_metric(summary="max") reports the best step's value as the run's."""
    for definition in definitions:
        if definition.summary.max != definition.summary.min:
            for name in [name for name in run.curves if is_named(name, [definition.name or definition.glob])]:
                run.log(f"best_{name}", (max if definition.summary.max else min)(run.curves[name].values))


READER = Reader(lambda path: path.suffix == ".wandb", read, owns_folder=True)
