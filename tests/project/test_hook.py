import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from leakcheck.project import cache
from tests.project.samples import DATASET, HONEST_LOG, LEAKY_LOG, SECRET, TRAIN, table, write_split
from tests.support import ROOT, run

UNCHANGED = "unchanged since it passed"
LFS_POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 12345\n"
DVC_POINTER = "outs:\n- md5: 0\n  path: test.csv\n"
GIT = ("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


def git(*arguments, folder="."):
    return subprocess.run([*GIT, *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


@pytest.fixture
def passed(write):
    write_split(write)
    write("leakcheck.toml", DATASET)
    first = run("hook")
    assert (first.exit_code, UNCHANGED in first.stderr) == (0, False)


def test_what_passed_is_skipped_without_loading_a_data_library(passed):
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "leakcheck", "hook"], capture_output=True, text=True
    )
    assert result.returncode == 0
    assert UNCHANGED in result.stderr
    assert "polars" not in result.stderr
    assert "numpy" not in result.stderr


def test_a_failure_is_never_skipped(passed, write):
    write_split(write, range(5))
    assert run("hook").exit_code == run("hook").exit_code == 1


@pytest.mark.parametrize("most_hashed", [0, 2**20])
def test_an_edit_that_keeps_size_and_time_is_seen(passed, monkeypatch, most_hashed):
    monkeypatch.setattr(cache, "MOST_HASHED_BYTES", most_hashed)
    run("hook")
    path = Path("test.csv")
    before = path.stat()
    path.write_text(path.read_text().replace(f"{SECRET}100,", f" {SECRET}10,"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run("hook").exit_code == 1


def test_new_options_or_a_new_version_audit_again(passed, write, monkeypatch):
    assert run("hook", "--fail-on", "note").exit_code == 1
    write("leakcheck.toml", DATASET + 'target = "y"')
    assert UNCHANGED not in run("hook").stderr
    monkeypatch.setattr(cache, "__version__", "99")
    assert UNCHANGED not in run("hook").stderr
    assert UNCHANGED in run("hook").stderr


def test_a_new_shard_is_seen(write):
    write_split(write, folder="data/")
    write("leakcheck.toml", '[[datasets]]\ndata = "data"\ngroup = "author"')
    assert run("hook").exit_code == 0
    write("data/test-2.csv", table(TRAIN[:3]))
    assert run("hook").exit_code == 1


def test_a_changed_baseline_or_split_file_is_seen(write):
    write("all.csv", table(TRAIN))
    write("splits.csv", "split\n" + "train\n" * 101 + "test\n" * 19)
    entry = '[[datasets]]\ndata = "all.csv"\ngroup = "author"\nsplit-file = "splits.csv"\nbaseline = "known.json"'
    write("leakcheck.toml", entry)
    run("audit", "--update-baseline")
    known = Path("known.json").read_text()
    assert run("hook").exit_code == 0
    write("known.json", '{"leakcheck-baseline": 1, "findings": []}')
    assert run("hook").exit_code == 1
    write("known.json", known)
    write("splits.csv", "split\n" + "train\n" * 103 + "test\n" * 17)
    assert run("hook").exit_code == 1


def test_only_the_changed_check_runs(write):
    write_split(write)
    write("log.csv", HONEST_LOG)
    write("leakcheck.toml", DATASET + '[[logs]]\npaths = "log.csv"')
    assert run("hook").exit_code == 0
    write("log.csv", LEAKY_LOG)
    result = run("hook")
    assert result.exit_code == 1
    assert f"train.csv test.csv: {UNCHANGED}" in result.stderr


def test_data_with_no_split_does_not_pass(write):
    assert run("hook", write("all.csv", table(TRAIN))).exit_code == 2


@pytest.mark.parametrize("data", ['["data/train.csv", "data/test.csv"]', '"data"', '"data/*.csv"'])
@pytest.mark.parametrize(
    ("name", "content", "says"), [("test.csv", LFS_POINTER, "git lfs pull"), ("test.csv.dvc", DVC_POINTER, "dvc pull")]
)
def test_a_pointer_is_explained(write, data, name, content, says):
    write("data/train.csv", table(TRAIN[:100]))
    write("data/valid.csv", table(TRAIN[100:]))
    write(f"data/{name}", content)
    write("leakcheck.toml", f"[[datasets]]\ndata = {data}")
    for arguments, status in ((["audit"], 2), (["hook"], 2), (["hook", "--allow-absent"], 0)):
        result = run(*arguments)
        assert (result.exit_code, says in result.stderr) == (status, True)


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("data.dvc", DVC_POINTER, "dvc pull"),
        ("dvc.lock", "stages:\n  make:\n    outs:\n    - path: data/train.csv\n", "dvc pull"),
        (".gitignore", "data/\n", "Git ignores it"),
    ],
)
@needs_git
def test_absent_data_is_explained(write, name, content, says):
    git("init")
    write(name, content)
    result = run("hook", "data/train.csv", "data/test.csv")
    assert (result.exit_code, says in result.stderr) == (2, True)


def test_a_mistyped_name_is_not_allowed_to_be_absent(write):
    write_split(write)
    result = run("hook", "train.csv", "tset.csv", "--allow-absent")
    assert (result.exit_code, "Did you mean 'test.csv'?" in result.stderr) == (2, True)


@needs_git
def test_pre_commit_installs_and_runs_the_hook(write, tmp_path_factory):
    source = tmp_path_factory.mktemp("leakcheck")
    shutil.copytree(ROOT / "leakcheck", source / "leakcheck", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "_leakcheck_pytest.py", ".pre-commit-hooks.yaml", "LICENSE"):
        if (ROOT / name).exists():
            shutil.copy(ROOT / name, source)
    for arguments in (["init"], ["add", "."], ["commit", "-m", "leakcheck"]):
        git(*arguments, folder=source)
    revision = git("rev-parse", "HEAD", folder=source)
    write(".pre-commit-config.yaml", f"repos:\n- repo: {source}\n  rev: '{revision}'\n  hooks:\n  - id: leakcheck\n")
    write(".gitignore", "*.csv\n")
    write("leakcheck.toml", DATASET)
    git("init")
    git("add", ".")
    # pre-commit builds and installs leakcheck itself, but borrows the dependencies, so that it needs no network.
    environment = os.environ | {
        "PRE_COMMIT_HOME": str(tmp_path_factory.mktemp("pre-commit")),
        "PYTHONPATH": sysconfig.get_path("purelib"),
        **dict.fromkeys(("PIP_NO_DEPS", "PIP_NO_INDEX", "PIP_IGNORE_INSTALLED"), "1"),
        "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this one the wrong way round
    }

    def pre_commit():
        command = [sys.executable, "-m", "pre_commit", "run", "--verbose"]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    write_split(write)
    clean = pre_commit()
    assert (clean.returncode, "Passed" in clean.stdout) == (0, True), clean.stdout
    assert UNCHANGED in pre_commit().stdout
    write_split(write, range(5))
    leaky = pre_commit()
    assert (leaky.returncode, "error[group-overlap]" in leaky.stdout) == (1, True), leaky.stdout
    assert cache.FOLDER not in git("status", "--short")


def test_a_log_named_by_a_file_address_is_read_again_when_it_changes(write):
    log = Path(write("log.csv", HONEST_LOG)).absolute()
    write("leakcheck.toml", f'[[logs]]\npaths = "file:{log.as_posix()}"')
    assert run("hook").exit_code == 0
    write("log.csv", LEAKY_LOG)
    assert run("hook").exit_code == 1


def test_a_log_is_read_again_when_the_settings_beside_it_change(write):
    write("run/metrics.csv", "epoch,val_acc,test_acc\n0,.7,.69\n1,.8,.86\n2,.88,.85\n")
    write("leakcheck.toml", '[[logs]]\npaths = "run/metrics.csv"')
    assert run("hook").exit_code == 0
    assert UNCHANGED in run("hook").stderr
    write("run/hparams.yaml", "monitor: test_acc")
    assert run("hook").exit_code == 1
