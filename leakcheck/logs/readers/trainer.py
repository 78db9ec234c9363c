"""The Hugging Face Trainer's output folder."""

import json
import re
from pathlib import Path
from typing import Any

from leakcheck.logs.ledger import Ledger, Run
from leakcheck.logs.readers.reader import Reader, name_and_experiment
from leakcheck.logs.values import number
from leakcheck.logs.words import split_in, words

STATE = "trainer_state.json"
CHECKPOINT = re.compile(r"checkpoint-(\d+)$")


def claims(path: Path) -> bool:
    return path.name == STATE or (path.name.endswith("_results.json") and bool(_states(path.parent)))


def read(path: Path, ledger: Ledger) -> None:
    folder = path.parent.parent if CHECKPOINT.match(path.parent.name) else path.parent
    if f"trainer:{folder}" in ledger.by_id:
        return
    run = ledger.add(Run(f"trainer:{folder}", *name_and_experiment(folder), str(folder)))
    # Each checkpoint repeats the history so far, so the first readable state holds it all.
    state = next(filter(None, (_load(each, ledger) for each in _states(folder))), {})
    run.params = state.get("trial_params") or {}
    history = [entry for entry in state.get("log_history") or [] if isinstance(entry, dict)]
    for entry in history:
        for key, value in entry.items():
            if key != "step":
                run.log(_metric(key), number(value), entry.get("step"))
    _note_selection(run, state, history)
    for results in sorted(folder.glob("*_results.json")):
        for key, value in _load(results, ledger).items():
            name, score = _metric(key), number(value)
            if split_in(words(name)) == "test" and not (name in run.curves and score in run.curves[name].values):
                run.log(name, score)


def _metric(key: str) -> str:
    """The example scripts save the scores of predict() under that prefix."""
    return re.sub("^predict_", "test_", key)


def _states(folder: Path) -> list[Path]:
    """The latest first."""
    saved = {
        int(step[1]): each
        for each in folder.glob(f"checkpoint-*/{STATE}")
        if (step := CHECKPOINT.match(each.parent.name))
    }
    return [each for each in [folder / STATE, *(saved[step] for step in sorted(saved, reverse=True))] if each.is_file()]


def _load(path: Path, ledger: Ledger) -> dict[str, Any]:
    """A file that stops within the history is closed after its last whole entry."""
    ledger.files.append(path)
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    whole = text[: text.rfind("}") + 1]
    for attempt in (text, whole + "]}", text[: text.rfind("]") + 1] + "}"):
        try:
            loaded = json.loads(attempt)
        except ValueError:
            ledger.cut_short(path)
        else:
            return loaded if isinstance(loaded, dict) else {}
    return {}


def _note_selection(run: Run, state: dict[str, Any], history: list[dict[str, Any]]) -> None:
    """The state gives the best value and its step, but not the metric's name."""
    checkpoint = CHECKPOINT.search(state.get("best_model_checkpoint") or "")
    step = state.get("best_global_step") or (checkpoint and int(checkpoint[1]))
    if not step:
        return
    run.labels["best_step"] = step
    best = state.get("best_metric")
    entries = [entry for entry in history if entry.get("step") == step]
    matching = [key for entry in entries for key, value in entry.items() if value == best and key.startswith("eval_")]
    if matching:  # where both splits have that value, validation is believed
        run.objectives[min(matching, key=lambda name: split_in(words(name)) == "test")] = 0


READER = Reader(claims, read)
