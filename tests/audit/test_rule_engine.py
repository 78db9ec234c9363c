"""What holds for every rule, and for rules that other packages add."""

import json
import os
import subprocess
import sys

from polars.exceptions import PanicException

import leakcheck
from leakcheck.output.catalogue import pages
from leakcheck.rules.engine import ChosenRule, judge
from leakcheck.rules.registry import all_rules
from tests.support import ROOT, run

PLUGIN = '''
import leakcheck

@leakcheck.rule("house")
def too_few_rows(data, *, least=100):
    """Too few rows.

    ## Why it matters
    Because.

    ## Example
    Two rows.

    ## How to fix it
    Collect more.
    """
    if least < 0:
        raise RuntimeError("boom")
    if len(data) < least:
        yield leakcheck.Finding(leakcheck.Severity.ERROR, "Too few rows.", "Collect more.", rows=len(data))
'''


def test_the_catalogue_is_current():
    stored = {path.name: path.read_text(encoding="utf-8") for path in (ROOT / "rules").iterdir()}
    assert stored == pages(all_rules().values()), "run `make generated`"


def test_rules_and_explain_cover_every_rule():
    listing = run("rules").stdout
    for name, rule in all_rules().items():
        assert f"  {name} " in listing
        assert rule.sections["How to fix it"] in run("explain", name).stdout
    assert "Did you mean 'id-overlap'?" in run("explain", "id-overlp").stderr


def audit_with_plugin(write, *options):
    write("site/house_rules.py", PLUGIN)
    write("site/house_rules-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: house-rules\nVersion: 1.0\n")
    write("site/house_rules-1.0.dist-info/entry_points.txt", "[leakcheck.rules]\nhouse = house_rules\n")
    write("d.csv", "x,split\n1.5,train\n2.5,test\n")
    command = [sys.executable, "-m", "leakcheck", "audit", "d.csv", "--format", "json", *options]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": "site"})
    return done, json.loads(done.stdout)


def test_another_package_adds_a_rule(write):
    done, report = audit_with_plugin(write, "--select", "house")
    assert done.returncode == 1
    assert [(each["rule"], each["rows"]) for each in report["findings"]] == [("too-few-rows", 2)]


def test_a_crash_is_exit_2_after_the_other_rules_finish(write):
    done, report = audit_with_plugin(write, "--threshold", "too-few-rows.least=-1")
    assert done.returncode == 2
    assert done.stderr == "Error: too-few-rows crashed: RuntimeError: boom\n"
    assert "bad-assignment" in report["passed"]
    assert not report["ok"]


def test_a_panic_in_polars_stops_no_other_rule():
    def panics(data):
        raise PanicException("boom")

    def passes(data):
        return []

    judged = judge([ChosenRule(leakcheck.rule("house")(check), {}, {}, []) for check in (panics, passes)], None)
    assert (judged.passed, [(each.rule, each.crashed) for each in judged.skipped]) == (["passes"], [("panics", True)])
