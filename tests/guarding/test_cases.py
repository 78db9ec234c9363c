"""Scripts as people write them, each with the verdict that it must get."""

import re
import tomllib
from pathlib import Path

import pytest

import leakcheck

CASES = Path(__file__).parent / "cases"
PRELUDE = (CASES / "prelude.txt").read_text()
LEAKY, HONEST, DOUBTFUL = (
    tomllib.loads((CASES / f"{name}.toml").read_text()) for name in ("leaky", "honest", "doubtful")
)

pytestmark = pytest.mark.filterwarnings("ignore")


def report_on(script):
    for package in re.findall(r"^from (imblearn|xgboost|lightgbm|category_encoders)", script, re.MULTILINE):
        pytest.importorskip(package)
    names = {"__name__": "train"}
    with leakcheck.guard(raises=False) as guard:
        exec(compile(PRELUDE, "prelude.py", "exec"), names)
        exec(compile(script, "train.py", "exec"), names)
    assert guard.report.obstacle is None
    return guard.report


def marked(script, word):
    return {f"train.py:{number}" for number, line in enumerate(script.splitlines(), 1) if line.endswith(f"# {word}")}


@pytest.mark.parametrize("name", LEAKY)
def test_leaky(name):
    report = report_on(LEAKY[name])
    errors = [finding.details for finding in report.findings if finding.severity == "error"]
    assert {error["fitted_at"] for error in errors} == marked(LEAKY[name], "fitted"), str(report)
    assert {error["scored_at"] for error in errors} == marked(LEAKY[name], "scored"), str(report)


@pytest.mark.parametrize("name", HONEST)
def test_honest(name):
    report = report_on(HONEST[name])
    assert report.passed == ["fit-on-test"], str(report)


@pytest.mark.parametrize(
    ("severity", "name"), [(severity, name) for severity in DOUBTFUL for name in DOUBTFUL[severity]]
)
def test_doubtful(severity, name):
    report = report_on(DOUBTFUL[severity][name])
    assert {finding.severity for finding in report.findings} == {severity}, str(report)
