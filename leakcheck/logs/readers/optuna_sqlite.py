"""Optuna's SQLite storage."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from leakcheck.logs.ledger import Ledger
from leakcheck.logs.readers.database import Database, has_table, opened
from leakcheck.logs.readers.optuna import METRIC_NAMES, Attempt, Study, enter, parameter
from leakcheck.logs.readers.reader import Reader
from leakcheck.logs.values import seconds


def read(path: Path, ledger: Ledger) -> None:
    with opened(path, ledger) as database:
        studies = _studies(database)
        attempts: dict[int, Attempt] = defaultdict(Attempt)
        query = "SELECT trial_id, study_id, state, datetime_start, datetime_complete FROM trials ORDER BY trial_id"
        for id, study, state, started, ended in database.rows("trials", query):
            attempts[id] = Attempt(state == "COMPLETE", state == "RUNNING", seconds(started), seconds(ended))
            studies[study].attempts.append(attempts[id])
        _fill(attempts, database)
    for study in studies.values():
        enter(study, path, ledger)


def _select(database: Database, table: str, columns: str) -> list[Any]:
    return list(database.rows(table, f"SELECT {columns} FROM {table} ORDER BY rowid"))


def _studies(database: Database) -> dict[int, Study]:
    studies: dict[int, Study] = defaultdict(lambda: Study(""))
    studies |= {id: Study(name) for id, name in _select(database, "studies", "study_id, study_name")}
    for id, direction in _select(database, "study_directions", "study_id, direction"):
        studies[id].signs.append(1 if direction == "MAXIMIZE" else -1)
    for id, key, value in _select(database, "study_user_attributes", "study_id, key, value_json"):
        studies[id].attributes[key] = json.loads(value)
    for id, key, value in _select(database, "study_system_attributes", "study_id, key, value_json"):
        if key == METRIC_NAMES:
            studies[id].metric_names = json.loads(value)
    return studies


def _fill(attempts: dict[int, Attempt], database: Database) -> None:
    """A value that is not finite is stored as NULL."""
    for id, name, value, kind in _select(
        database, "trial_params", "trial_id, param_name, param_value, distribution_json"
    ):
        attempts[id].params[name] = parameter(value, json.loads(kind))
    for id, key, value in _select(database, "trial_user_attributes", "trial_id, key, value_json"):
        attempts[id].attributes[key] = json.loads(value)
    for id, objective, value in _select(database, "trial_values", "trial_id, objective, value"):
        if value is not None:
            attempts[id].values[objective] = value
    for id, step, value in _select(database, "trial_intermediate_values", "trial_id, step, intermediate_value"):
        if value is not None:
            attempts[id].reports[step] = value


READER = Reader(lambda path: has_table(path, "studies", "study_name"), read)
