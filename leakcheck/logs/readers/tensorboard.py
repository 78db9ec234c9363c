"""TensorBoard event files. A run is a folder, with the subfolders that its writer made."""

import os
import re
import struct
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError

from leakcheck.logs.ledger import Ledger, Run
from leakcheck.logs.metrics import is_score
from leakcheck.logs.readers.messages import message_classes
from leakcheck.logs.readers.reader import Reader, flattened, name_and_experiment, read_yaml
from leakcheck.logs.words import MEASURES, SPLITS, words

MESSAGES = {
    "Event": {1: "double wall_time", 2: "int64 step", 5: "Summary summary"},
    "Summary": {1: "repeated Value value"},
    "Value": {1: "string tag", 2: "float simple_value", 8: "Tensor tensor", 9: "Metadata metadata"},
    "Tensor": {1: "int32 dtype", 4: "bytes content", 5: "repeated float floats", 6: "repeated double doubles"},
    "Metadata": {1: "Plugin plugin"},
    "Plugin": {2: "bytes content"},
    "Hparams": {3: "Session session"},
    "Session": {1: "repeated Hparam hparams"},
    "Hparam": {1: "string key", 2: "Setting value"},
    "Setting": {2: "double number", 3: "string text", 4: "bool flag"},
}
FRAME = struct.Struct("<QI")  # a record's length, and the checksum of that
CHECKSUM_BYTES = 4
FLOAT_FORMATS = {(1, 4): "<f", (2, 8): "<d"}  # by dtype and size
SESSION_TAG = "_hparams_/session_start_info"
HPARAMS_FOLDER = re.compile(r"hparams?|\d{10}\.\d+")


@cache
def _classes() -> dict[str, Any]:
    return message_classes("tensorboard", MESSAGES)


def claims(path: Path) -> bool:
    return ".tfevents." in path.name


def read(path: Path, ledger: Ledger) -> None:
    folder, prefix = _owner(path.parent)
    if (folder / "metrics.csv").is_file() and (folder / "hparams.yaml").is_file():
        return  # Lightning wrote the same values to both
    if folder.parent.name == "runs" and any(folder.parent.parent.glob("checkpoint-*/trainer_state.json")):
        return  # and so did the Hugging Face Trainer
    run = ledger.resume(Run(f"tensorboard:{folder}", *name_and_experiment(folder), str(folder)))
    if (folder / "hparams.yaml").is_file():
        run.params |= flattened(read_yaml(folder / "hparams.yaml"))
    try:
        for event in _events(path):
            run.started = run.started or event.wall_time
            for value in event.summary.value:
                if value.tag == SESSION_TAG:
                    run.params |= _hparams(value.metadata.plugin.content)
                else:
                    run.log(_metric(prefix, value.tag), _scalar(value), event.step, event.wall_time)
    except (DecodeError, EOFError):
        ledger.cut_short(path)


def _metric(prefix: str, tag: str) -> str:
    if tag.startswith(prefix):
        return tag
    return prefix if tag in prefix else f"{prefix}/{tag}"


def _has_events(folder: Path) -> bool:
    with os.scandir(folder) as entries:
        return any(".tfevents." in entry.name for entry in entries)


def _owner(folder: Path) -> tuple[Path, str]:
    """The run's folder, and what the subfolder adds to a tag: Keras and add_scalars name the split there alone."""
    parts = set(words(folder.name))
    if HPARAMS_FOLDER.fullmatch(folder.name) and _has_events(folder.parent):
        return folder.parent, "hparam"
    if not parts & SPLITS:
        return folder, ""
    if folder.parent.name == "catboost_info":  # its "test" is the eval_set
        return folder.parent, folder.name.replace("test", "validation")
    for above in folder.parents[:3] if parts <= SPLITS or is_score(folder.name) else ():
        tag = folder.relative_to(above).as_posix()
        if MEASURES.intersection(words(tag)) and _has_events(above):
            return above, tag
    if parts <= SPLITS or (len(parts) > 1 and _has_events(folder.parent)):
        return folder.parent, folder.name
    return folder, ""


def _events(path: Path) -> Iterator[Any]:
    parse = _classes()["Event"].FromString
    with path.open("rb") as file:
        remaining = os.fstat(file.fileno()).st_size
        while remaining > 0:
            length = FRAME.unpack(file.read(FRAME.size))[0] if remaining >= FRAME.size else 0
            remaining -= FRAME.size + length + CHECKSUM_BYTES
            if not length or remaining < 0:
                raise EOFError
            yield parse(file.read(length + CHECKSUM_BYTES)[:length])


def _scalar(value: Any) -> float | None:
    if value.HasField("simple_value"):
        return float(value.simple_value)
    tensor = value.tensor
    numbers = [*tensor.floats, *tensor.doubles]
    if form := FLOAT_FORMATS.get((tensor.dtype, len(tensor.content))):
        numbers += struct.unpack(form, tensor.content)
    return float(numbers[0]) if len(numbers) == 1 else None


def _hparams(content: bytes) -> dict[str, Any]:
    session = _classes()["Hparams"].FromString(content).session
    return {each.key: value for each in session.hparams for _, value in each.value.ListFields()}


READER = Reader(claims, read)
