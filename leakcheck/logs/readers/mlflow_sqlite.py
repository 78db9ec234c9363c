"""MLflow's SQLite store."""

from pathlib import Path

from leakcheck.logs.ledger import Ledger, Run
from leakcheck.logs.readers import mlflow
from leakcheck.logs.readers.database import Database, has_table, opened
from leakcheck.logs.readers.reader import Reader

RUNS = """SELECT run_uuid, name, experiment_id, start_time / 1000.0, lifecycle_stage = 'deleted', status = 'RUNNING'
    FROM runs ORDER BY rowid"""
METRICS = "SELECT run_uuid, key, value, step, timestamp / 1000.0 FROM metrics WHERE NOT is_nan ORDER BY rowid"
DATASETS = f"""SELECT destination_id, input_tags.value, datasets.name, digest, dataset_profile
    FROM inputs JOIN datasets ON source_id = dataset_uuid
    LEFT JOIN input_tags ON input_tags.input_uuid = inputs.input_uuid AND input_tags.name = '{mlflow.CONTEXT}'"""
REGISTERED = "SELECT run_id FROM model_versions WHERE current_stage != 'Deleted_Internal'"


def read(path: Path, ledger: Ledger) -> None:
    with opened(path, ledger) as database:
        experiments = dict(database.rows("experiments", "SELECT experiment_id, name FROM experiments"))
        runs = {}
        for id, name, experiment, started, deleted, running in database.rows("runs", RUNS):
            if id not in ledger.by_id:
                title = experiments.get(experiment, str(experiment))
                runs[id] = ledger.add(
                    Run(id, name or id, title, str(path), None, started, bool(deleted), bool(running))
                )
        for id, metric, value, step, time in database.rows("metrics", METRICS):
            if run := runs.get(id):
                run.log(metric, value, step, time)
        _describe(runs, database)


def _describe(runs: dict[str, Run], database: Database) -> None:
    for id, key, value in database.rows("params", "SELECT run_uuid, key, value FROM params"):
        if id in runs:
            runs[id].params[key] = value
    for id, key, value in database.rows("tags", "SELECT run_uuid, key, value FROM tags"):
        if id in runs:
            mlflow.tag(runs[id], key, value)
    for id, role, name, digest, profile in database.rows("datasets", DATASETS):
        if id in runs:
            runs[id].datasets.append(mlflow.dataset(role, {"name": name, "digest": digest, "profile": profile}))
    for (id,) in database.rows("model_versions", REGISTERED):
        if id in runs:
            runs[id].labels["registered"] = True


READER = Reader(lambda path: has_table(path, "runs", "run_uuid"), read)
