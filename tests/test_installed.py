"""Installed outside the checkout, leakcheck runs the same audit."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, run_json

ARGUMENTS = ["audit", str(ROOT / "examples/authors/leaky.csv"), "--group", "author", "--time", "date"]
PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


def built_wheel(folder):
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, ROOT], check=True)
    return next(folder.glob("leakcheck_audit-*.whl"))


def git_url(folder):
    """A repository of the working tree, so that uncommitted changes are tested too."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    git = ["git", "--git-dir", folder / "repository.git"]
    subprocess.run([*git, "init", "--quiet", "--bare"], check=True)
    git += ["--work-tree", ROOT, "-c", "user.name=leakcheck", "-c", "user.email=leakcheck@example.org"]
    subprocess.run([*git, "add", "--all"], check=True, cwd=ROOT)
    subprocess.run([*git, "commit", "--quiet", "--message", "Snapshot"], check=True, cwd=ROOT)
    return f"git+{(folder / 'repository.git').as_uri()}"


@pytest.mark.parametrize("origin", [built_wheel, git_url])
def test_an_installed_copy_gives_the_same_report(origin, tmp_path):
    site = tmp_path / "site"
    subprocess.run([*PIP, "install", *OFFLINE, "--target", site, origin(tmp_path)], check=True)

    def run_there(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.run(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        ).stdout

    assert run_there("-c", "import leakcheck; print(leakcheck.__file__)").startswith(str(site))
    report = run_there(site / "bin/leakcheck", *ARGUMENTS, "--format", "json", "--html", "report.html")
    assert json.loads(report) == run_json(*ARGUMENTS)
    assert "Leak found" in (tmp_path / "report.html").read_text(encoding="utf-8")
