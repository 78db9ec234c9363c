"""What tests in every area need."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from leakcheck.cli import main

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the reference data in ../shared is absent")


def run(*arguments):
    """Run the command in this process. The result has exit_code, stdout and stderr."""
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


def run_json(*arguments):
    result = run(*arguments, "--format", "json")
    assert result.exit_code in (0, 1), result.stderr
    return json.loads(result.stdout)


def findings(report, rule):
    return [finding for finding in report.findings if finding.rule == rule]


def only(report, rule):
    (finding,) = findings(report, rule)
    return finding
