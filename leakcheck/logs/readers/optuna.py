"""What Optuna's storages have in common: a study, and how its trials become runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import isclose
from pathlib import Path
from typing import Any

from leakcheck.logs.ledger import Ledger, Run
from leakcheck.logs.metrics import is_score
from leakcheck.logs.readers.reader import flattened
from leakcheck.logs.values import number
from leakcheck.logs.words import is_named, split_in, words

METRIC_NAMES = "study:metric_names"
UNNAMED = "objective"
# How people turn a score into an objective, and what that does to its direction.
FORMS: list[tuple[Callable[[float], float], int]] = [(lambda x: x, 1), (lambda x: -x, -1), (lambda x: 1 - x, -1)]


@dataclass
class Attempt:
    """An Optuna trial."""

    is_complete: bool = False
    is_running: bool = False
    started: float | None = None
    ended: float | None = None
    params: dict[str, Any] = field(default_factory=dict)
    attributes: dict[str, Any] = field(default_factory=dict)
    values: dict[int, float] = field(default_factory=dict)  # by objective
    reports: dict[int, float] = field(default_factory=dict)  # by step


@dataclass
class Study:
    name: str
    signs: list[int] = field(default_factory=list)
    metric_names: Sequence[str] = ()
    attributes: dict[str, Any] = field(default_factory=dict)
    attempts: list[Attempt] = field(default_factory=list)
    deleted: bool = False


def parameter(internal: float, distribution: dict[str, Any]) -> Any:
    """A categorical parameter is stored as an index into its choices."""
    choices = distribution.get("attributes", distribution).get("choices")
    return choices[int(internal)] if choices else internal


def enter(study: Study, path: Path, ledger: Ledger) -> None:
    objectives = [_objective(study, at, ledger) for at in range(len(study.signs))]
    runs = []
    for position, attempt in enumerate(study.attempts):
        run = Run(f"{path}:{study.name}:{position}", f"trial {position}", study.name, str(path), params=attempt.params)
        run.started, run.deleted, run.running = attempt.started, study.deleted, attempt.is_running
        for at, (name, form, sign) in enumerate(objectives):
            run.objectives[name] = sign
            reports = attempt.reports if at == 0 else {}
            for step, value in sorted(reports.items()):
                run.log(name, form(value), step, attempt.ended)
            if at in attempt.values and attempt.values[at] not in reports.values():
                run.log(name, form(attempt.values[at]), None, attempt.ended)
        _take(run, attempt.attributes, attempt.ended)
        runs.append(ledger.add(run))
    finished = [at for at, attempt in enumerate(study.attempts) if attempt.is_complete and 0 in attempt.values]
    if finished and study.signs:  # a score of the study is one of its best trial
        best = max(finished, key=lambda at: study.signs[0] * study.attempts[at].values[0])
        _take(runs[best], study.attributes, study.attempts[-1].ended)


def _objective(study: Study, at: int, ledger: Ledger) -> tuple[str, Callable[[float], float], int]:
    """The objective's metric, what turns a value into that metric, and its direction."""
    name = study.metric_names[at] if at < len(study.metric_names) else UNNAMED + (f"_{at}" if at else "")
    finished = [each for each in study.attempts if each.is_complete and at in each.values]
    if (
        not split_in(words(name))
        and not is_named(name, ledger.named)
        and len({each.values[at] for each in finished}) > 1
    ):
        attributes = [flattened(each.attributes) for each in finished]
        keys = {key for each in attributes for key in each if is_score(key) or is_named(key, ledger.named)}
        for key in sorted(keys, key=lambda key: (split_in(words(key)) != "validation", key)):
            pairs = [
                (each.values[at], number(logged.get(key))) for each, logged in zip(finished, attributes, strict=True)
            ]
            known = [(value, score) for value, score in pairs if score is not None]
            for form, flip in FORMS if 2 * len(known) > len(pairs) else ():
                if all(
                    isclose(form(value), score, rel_tol=1e-6, abs_tol=5e-5 * (round(score, 4) == score))
                    for value, score in known
                ):
                    return key, form, study.signs[at] * flip
    return name, FORMS[0][0], study.signs[at]


def _take(run: Run, attributes: dict[str, Any], time: float | None) -> None:
    """Attributes hold further scores, single or by epoch, and notes."""
    for key, value in flattened(attributes).items():
        scores = [number(each) for each in (value if isinstance(value, list) else [value])]
        if None in scores:
            run.labels[key] = value
        elif key not in run.curves:
            is_curve = len(scores) > 1 and not {"scores", "folds"}.intersection(words(key))
            for step, score in enumerate(scores if is_curve else scores[-1:]):
                run.log(key, score, step if is_curve else None, time)
