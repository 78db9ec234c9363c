"""Logs that the real clients wrote, whole and cut short, and how logs are found."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import leakcheck
from tests.support import SHARED, needs_shared, run, run_json

LOGS = SHARED / "logs"
SEARCH = "run,lr,val_acc,test_acc,notes\na,0.1,0.90,0.85,\nb,0.2,0.88,0.87,\nc,0.3,0.80,0.79,\n"


def known_answers():
    lines = (LOGS / "INDEX.md").read_text().splitlines() if LOGS.is_dir() else []
    rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
    return {row[0]: row[2:7] for row in rows if len(row) == 8 and row[2].isdigit()}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@needs_shared
@pytest.mark.parametrize("name", known_answers())
def test_known_answer(name):
    report = leakcheck.audit_logs(LOGS / name)
    severities = {finding.severity for finding in report.findings}
    *counts, by_test, verdict = known_answers()[name]
    assert [str(report.sections["log"][key]) for key in ("runs", "configs_on_test", "test_evaluations")] == counts
    assert any(finding.rule == "selected-on-test" for finding in report.findings) == (by_test == "yes")
    assert verdict == ("abuse" if "error" in severities else "caution" if "warning" in severities else "clean")
    assert not report.obstacle
    assert not report.sections["log"]["cut_short"]


@needs_shared
@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("tensorboard-test-every-epoch", "events*"),
        ("wandb-sweep-in-one-run", "*.wandb"),
        ("optuna-journal-test-every-epoch", "journal.log"),
        ("jsonl-test-every-epoch", "*.jsonl"),
        ("mlflow-files-test-every-epoch", "test_*"),
        ("hf-trainer-test-every-epoch", "trainer_state.json"),
        ("mlflow-csv-tuned-on-test", "*.csv"),
    ],
)
def test_a_log_cut_short_is_read_as_far_as_it_is_whole(tmp_path, name, pattern):
    whole = leakcheck.audit_logs(LOGS / name).sections["log"]
    for path in shutil.copytree(LOGS / name, tmp_path / name).rglob(pattern):
        path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3 + 3])
    report = leakcheck.audit_logs(tmp_path)
    assert whole["test_evaluations"] / 3 < report.sections["log"]["test_evaluations"] < whole["test_evaluations"]
    assert "cut short" in report.headline


@needs_shared
@pytest.mark.parametrize("name", ["mlflow-sqlite-tuned-on-test", "optuna-sqlite-tuned-on-test"])
@pytest.mark.parametrize("share", [0.01, 0.5, 0.9, 0.99])
def test_a_database_cut_short_is_never_taken_for_whole(tmp_path, name, share):
    whole = next((LOGS / name).glob("*.db")).read_bytes()
    (tmp_path / "cut.db").write_bytes(whole[: int(len(whole) * share)])
    result = run("logs", tmp_path / "cut.db")
    assert "cut short" in result.stdout or (result.exit_code == 2 and "cut.db" in result.stderr)


@needs_shared
def test_a_store_with_a_write_ahead_log_is_left_as_it_was(tmp_path):
    path = shutil.copyfile(LOGS / "mlflow-sqlite-honest/mlflow.db", tmp_path / "a ?#%20.db")
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("UPDATE runs SET status = 'RUNNING' WHERE name = 'final'")
        database.commit()
        assert "1 run never finished" in str(leakcheck.audit_logs(f"sqlite:///{path}"))
    before = contents(tmp_path)
    assert leakcheck.audit_logs(tmp_path).sections["log"]["runs"] == 21
    assert contents(tmp_path) == before


def test_a_mistyped_path_is_exit_2_and_creates_nothing(write, tmp_path):
    write("results.csv", SEARCH)
    for path in ("result.csv", "sqlite:///mlflow.db", "postgresql://host/db", ""):
        assert run("logs", path).exit_code == 2
    assert "Did you mean 'results.csv'?" in run("logs", "result.csv").stderr
    assert [path.name for path in tmp_path.iterdir()] == ["results.csv"]


@pytest.mark.parametrize("content", ["", "run,test_acc\n", b"\x00\x01\x02", "{broken", "[1, 2]", "a,b\n1,2\n"])
def test_a_file_with_no_scores_is_exit_2(write, content):
    result = run("logs", write("log.csv", content))
    assert result.exit_code == 2
    assert "leakcheck failed" not in result.stderr


def test_a_project_folder_yields_its_logs_and_not_its_data(write):
    write("data/students.csv", "age,test_score\n12,80\n13,70\n14,75\n")
    write(".venv/lib/results.csv", SEARCH)
    write("package.json", '{"scripts": {"test": "x"}}')
    write("out/results.csv", SEARCH.encode("utf-16"))
    report = run_json("logs", ".", "out")
    assert report["log"]["runs"] == 3
    assert any("students.csv" in line for line in report["assumptions"])
    assert run("logs", "data").exit_code == 2


def test_a_folder_for_each_run(write):
    for lr in (1, 2, 3):
        for seed in (0, 1):
            write(f"runs/lr{lr}/seed{seed}/metrics.csv", f"epoch,val_acc,test_acc\n0,.5,\n1,.8{lr},.79{seed}\n")
    report = run_json("logs", "runs")
    assert (report["log"]["runs"], report["log"]["configs_on_test"], report["log"]["test_sets"]) == (6, 3, 1)


def test_a_learning_rate_monitor_does_not_divide_a_lightning_run(write):
    write("version_0/hparams.yaml", "width: 8\n")
    write(
        "version_0/metrics.csv",
        "epoch,lr-Adam,step,test_acc\n" + "".join(f",.{n + 1},{n},\n{n},,{n},.8{n}\n" for n in range(4)),
    )
    log = run_json("logs", ".")["log"]
    assert (log["runs"], log["configs_on_test"], log["test_evaluations"]) == (1, 1, 4)


def test_python_tags_in_hparams_are_not_run(write, tmp_path):
    write("version_0/hparams.yaml", "lr: 0.1\nhook: !!python/object/apply:os.mkdir [made]\n")
    write("version_0/metrics.csv", "epoch,step,test_acc\n1,10,0.9\n")
    assert run_json("logs", ".")["log"]["test_evaluations"] == 1
    assert not (tmp_path / "made").exists()


def test_no_output_replaces_a_log(write, tmp_path):
    assert run("logs", write("results.csv", SEARCH), "--rows", "results.csv").exit_code == 2
    assert (tmp_path / "results.csv").read_text() == SEARCH


def test_the_rules_import_no_reader():
    script = "import sys, leakcheck.rules.registry as r; r.all_rules(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "leakcheck.rules.logs.too_good" in loaded
    assert "leakcheck.logs.readers" not in loaded


def test_a_linked_folder_of_logs_is_read_and_any_other_link_is_named(write, tmp_path):
    write("project/results.csv", "run,lr,val_acc\na,0.1,0.9\n")
    write("scratch/results.csv", SEARCH)
    write("datasets/train.csv", "x\n1\n")
    for link, target in (("project/runs", "scratch"), ("scratch/logs", "scratch"), ("project/data", "datasets")):
        (tmp_path / link).symlink_to(tmp_path / target)
    report = run_json("logs", "project")
    assert report["log"]["configs_on_test"] == 3
    assert any("not followed: project/data." in each for each in report["assumptions"])


def test_a_trainers_history_may_hold_what_is_no_entry(write):
    write("out/trainer_state.json", '{"log_history": [null, {"step": 1, "test_accuracy": 0.9}], "best_global_step": 1}')
    assert run_json("logs", "out")["log"]["test_evaluations"] == 1


def test_a_malformed_address_is_named():
    assert "http://[bad is no address" in run("logs", "http://[bad").stderr
