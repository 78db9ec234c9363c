"""Plain CSV and JSON logs, with Lightning's metrics.csv and MLflow's search_runs export among them."""

import re
from pathlib import Path
from typing import Any

from leakcheck.logs.ledger import Ledger, Run
from leakcheck.logs.metrics import is_score
from leakcheck.logs.params import Kind, kind_of
from leakcheck.logs.readers.columns import candidates
from leakcheck.logs.readers.reader import flattened, name_and_experiment, read_yaml, start_of
from leakcheck.logs.readers.records import enter_run, enter_table
from leakcheck.logs.readers.table_records import is_json, records_in
from leakcheck.logs.words import MEASURES, SPLITS, is_named, split_in, vocabulary, words

SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json")
HEAD_BYTES = 2**16
HEAD_LINES = 5
USUAL_NAMES = vocabulary("metrics metric log logs history results result progress scores stats summary") | SPLITS
LOG_NAMES = vocabulary("metrics log logs history results experiments runs trials sweep")
SUMMARIES = vocabulary("total mean average avg median std sd")
SETTINGS_FILES = ("hparams.yaml", "config.yaml", "args.yaml", "params.yaml", "config.json", "params.json", "args.json")


def looks_like_log(path: Path, ledger: Ledger) -> bool:
    """Whether a table that was found in a folder holds scores. A dataset with a `test_score` column does not."""
    head = start_of(path, HEAD_BYTES).replace(b"\0", b"").decode(errors="ignore")
    if is_json(path):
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
    records = records_in(path, ledger)
    while records and _is_summary(records[-1][1]):
        records.pop()
        ledger.remark(f"{path} ends with a summary such as a mean, which is no run.")
    if not records:
        return
    stem = set(words(path.stem))
    is_named_by_folder = stem <= USUAL_NAMES  # a name such as metrics.csv says nothing of the run
    location = path.parent if is_named_by_folder else path.with_suffix("")
    run = Run(str(path), *name_and_experiment(location), str(path), is_tabular=True)
    run.params = _settings_beside(path, ledger) if is_named_by_folder else {}
    if path.name == "metrics.csv" and (path.parent / "hparams.yaml").is_file():
        enter_run(run, records, ledger, may_search=False)
        return
    if "run_id" in records[0][1] and any(name.startswith("metrics.") for name in records[0][1]):
        ledger.remark(
            f"{path} holds only each metric's latest value and no deleted runs, so its counts are lower bounds."
        )
        records.reverse()  # search_runs lists the newest first
    split = split_in(stem) if is_named_by_folder else None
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
