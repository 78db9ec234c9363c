"""`leakcheck logs` on 10,000 MLflow runs with 1,000,000 values, against fetching them with MLflow's client.

usage: python -m benchmarks.logs [RUNS]      (needs mlflow-skinny, sqlalchemy and alembic)
"""

import os
import random
import resource
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

METRICS = ("train_loss", "val_loss", "val_acc", "test_loss", "test_acc")
STEPS = 20
START = 1_800_000_000_000
CLIENT = "import sys, mlflow\nclient = mlflow.MlflowClient('sqlite:///' + sys.argv[1])\n"
CREATE = CLIENT + "client.search_experiments()"
FETCH = f"""{CLIENT}
token = None
while True:
    page = client.search_runs(["0"], run_view_type=3, page_token=token)
    for run in page:
        for metric in run.data.metrics:
            client.get_metric_history(run.info.run_id, metric)
    if not (token := page.token):
        break
"""


def fill(path: Path, runs: int) -> None:
    """The client makes the schema. Logging this much through it would take longer than the benchmark."""
    seeded = random.Random(0)
    with closing(sqlite3.connect(path)) as database, database:
        for number in range(runs):
            id, started = f"{seeded.getrandbits(128):032x}", START + 1000 * number
            database.execute(
                "INSERT INTO runs (run_uuid, name, status, start_time, lifecycle_stage, experiment_id, user_id, "
                "artifact_uri) VALUES (?, ?, 'FINISHED', ?, 'active', 0, '', '')",
                (id, f"cfg-{number}" if number else "final", started),
            )
            params = [(f"setting_{each}", seeded.random(), id) for each in range(5)]
            database.executemany("INSERT INTO params (key, value, run_uuid) VALUES (?, ?, ?)", params)
            values = [(key, seeded.random(), started + step, id, step) for step in range(STEPS) for key in METRICS]
            for table, rows in (("metrics", values), ("latest_metrics", values[-len(METRICS) :])):
                columns = "key, value, timestamp, run_uuid, step, is_nan"
                database.executemany(f"INSERT INTO {table} ({columns}) VALUES (?, ?, ?, ?, ?, 0)", rows)


def timed(*arguments: object) -> tuple[float, float]:
    """Seconds on the clock, and of CPU."""
    quiet = os.environ | {"MLFLOW_DISABLE_TELEMETRY": "true", "DO_NOT_TRACK": "true"}
    before, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    done = subprocess.run([sys.executable, *map(str, arguments)], env=quiet, capture_output=True, text=True)
    if done.returncode and not done.stdout.startswith("Leak found"):
        raise SystemExit(done.stderr)
    return time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main(runs: int = 10_000) -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder, "mlflow.db")
        timed("-c", CREATE, path)
        fill(path, runs)
        print(f"{runs:,} runs, {runs * STEPS * len(METRICS):,} values")
        ours = timed("-m", "leakcheck", "logs", path)
        print(f"leakcheck logs  {ours[0]:6.1f} s, {ours[1]:6.1f} CPU s", flush=True)
        theirs = timed("-c", FETCH, path)
        print(f"MLflow client   {theirs[0]:6.1f} s, {theirs[1]:6.1f} CPU s")
        print(f"ratio           {theirs[0] / ours[0]:6.1f}x,  {theirs[1] / ours[1]:6.1f}x")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
