"""Optuna's journal: JSON Lines of operations, which are replayed. Ids are the order of creation."""

import json
from enum import IntEnum
from pathlib import Path
from typing import Any

from leakcheck.logs.ledger import Ledger
from leakcheck.logs.readers.optuna import METRIC_NAMES, Attempt, Study, enter, parameter
from leakcheck.logs.readers.reader import Reader, json_lines, start_of
from leakcheck.logs.values import seconds

RUNNING, COMPLETE = 0, 1
MAXIMISE = 2


class Operation(IntEnum):
    CREATE_STUDY = 0
    DELETE_STUDY = 1
    STUDY_ATTRIBUTE = 2
    STUDY_SYSTEM_ATTRIBUTE = 3
    CREATE_TRIAL = 4
    PARAMETER = 5
    STATE = 6
    REPORT = 7
    TRIAL_ATTRIBUTE = 8


def read(path: Path, ledger: Ledger) -> None:
    studies: list[Study] = []
    attempts: list[Attempt] = []
    for _, record in json_lines(path, ledger):
        try:
            if "trial_id" in record:
                _update(attempts[record["trial_id"]], record)
            elif record["op_code"] == Operation.CREATE_STUDY:
                # Each worker that loads a study tries to create it first.
                if not any(study.name == record["study_name"] and not study.deleted for study in studies):
                    signs = [1 if direction == MAXIMISE else -1 for direction in record["directions"]]
                    studies.append(Study(record["study_name"], signs))
            elif "study_id" in record:
                _update_study(studies[record["study_id"]], record, attempts)
        except LookupError:  # it refers to something on a damaged line
            ledger.cut_short(path)
    for study in studies:
        enter(study, path, ledger)


def _update_study(study: Study, record: dict[str, Any], attempts: list[Attempt]) -> None:
    match record["op_code"]:
        case Operation.DELETE_STUDY:
            study.deleted = True
        case Operation.STUDY_ATTRIBUTE:
            study.attributes |= record["user_attr"]
        case Operation.STUDY_SYSTEM_ATTRIBUTE:
            study.metric_names = record["system_attr"].get(METRIC_NAMES, study.metric_names)
        case Operation.CREATE_TRIAL:
            attempt = Attempt(attributes=record.get("user_attrs", {}))
            for name, value in record.get("params", {}).items():
                attempt.params[name] = parameter(value, json.loads(record["distributions"][name]))
            attempt.reports = {int(step): value for step, value in record.get("intermediate_values", {}).items()}
            _set_state(attempt, record)
            attempts.append(attempt)
            study.attempts.append(attempt)


def _update(attempt: Attempt, record: dict[str, Any]) -> None:
    match record["op_code"]:
        case Operation.PARAMETER:
            value = parameter(record["param_value_internal"], json.loads(record["distribution"]))
            attempt.params[record["param_name"]] = value
        case Operation.STATE:
            _set_state(attempt, record)
        case Operation.REPORT:
            attempt.reports[record["step"]] = record["intermediate_value"]
        case Operation.TRIAL_ATTRIBUTE:
            attempt.attributes |= record["user_attr"]


def _set_state(attempt: Attempt, record: dict[str, Any]) -> None:
    state = record.get("state", RUNNING)
    attempt.is_running, attempt.is_complete = state == RUNNING, state == COMPLETE
    attempt.started = seconds(record.get("datetime_start")) or attempt.started
    attempt.ended = seconds(record.get("datetime_complete"))
    values = record.get("values") or [record.get("value")]
    attempt.values |= {at: value for at, value in enumerate(values) if value is not None}


READER = Reader(lambda path: start_of(path, 10) == b'{"op_code"', read)
