"""Plain CSV and JSON logs, with Lightning's metrics.csv and MLflow's search_runs export among them."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from leakcheck.data.formats.files import open_file, reading_errors
from leakcheck.data.formats.source import LINE
from leakcheck.logs.ledger import Ledger, Row, Run
from leakcheck.logs.metrics import is_score
from leakcheck.logs.params import Kind, kind_of
from leakcheck.logs.readers.columns import Record, candidates
from leakcheck.logs.readers.reader import filing, flattened, json_lines, read_yaml, start_of
from leakcheck.logs.readers.records import enter_run, enter_table
from leakcheck.logs.words import MEASURES, SPLITS, is_named, split_in, vocabulary, words
from leakcheck.settings import Reading

SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json")
HEAD_BYTES = 2**16
HEAD_LINES = 5
BATCH_ROWS = 2**16
USUAL_NAMES = vocabulary("metrics metric log logs history results result progress scores stats summary") | SPLITS
LOG_NAMES = vocabulary("metrics log logs history results experiments runs trials sweep")
SUMMARIES = vocabulary("total mean average avg median std sd")
SETTINGS_FILES = ("hparams.yaml", "config.yaml", "args.yaml", "params.yaml", "config.json", "params.json", "args.json")
QUOTED = re.compile(rb'"[^"]*"')


def looks_like_log(path: Path, ledger: Ledger) -> bool:
    """Whether a table that was found in a folder holds scores. A dataset with a `test_score` column does not."""
    head = start_of(path, HEAD_BYTES).replace(b"\0", b"").decode(errors="ignore")
    if _is_json(path):
        names = set(re.findall(r'"([^"\\]{1,80})"\s*:', head))
    else:
        names = {cell.strip('" ') for line in head.splitlines()[:HEAD_LINES] for cell in re.split("[,;\t|]", line)}
        names = {name for name in names if len(words(name)) <= 6}
    if any(is_named(name, ledger.named) for name in names) or (
        candidates("metric", names) and candidates("value", names)
    ):
        return True
    scores = [set(words(name)) for name in names if is_score(name)]
    if scores and not LOG_NAMES.isdisjoint(words(path.stem)):
        return True
    splits = {split_in(each) for each in scores} - {None}
    is_measured = any(each & MEASURES - {"score", "cost", "return", "map"} for each in scores)
    has_steps = bool(candidates("epoch", names) or candidates("step", names))
    return (
        len(splits) > 1
        or "mean_test_score" in names
        or (is_measured and bool(splits or has_steps or candidates("split", names)))
    )


def read(path: Path, ledger: Ledger) -> None:
    records = list(_json_records(path, ledger) if _is_json(path) else _csv_records(path, ledger))
    while records and _is_summary(records[-1][1]):
        records.pop()
        ledger.remark(f"{path} ends with a summary such as a mean, which is no run.")
    if not records:
        return
    stem = set(words(path.stem))
    is_folder_s = stem <= USUAL_NAMES
    run = Run(str(path), *filing(path.parent if is_folder_s else path.with_suffix("")), str(path), is_tabular=True)
    run.params = _settings_beside(path, ledger) if is_folder_s else {}
    if path.name == "metrics.csv" and (path.parent / "hparams.yaml").is_file():
        enter_run(run, records, ledger, may_search=False)
        return
    if "run_id" in records[0][1] and any(name.startswith("metrics.") for name in records[0][1]):
        ledger.remark(
            f"{path} holds only each metric's latest value and no deleted runs, so its counts are lower bounds."
        )
        records.reverse()  # search_runs lists the newest first
    split = split_in(stem) if is_folder_s else None
    if path.parent.name == "catboost_info":  # its "test" is the eval_set
        split = "validation" if "test" in stem else "train"
    enter_table(run, records, ledger, split or "")


def _is_summary(values: dict[str, Any]) -> bool:
    """A row such as `mean`, unless that is a setting, as it is for pooling."""
    column, cell = next(iter(values.items()), ("", ""))
    return str(cell).strip(" :").lower() in SUMMARIES and (
        kind_of(column) is not Kind.SETTING or None in values.values()
    )


def _settings_beside(path: Path, ledger: Ledger) -> dict[str, Any]:
    found = next((each for name in SETTINGS_FILES if (each := path.parent / name).is_file()), None)
    if found is None:
        return {}
    ledger.files.append(found)
    return flattened(read_yaml(found))


def _is_json(path: Path) -> bool:
    return start_of(path, 64).lstrip(b"\xef\xbb\xbf \t\r\n")[:1] in (b"{", b"[") or path.suffix in (".jsonl", ".ndjson")


def _json_records(path: Path, ledger: Ledger) -> Iterator[Record]:
    try:
        document = json.loads(path.read_bytes()) if path.suffix.lower() == ".json" else None
    except ValueError:
        document = None
    if document is None:
        for position, (line, record) in enumerate(json_lines(path, ledger)):
            yield Row(position, line), flattened(record)
        return
    if isinstance(document, dict) and any(isinstance(value, list) and is_score(key) for key, value in document.items()):
        # A Keras history: a list for each metric.
        lists = {key: value for key, value in document.items() if isinstance(value, list)}
        length = max(map(len, lists.values()))
        document = [
            {"epoch": at} | {key: each[at] for key, each in lists.items() if at < len(each)} for at in range(length)
        ]
    for position, record in enumerate(document if isinstance(document, list) else [document]):
        if isinstance(record, dict):
            yield Row(position, None), flattened(record)


def _csv_records(path: Path, ledger: Ledger) -> Iterator[Record]:
    whole = _without_unfinished_line(path)
    if whole is None:
        yield from _rows(path)
        return
    ledger.cut_short(path)
    with TemporaryDirectory() as folder:
        copy = Path(folder, path.name)
        copy.write_bytes(whole)
        yield from _rows(copy)


def _without_unfinished_line(path: Path) -> bytes | None:
    """The file up to a last line that has no line end, and an open quote or fewer fields than those before it."""
    whole, _, last = path.read_bytes().rpartition(b"\n")
    if not whole or not last.strip(b"\0 \t\r"):
        return None

    def fields(line: bytes) -> int:
        return max(map(QUOTED.sub(b"", line).count, b",;\t"))

    is_short = fields(last) < min(map(fields, whole.rsplit(b"\n", HEAD_LINES)[-HEAD_LINES:]))
    return whole + b"\n" if is_short or last.count(b'"') % 2 else None


def _rows(path: Path) -> Iterator[Record]:
    position = 0
    with reading_errors(str(path)):
        for batch in open_file(path, Reading()).batches(BATCH_ROWS):
            for values in batch.iter_rows(named=True):
                yield Row(position, values.pop(LINE, None)), values
                position += 1
