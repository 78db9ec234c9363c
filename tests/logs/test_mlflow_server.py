"""The REST reader, against a real MLflow server on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from importlib.util import find_spec
from urllib.request import Request, urlopen

import pytest

import leakcheck
from leakcheck.logs.readers import mlflow_server
from tests.support import only, run

RUNS = mlflow_server.BULK_RUNS + 10  # more than one request for histories
SERVER_PACKAGES = ("mlflow", "sqlalchemy", "alembic", "flask", "flask_cors")


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def post(address, endpoint, **body):
    request = Request(
        f"{address}/api/2.0/mlflow/{endpoint}", json.dumps(body).encode(), {"Content-Type": "application/json"}
    )
    with urlopen(request, timeout=60) as response:
        return json.load(response)


@pytest.fixture
def server(tmp_path):
    if missing := [name for name in SERVER_PACKAGES if not find_spec(name)]:
        pytest.skip(f"an MLflow server needs {', '.join(missing)}, which is not installed")
    port = free_port()
    # What `mlflow server` starts, without its extra workers and job runners.
    command = [sys.executable, "-m", "flask", "--app", "mlflow.server:app", "run", "--port", str(port)]
    environment = os.environ | {
        "_MLFLOW_SERVER_FILE_STORE": f"sqlite:///{tmp_path}/mlflow.db",
        "_MLFLOW_SERVER_ARTIFACT_ROOT": str(tmp_path / "artifacts"),
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "DO_NOT_TRACK": "true",
    }
    log = tmp_path / "server.log"
    with (
        log.open("w") as output,
        subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=output, stderr=output) as process,
    ):
        try:
            deadline = time.monotonic() + 60
            while "Running on" not in log.read_text():
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def log_run(address, experiment, name, width, **curves):
    id = post(address, "runs/create", experiment_id=experiment, run_name=name, start_time=1_800_000_000_000 + width)[
        "run"
    ]["info"]["run_id"]
    metrics = [
        {"key": key, "value": value, "timestamp": 1_800_000_000_000 + at, "step": 0}
        for key, values in curves.items()
        for at, value in enumerate(values)
    ]
    params = [{"key": "width", "value": str(width)}] if name == "final" or width == RUNS - 1 else []
    post(address, "runs/log-batch", run_id=id, metrics=metrics, params=params)
    return id


def test_every_run_is_read_back_and_agrees_with_the_servers_own_store(server, tmp_path, monkeypatch):
    experiment = post(server, "experiments/create", name="search")["experiment_id"]
    deleted = log_run(server, experiment, "cfg-0", 0, val_acc=[0.99], test_acc=[0.3, 0.4, 0.5])
    post(server, "runs/delete", run_id=deleted)
    for width in range(1, RUNS - 1):
        log_run(server, experiment, f"cfg-{width}", width, test_acc=[0.5 + width / 1e4])
    log_run(server, experiment, "cfg-last", RUNS - 1, val_acc=[0.9], test_acc=[0.95])
    log_run(server, experiment, "final", RUNS - 1, test_acc=[0.95])

    report = leakcheck.audit_logs(server.replace("//", "//someone:secret@") + "/#/experiments/1")

    log = report.to_dict()["log"]
    assert (log["runs"], log["configs_on_test"], log["test_evaluations"]) == (RUNS + 1, RUNS, RUNS + 3)
    assert log["deleted_runs"] == 1
    assert "would have chosen 'cfg-0', which scores 50.0%" in only(report, "selected-on-test").message
    assert "secret" not in str(report) + json.dumps(report.to_dict()) + report.command
    assert log == leakcheck.audit_logs(tmp_path / "mlflow.db").to_dict()["log"]
    monkeypatch.setattr(mlflow_server, "PAGE", RUNS // 3)
    assert log == leakcheck.audit_logs(server).to_dict()["log"]
    wrong = run("logs", f"{server}/elsewhere")
    assert wrong.exit_code == 2
    assert "answered 404" in wrong.stderr


def test_a_server_that_is_down_is_exit_2():
    with socket.socket() as reserved:  # ours, and not listening
        reserved.bind(("127.0.0.1", 0))
        result = run("logs", f"http://127.0.0.1:{reserved.getsockname()[1]}")
    assert result.exit_code == 2
    assert "cannot reach" in result.stderr
